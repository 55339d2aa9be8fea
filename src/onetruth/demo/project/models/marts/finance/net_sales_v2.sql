with orders as (
    select
        order_id,
        order_date,
        channel,
        account_id,
        product_id,
        currency,
        (gross_amount - tax_amount - discount_amount) * case when kind = 'refund' then -1 else 1 end as net_amount
    from {{ ref('int_orders') }}
    where kind != 'cancelled'
)

select
    orders.order_id,
    orders.order_date,
    orders.channel,
    orders.account_id,
    customers.region,
    orders.product_id,
    products.product_line,
    orders.currency,
    cast(orders.net_amount as decimal(18, 2)) as net_amount,
    cast(round(orders.net_amount * rates.usd_per_unit, 2) as decimal(18, 2)) as net_sales_usd
from orders
-- Left joins, so that an order with no rate, customer or product fails a test instead of vanishing from the total.
left join {{ source('treasury', 'rates') }} as rates
    on orders.currency = rates.currency and date_trunc('month', orders.order_date) = rates.month
left join {{ ref('customers') }} as customers on orders.account_id = customers.account_id
left join {{ ref('stg_products') }} as products on orders.product_id = products.product_id
