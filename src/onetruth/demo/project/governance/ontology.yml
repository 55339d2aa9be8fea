# How the entities relate. `onetruth run` compiles this into the dbt models in models/generated/.
domains:
  - {name: research, version: 1.0.0, owner: research, tier: 2, certified: true}

vocabularies:
  - {name: country, asset: silver.stg_countries, code: country, label: country_name, properties: [region]}
  - {name: commodity, asset: silver.stg_commodities, code: commodity, label: commodity_name, properties: [sector]}

relationships:
  - {name: subsidiary_of, from: company.parent_filer_id, to: company.filer_id, inverse: subsidiaries}
  - {name: operated_by, from: production_asset.operator_filer_id, to: company.filer_id, inverse: operates}
  - {name: located_in, type: classifies, from: production_asset.country, to: country}
  - {name: produces, type: classifies, from: production_asset.commodity, to: commodity}
