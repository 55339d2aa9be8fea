# Three systems spell each company their own way. Mastering gives it one golden ID and one golden record.
masters:
  - entity: company
    sources: # the first that has a value supplies it
      - {asset: silver.filings__companies, id: filer_id, unique: true, columns: {phone: null}}
      - {asset: silver.crm__companies, id: company_id}
      - {asset: silver.billing__accounts, id: account_id}
    fields:
      name: organization
      street: address
      city: place
      postcode: postcode
      phone: phone
      registration: identifier
    carry: [country]
