sources:
  - name: crm
    tables: [{name: people}]
  - name: web
    tables:
      - name: sales
        columns:
          - {name: id, data_tests: [not_null]}
  - name: bank
    schema: main
    tables:
      - name: fx
        identifier: rates
        columns:
          - {name: rate, config: {meta: {sensitivity: licensed}}}
