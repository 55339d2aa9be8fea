select person_id, score from {{ ref('scores') }}
