# Three systems know the same companies. They share no ID, and each spells names and addresses its own way.
sources:
  - name: crm.companies
    description: Companies as the sales team typed them.
    path: landing/crm/companies/*
    mode: replace
    key: [company_id]
    owner: sales-ops
    tier: 2
    columns:
      - {name: company_id, type: bigint}
      - {name: name, header: Company Name, type: varchar, attribute: company.name}
      - {name: street, type: varchar}
      - {name: city, type: varchar}
      - {name: postcode, type: varchar}
      - {name: country, type: varchar(2)}
      - {name: phone, type: varchar}
      - {name: registration, type: varchar, optional: true, attribute: company.registration}

  - name: billing.accounts
    description: The accounts that orders are billed to, from a workbook with a title above its table.
    path: landing/billing/*
    mode: replace
    key: [account_id]
    owner: finance
    tier: 1
    read: {sheet: Accounts, header_row: 4}
    columns:
      - {name: account_id, header: Account No, type: varchar}
      - {name: name, header: Account Name, type: varchar, attribute: company.name}
      - {name: street, type: varchar}
      - {name: city, type: varchar}
      - {name: postcode, type: varchar}
      - {name: country, type: varchar(2)}
      - {name: phone, type: varchar}
      - {name: registration, type: varchar, optional: true, null_values: [n/a], attribute: company.registration}
      - {name: credit_limit_usd, type: "decimal(12,2)", attribute: company.credit_limit}

  - name: filings.companies
    description: Companies as they are registered, each with the company that owns it.
    path: landing/filings/*
    mode: replace
    key: [filer_id]
    owner: research
    tier: 2
    read: {records: results}
    columns:
      - {name: filer_id, type: varchar}
      - {name: name, header: legal_name, type: varchar, attribute: company.name}
      - {name: street, type: varchar}
      - {name: city, type: varchar}
      - {name: postcode, type: varchar}
      - {name: country, type: varchar(2)}
      - {name: registration, type: varchar, attribute: company.registration}
      - {name: parent_filer_id, type: varchar, optional: true}
