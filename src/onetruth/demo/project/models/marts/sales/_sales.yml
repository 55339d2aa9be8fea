models:
  - name: customers
    description: One row per billing account.
    config:
      access: public
      contract: {enforced: true}
    columns:
      - {name: account_id, data_type: varchar, data_tests: [unique, not_null]}
      - {name: customer_name, data_type: varchar}
      - {name: country, data_type: varchar}
      - {name: region, data_type: varchar}
      - name: credit_limit_usd
        data_type: decimal(12,2)

  - name: contacts
    description: One row per person at a customer, as the CRM knows them now.
    columns:
      - {name: email, description: In lower case., data_tests: [unique]}
