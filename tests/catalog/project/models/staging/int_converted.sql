{{ config(materialized='ephemeral') }}
-- Brackets in comments and strings :) must not end the CTE that dbt makes of this.
select s.sale_id, s.person_id, s.sold_on, s.amount * fx.rate as euros, ')' as mark
from {{ ref('stg_sales') }} as s
join {{ source('bank', 'fx') }} as fx on fx.currency = s.currency and fx.valid_on = s.sold_on
