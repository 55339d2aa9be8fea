select order_id, amount from {{ ref('sales') }} where amount < 0
