sources:
  - name: survey.sites
    description: Mines and fields, from a survey that we buy. Its capacity figures are under licence.
    path: landing/survey/*
    mode: replace
    key: [site_id]
    owner: research
    tier: 2
    columns:
      - {name: site_id, type: varchar}
      - {name: name, type: varchar}
      - {name: operator_filer_id, type: varchar}
      - {name: country, type: varchar(2)}
      - {name: commodity, type: varchar}
      - {name: annual_capacity, type: bigint, attribute: production_asset.capacity}
