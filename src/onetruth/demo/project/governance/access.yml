roles:
  - {name: analyst, read: [gold.*, silver.reports__*, "product:company_graph"]}
  - {name: researcher, inherits: [analyst], unmask: [licensed], entitlements: [subscriber]}
  - {name: controller, inherits: [analyst], unmask: [confidential]}
  - {name: privacy_officer, inherits: [analyst], unmask: [pii_direct, pii_indirect]}
  - {name: steward, inherits: [analyst], read: [silver.master__*, governance.*], duties: [edit, steward]}

users:
  - {name: ana, roles: [analyst], attributes: {region: [EMEA]}}
  - {name: ravi, roles: [researcher], attributes: {region: [AMER, APAC]}}
  - {name: cora, roles: [controller]}
  - {name: piet, roles: [privacy_officer]}
  - {name: sam, roles: [steward, controller]}

row_policies:
  # Net sales copies its region from gold.customers, so it needs no entry of its own.
  - name: own_region
    assets: [gold.customers, gold.contacts]
    column: region
    attribute: region
    exempt: [controller, privacy_officer]

masks:
  - {name: joinable_emails, tag: pii_direct, show: hash, attributes: [person.email]}
  - {name: phone_endings, tag: pii_direct, show: last_four, attributes: [person.phone]}
  - {name: birth_years, tag: pii_indirect, show: year}

licenses:
  - name: site_survey
    description: The capacities in the survey that we buy. With `expires`, nobody could read them after that day.
    owner: research
    attributes: [production_asset.capacity]
