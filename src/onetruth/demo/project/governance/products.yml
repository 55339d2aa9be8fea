# A product's assets take its owner, steward, domain and freshness SLA.
products:
  - name: net_sales
    description: What we earned, in US dollars, after discounts, refunds and tax.
    owner: finance
    steward: financial-control
    domain: finance
    subject: revenue
    freshness: 35d
    assets: [gold.net_sales_v*]

  - name: customer_book
    description: Who buys from us, and whom we talk to there.
    owner: sales-ops
    steward: data-platform
    domain: sales
    subject: customers
    freshness: 35d
    assets: [gold.customers, gold.contacts]

  - name: asset_atlas
    description: Who produces what and where, and who owns them.
    owner: research
    steward: data-platform
    domain: research
    subject: production assets
    freshness: 100d
    assets: [gold.companies, gold.production_assets]

  - name: company_graph
    description: Companies under their golden IDs, their subsidiaries, and the assets that they operate.
    owner: research
    steward: data-platform
    domain: research
    subject: ownership
    freshness: 100d
    assets: [silver.node__*, silver.edge__*, silver.vocabulary__*]

assets:
  - {name: gold.net_sales_v1, tier: 2}
  - {name: gold.net_sales_v2, tier: 1, certified: true}
  - {name: gold.customers, tier: 1, certified: true}
  - {name: gold.contacts, tier: 2}
  - {name: gold.companies, tier: 2, certified: true}
  - {name: gold.production_assets, tier: 2, certified: true}
