sources:
  - name: reports.primers
    description: Background reading, for everyone who may read the library.
    kind: documents
    path: reports/open/**/*
    owner: research
    tier: 1
    freshness: 365d

  - name: reports.outlooks
    description: Our forecasts and site visits, which subscribers pay for.
    kind: documents
    path: reports/subscribers/**/*
    owner: research
    tier: 1
    freshness: 365d
    entitlements: [subscriber]

indexed_records:
  # The capacity is licensed: for an analyst it is *** in a hit, and cannot be searched for.
  - name: gold.production_assets
    key: [asset_id]
    title: "{asset_name}"
    template: >-
      {operator_name} operates it in {country_name}, where it can produce
      {annual_capacity} {capacity_unit} of {commodity_name} a year.

# Model-labelled. `onetruth eval search` scores them, and a new model or chunk size must do as well on them.
questions:
  - name: copper_uses
    text: What is the red metal needed for?
    documents: [reports/open/copper-primer.md]
    answer: wiring and cable
  - name: copper_forecast
    text: How much will copper mine supply grow?
    documents: [reports/subscribers/copper-outlook.md]
    answer: 2.4%
  - name: lithium_routes
    text: Is brine or hard rock cheaper?
    documents: [reports/open/lithium-primer.html]
    answer: Brine is cheaper to run
  - name: lithium_surplus
    text: When does the lithium glut end?
    documents: [reports/subscribers/lithium-outlook.md]
    answer: into deficit in 2029
  - name: mill_outage
    text: GM-2207
    documents: [reports/subscribers/site-visit-sable-ridge.md]
    answer: eleven weeks
  - name: capacity_meaning
    text: Is capacity the same as output?
    documents: [reports/open/how-we-count.txt]
    answer: Capacity is not output
