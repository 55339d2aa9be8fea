select
    companies.filer_id,
    companies.name as legal_name,
    companies.registration,
    companies.country,
    companies.parent_filer_id,
    parents.name as parent_name
from {{ source('filings', 'companies') }} as companies
left join {{ source('filings', 'companies') }} as parents on companies.parent_filer_id = parents.filer_id
