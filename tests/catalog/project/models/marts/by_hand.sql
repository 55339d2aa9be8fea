-- depends_on: {{ ref('revenue') }}
select email as address from main.stg_people
