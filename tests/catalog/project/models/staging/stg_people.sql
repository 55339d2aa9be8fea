select id as person_id, lower(email) as email, region, born, changed_at from {{ source('crm', 'people') }}
