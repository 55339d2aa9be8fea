select country, country_name, region
from {{ ref('countries') }}
