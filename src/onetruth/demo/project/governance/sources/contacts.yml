sources:
  - name: crm.contacts
    description: People at our customers. A full export comes first, and then the contacts that changed.
    path: landing/crm/contacts/*
    mode: merge
    key: [contact_id]
    newest_by: updated_at
    owner: sales-ops
    tier: 2
    columns: # a column takes the tags of its attribute, and so does every column that is made from it
      - {name: contact_id, type: bigint}
      - {name: company_id, type: bigint}
      - {name: first_name, type: varchar, attribute: person.name}
      - {name: last_name, type: varchar, attribute: person.name}
      - {name: job_title, type: varchar}
      - {name: email, type: varchar, attribute: person.email}
      - {name: phone, type: varchar, attribute: person.phone}
      - {name: birth_date, type: date, optional: true, attribute: person.birth_date}
      - {name: postcode, type: varchar, attribute: person.postcode}
      - {name: updated_at, type: timestamp, description: In UTC.}
