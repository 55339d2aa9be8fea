models:
  - name: companies
    description: One row per registered company, with its direct parent.
    columns:
      - {name: parent_filer_id, description: NULL for the company at the top of a group.}

  - name: production_assets
    description: One row per mine or field, with its operator, region and commodity.
    columns:
      - name: operator_name
        description: The company that runs the asset. An operator with no filing is worth a warning, and no more.
        data_tests:
          - not_null:
              config: {severity: warn}
