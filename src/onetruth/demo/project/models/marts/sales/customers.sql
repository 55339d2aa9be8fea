select
    accounts.account_id,
    accounts.name as customer_name,
    accounts.country,
    countries.region,
    accounts.credit_limit_usd
from {{ source('billing', 'accounts') }} as accounts
left join {{ ref('stg_countries') }} as countries on accounts.country = countries.country
