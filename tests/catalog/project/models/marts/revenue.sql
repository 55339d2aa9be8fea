select region, sum(euros) as revenue, count(distinct buyer) as buyers, 'EUR' as unit from {{ ref('sales') }} group by region
