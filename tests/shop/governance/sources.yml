sources:
  - name: crm.customers
    path: landing/customers/*
    mode: replace
    key: [customer_id]
    owner: sales-ops
    expect: {max_rejected: 0.5}
    columns:
      - {name: customer_id, type: bigint}
      - {name: name, type: varchar, attribute: person.name}
      - {name: email, type: varchar, attribute: person.email}
      - {name: region, type: varchar}
      - {name: born, type: date, attribute: person.birth_date}
  - name: web.orders
    path: landing/orders/*
    key: [order_id]
    owner: finance
    expect: {max_rejected: 0.5}
    columns:
      - {name: order_id, type: bigint}
      - {name: customer_id, type: bigint}
      - {name: amount, type: "decimal(18,2)"}
      - {name: ordered_on, type: date}
