select region, sum(amount) as revenue from {{ ref('sales') }} group by region
