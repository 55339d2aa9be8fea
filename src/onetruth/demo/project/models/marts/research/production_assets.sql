select
    sites.site_id as asset_id,
    sites.name as asset_name,
    sites.operator_filer_id,
    operators.legal_name as operator_name,
    countries.country_name,
    countries.region,
    commodities.commodity_name,
    commodities.sector,
    sites.annual_capacity,
    commodities.unit as capacity_unit
from {{ source('survey', 'sites') }} as sites
left join {{ ref('companies') }} as operators on sites.operator_filer_id = operators.filer_id
left join {{ ref('stg_countries') }} as countries on sites.country = countries.country
left join {{ ref('stg_commodities') }} as commodities on sites.commodity = commodities.commodity
