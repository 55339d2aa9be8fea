entities:
  - name: person
    owner: sales-ops
    key: [email]
    attributes:
      - {name: name, sensitivity: [pii_direct]}
      - {name: email, sensitivity: [pii_direct]}
      - {name: birth_date, sensitivity: [pii_indirect]}

assets:
  - {name: gold.sales, owner: finance}
