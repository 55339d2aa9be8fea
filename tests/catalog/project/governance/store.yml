sources:
  - name: crm.people
    path: landing/people/*
    owner: sales-ops
    columns:
      - {name: id, type: bigint}
      - {name: email, type: varchar, attribute: person.email}
      - {name: region, type: varchar}
      - {name: born, type: date, sensitivity: [pii_indirect]}
      - {name: changed_at, type: timestamp}
  - name: web.sales
    path: landing/sales/*
    mode: merge
    key: [id]
    columns:
      - {name: id, type: bigint}
      - {name: person_id, type: bigint}
      - {name: amount, type: "decimal(18,2)", sensitivity: [internal]}
      - {name: currency, type: varchar}
      - {name: sold_on, type: date}

entities:
  - name: person
    key: [email]
    attributes:
      - {name: email, definition: Where we write to a person., sensitivity: [pii_direct]}

assets:
  - name: gold.revenue
    owner: controlling
    tier: 1
    certified: true
    columns:
      - {name: buyers, declassify: {tags: [pii_direct], reason: A count., by: sales-ops}}
