{{ config(materialized='ephemeral') }}
with converted as (select * from {{ ref('int_converted') }})
select sale_id, person_id, sold_on, euros, sale_id * 0.2 as margin from converted
