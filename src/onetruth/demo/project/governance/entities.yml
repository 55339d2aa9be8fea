# What the business talks about. Sensitivity is decided here, once, and follows lineage from the sources onwards.
entities:
  - name: person
    description: Someone who works at a customer.
    owner: sales-ops
    steward: privacy-office
    key: [email]
    attributes:
      - {name: name, definition: "A person's name, or a part of it.", sensitivity: [pii_direct]}
      - {name: email, definition: Where we write to a person., sensitivity: [pii_direct]}
      - {name: phone, definition: Where we call a person., sensitivity: [pii_direct]}
      - {name: birth_date, definition: The day a person was born., sensitivity: [pii_indirect]}
      - {name: postcode, definition: The postcode of a person's home., sensitivity: [pii_indirect]}

  - name: company
    description: A legal entity, which may be a customer, an operator of assets, or both.
    owner: sales-ops
    steward: data-platform
    domain: research
    key: [registration]
    attributes:
      - {name: name, definition: What a company is called., sensitivity: [public]}
      - {name: registration, definition: A company's number in its country's register., sensitivity: [public]}
      - {name: credit_limit, definition: The most that a company may owe us., sensitivity: [confidential]}

  - name: production_asset
    description: A mine or field that produces one commodity.
    owner: research
    steward: data-platform
    domain: research
    asset: silver.survey__sites
    attributes:
      - {name: name, definition: What an asset is called., sensitivity: [public]}
      - {name: capacity, definition: What an asset can produce in a year., sensitivity: [licensed]}
