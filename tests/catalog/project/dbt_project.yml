name: store
profile: store
flags:
  send_anonymous_usage_stats: false
on-run-start:
  - create schema if not exists crm
  - >-
    create table if not exists crm.people as
    select 1::bigint as id, 'A@x.org' as email, 'EU' as region, date '1990-01-01' as born, now()::timestamp as changed_at
  - create schema if not exists web
  - >-
    create table if not exists web.sales as
    select 1::bigint as id, 1::bigint as person_id, 5.00::decimal(18,2) as amount, 'USD' as currency,
    date '2026-01-01' as sold_on
models:
  store:
    +materialized: table
    staging:
      +materialized: view
