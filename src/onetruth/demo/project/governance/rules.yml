# `onetruth rules` lists the shipped rules. An entry of the same name tunes one, and an entry with sql adds one.
rules:
  - {name: select-star, blocks: [merge], scope: {layers: [gold]}}

  - name: money-is-exact
    criteria: An amount of money in Gold is a decimal, never a floating-point number.
    remedy: Cast it to decimal(18, 2).
    severity: error
    sql: |
      select asset || '.' || name as subject
      from governance.columns
      where asset like 'gold.%' and type in ('DOUBLE', 'FLOAT') and regexp_matches(name, 'amount|_usd$')
