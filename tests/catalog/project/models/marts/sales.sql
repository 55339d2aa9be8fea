{{ config(materialized='incremental', unique_key='sale_id') }}
-- depends_on: {{ ref('rates') }}
select m.sale_id, m.sold_on, m.euros, m.margin, p.email as buyer, p.region
from {{ ref('int_margin') }} as m
left join {{ ref('stg_people') }} as p on p.person_id = m.person_id
{% if is_incremental() %}
where m.sale_id > (select max(sale_id) from {{ this }})
{% endif %}
