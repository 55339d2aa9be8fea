"""The shop with roles, users and a row policy."""

ACCESS = """
roles:
  - {name: gold_reader, read: [gold.*]}
  - {name: analyst, inherits: [gold_reader]}
  - {name: officer, inherits: [analyst], unmask: [pii_direct, pii_indirect]}
  - {name: engineer, read: ["*", governance.*]}
users:
  - {name: ana, roles: [analyst], attributes: {region: EU}}
  - {name: noa, roles: [analyst]}
  - {name: pat, roles: [officer]}
  - {name: eli, roles: [engineer], attributes: {region: [EU, US]}}
row_policies:
  - {name: own_region, assets: [gold.people, gold.sales], column: region, attribute: region, exempt: [officer]}
"""
ADA = "select name, email, born, region from gold.people where customer_id = 1"
