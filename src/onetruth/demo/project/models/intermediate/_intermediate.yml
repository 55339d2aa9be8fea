models:
  - name: int_orders
    description: Every order from every system, in its own currency. Amounts are never negative.
    columns:
      - {name: order_id, description: "The system's own number, behind a prefix that names the system."}
      - {name: channel, description: "Who made the sale: direct or distributor."}
      - {name: order_date, description: The day the order was booked.}
      - name: kind
        description: sale, refund or cancelled. A status that nobody has mapped is NULL, and blocks the release.
        data_tests: [not_null]
      - name: product_id
        data_tests:
          - relationships:
              name: orders_name_a_known_product
              arguments: {to: ref('stg_products'), field: product_id}
      - {name: gross_amount, description: "Before the discount, and with any tax."}
