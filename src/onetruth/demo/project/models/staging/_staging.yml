# No sources are declared for dbt: onetruth offers it those of governance/sources/.
models:
  - name: stg_erp_us__orders
    description: Orders from the Americas, in the columns that all orders share.
  - name: stg_erp_eu__orders
    description: Orders from Europe, in the columns that all orders share.
  - name: stg_distributor__sales
    description: The distributor's sales, in the columns that all orders share. Its commission counts as a discount.
  - name: stg_countries
    description: One row per country.
    columns:
      - {name: region, description: "AMER, APAC or EMEA."}
  - name: stg_commodities
    description: One row per commodity.
  - name: stg_products
    description: One row per product.
    columns:
      - {name: product_line, description: "Research, Data or Advisory."}
