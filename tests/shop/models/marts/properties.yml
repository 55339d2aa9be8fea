models:
  - name: sales
    columns:
      - name: order_id
        data_tests: [unique]
