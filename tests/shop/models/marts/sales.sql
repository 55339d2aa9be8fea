{{ config(materialized='incremental') }}

select o.order_id, o.customer_id, c.email as buyer, c.region, o.amount, o.ordered_on
from {{ ref('stg_orders') }} as o
left join {{ ref('stg_customers') }} as c on c.customer_id = o.customer_id
{% if is_incremental() %}
where o.order_id > (select max(order_id) from {{ this }})
{% endif %}
