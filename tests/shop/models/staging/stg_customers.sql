select customer_id, name, lower(email) as email, region, born from {{ source('crm', 'customers') }}
