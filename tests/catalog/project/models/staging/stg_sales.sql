select id as sale_id, person_id, amount, currency, sold_on from {{ source('web', 'sales') }}
