-- Such an order would turn a sale into a refund.
select order_id, gross_amount, discount_amount, tax_amount
from {{ ref('int_orders') }}
where discount_amount + tax_amount > gross_amount
