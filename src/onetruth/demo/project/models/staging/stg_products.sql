select product_id, product_name, product_line
from {{ ref('products') }}
