groups:
  - {name: finance, owner: {name: Fran}}

models:
  - name: stg_people
    columns:
      - {name: region, description: Where a person lives.}
  - name: int_margin
    columns:
      - {name: margin, config: {meta: {sensitivity: [confidential]}}}
  - name: sales
    description: One row per sale, in euros.
    config: {group: finance, access: public, meta: {tier: 2, steward: Sam, colour: green}}
    columns:
      - {name: sale_id, data_tests: [unique, not_null]}
      - name: region
        data_tests:
          - relationships: {arguments: {to: "ref('stg_people')", field: region}}
  - name: people
    latest_version: 2
    config: {contract: {enforced: true}}
    columns:
      - {name: person_id, data_type: bigint}
    versions:
      - v: 1
        deprecation_date: 2099-01-01
        columns: [{include: all}, {name: email, data_type: varchar}]
      - v: 2
        columns: [{include: all}, {name: region, data_type: varchar}, {name: born, data_type: date}]
  - name: days
    time_spine: {standard_granularity_column: date_day}
    columns:
      - {name: date_day, granularity: day}

exposures:
  - {name: board_pack, type: dashboard, owner: {name: Bo}, depends_on: ["ref('revenue')"]}
  - {name: margin_alert, type: application, owner: {email: ops@example.com}, depends_on: ["metric('margin_share')"]}

semantic_models:
  - name: sales
    model: ref('sales')
    defaults: {agg_time_dimension: sold_on}
    entities:
      - {name: sale, type: primary, expr: sale_id}
    dimensions:
      - {name: sold_on, type: time, type_params: {time_granularity: day}}
      - {name: region, type: categorical}
    measures:
      - {name: turnover, agg: sum, expr: euros}
      - {name: margin, agg: sum}

metrics:
  - {name: turnover, label: Turnover, type: simple, type_params: {measure: turnover}}
  - {name: margin, label: Margin, type: simple, type_params: {measure: margin}}
  - {name: margin_share, label: Share of margin, type: ratio, type_params: {numerator: margin, denominator: turnover}}
