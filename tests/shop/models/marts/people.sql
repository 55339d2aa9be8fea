select customer_id, name, email, region, born from {{ ref('stg_customers') }}
