select
    contacts.contact_id,
    contacts.first_name || ' ' || contacts.last_name as full_name,
    contacts.job_title,
    lower(contacts.email) as email,
    contacts.phone,
    contacts.birth_date,
    contacts.postcode,
    contacts.company_id,
    companies.name as company_name,
    countries.region
from {{ source('crm', 'contacts') }} as contacts
left join {{ source('crm', 'companies') }} as companies on contacts.company_id = companies.company_id
left join {{ ref('stg_countries') }} as countries on companies.country = countries.country
