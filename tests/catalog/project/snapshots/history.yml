snapshots:
  - name: people_history
    relation: ref('stg_people')
    config:
      unique_key: email
      strategy: timestamp
      updated_at: changed_at
      snapshot_meta_column_names: {dbt_valid_to: until}
  - name: region_history
    relation: ref('stg_people')
    config: {unique_key: person_id, strategy: check, check_cols: [region]}
