select
    'US-' || order_number as order_id,
    'direct' as channel,
    order_date,
    account as account_id,
    sku as product_id,
    case status
        when 'Invoiced' then 'sale'
        when 'Refunded' then 'refund'
        when 'Cancelled' then 'cancelled'
    end as kind,
    currency,
    amount as gross_amount,
    discount as discount_amount,
    0 as tax_amount,  -- this system keeps sales tax in another ledger
    _batch_id
from {{ source('erp_us', 'orders') }}
