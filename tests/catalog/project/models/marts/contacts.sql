{{ config(materialized='incremental') }}
select person_id, {% if is_incremental() %} region {% else %} email {% endif %} as contact
from {{ ref('stg_people') }}
