# Try: onetruth share list
roles:
  - {name: partner, read: ["product:net_sales", "product:asset_atlas"]}

users:
  - {name: distributor, roles: [partner], attributes: {region: [APAC]}}

shares:
  - name: distributor_feed
    description: Sales in the distributor's region, and the atlas without the capacities that we license.
    owner: sales-ops
    recipient: distributor
    products: [net_sales, asset_atlas]
