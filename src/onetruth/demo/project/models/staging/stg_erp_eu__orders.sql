select
    'EU-' || document_number as order_id,
    'direct' as channel,
    document_date as order_date,
    account as account_id,
    article as product_id,
    case document_type
        when 'Rechnung' then 'sale'
        when 'Gutschrift' then 'refund'
        when 'Storno' then 'cancelled'
    end as kind,
    currency,
    amount_with_vat as gross_amount,
    discount as discount_amount,
    vat as tax_amount,
    _batch_id
from {{ source('erp_eu', 'orders') }}
