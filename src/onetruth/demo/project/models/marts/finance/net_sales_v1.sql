-- Made from version 2, so that the two can never disagree.
select
    order_id,
    order_date,
    account_id,
    region,
    net_sales_usd as amount
from {{ ref('net_sales', v=2) }}
