select commodity, commodity_name, sector, unit
from {{ ref('commodities') }}
