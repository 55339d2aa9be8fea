select person_id, region, born from {{ ref('stg_people') }}
