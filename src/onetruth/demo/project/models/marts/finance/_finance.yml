models:
  - name: net_sales
    description: >
      One row per sale or refund, without discounts and tax, in US dollars at the rate of the order's month.
      Cancelled orders are left out.
    latest_version: 2
    config:
      access: public
      contract: {enforced: true}
    columns:
      - {name: order_id, data_type: varchar, data_tests: [unique, not_null]}
      - {name: order_date, data_type: date}
      - {name: channel, data_type: varchar}
      - {name: account_id, data_type: varchar}
      - {name: region, data_type: varchar, description: The customer's region., data_tests: [not_null]}
      - {name: product_id, data_type: varchar}
      - {name: product_line, data_type: varchar}
      - {name: currency, data_type: varchar}
      - name: net_amount
        data_type: decimal(18,2)
        description: In the order's currency. Negative for a refund.
      - name: net_sales_usd
        data_type: decimal(18,2)
        description: Net sales in US dollars, rounded to the cent for each order. Negative for a refund.
        data_tests: [not_null]
    versions:
      - v: 2
      - v: 1 # version 2 renamed amount, which would have broken its readers
        deprecation_date: 2035-12-31
        columns:
          - include: [order_id, order_date, account_id, region]
          - name: amount
            data_type: decimal(18,2)

unit_tests:
  - name: net_sales_follows_the_definition
    description: Tax and discounts come off, a refund is negative, a cancelled order is gone, and the month picks the rate.
    model: net_sales
    versions: {include: [2]}
    given:
      - input: ref('int_orders')
        format: csv
        rows: |
          order_id,order_date,kind,currency,gross_amount,discount_amount,tax_amount
          sold,2025-01-31,sale,EUR,119.00,10.00,9.00
          refunded,2025-02-01,refund,EUR,50.00,0.00,0.00
          dropped,2025-02-01,cancelled,EUR,70.00,0.00,0.00
      - input: source('treasury', 'rates')
        format: csv
        rows: |
          month,currency,usd_per_unit
          2025-01-01,EUR,1.10
          2025-02-01,EUR,1.20
      - {input: ref('customers'), rows: []}
      - {input: ref('stg_products'), rows: []}
    expect:
      format: csv
      rows: |
        order_id,net_sales_usd
        sold,110.00
        refunded,-60.00

exposures:
  - name: board_pack
    label: Board pack
    type: dashboard
    description: Net sales by region and product line, as the board sees them each quarter.
    url: https://bi.quillfield.example.com/board-pack
    owner: {name: finance, email: finance@quillfield.example.com}
    depends_on: [ref('net_sales'), ref('customers'), metric('net_sales')]
