def model(dbt, session):
    return dbt.ref("stg_people").project("person_id, length(email) as score")
