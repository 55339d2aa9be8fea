select
    'DS-' || reference as order_id,
    'distributor' as channel,
    sold_on as order_date,
    account as account_id,
    product as product_id,
    case when amount < 0 then 'refund' else 'sale' end as kind,
    'AUD' as currency,
    abs(amount) as gross_amount,
    abs(commission) as discount_amount,
    0 as tax_amount,
    _batch_id
from {{ source('distributor', 'sales') }}
