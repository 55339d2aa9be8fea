roles:
  - {name: analyst, read: [gold.*]}
  - {name: researcher, inherits: [analyst], unmask: [licensed], entitlements: [subscriber]}
  - {name: controller, inherits: [analyst], unmask: [confidential]}
  - {name: privacy_officer, inherits: [analyst], unmask: [pii_direct, pii_indirect]}

users:
  - {name: ana, roles: [analyst], attributes: {region: [EMEA]}}
  - {name: ravi, roles: [researcher], attributes: {region: [AMER, APAC]}}
  - {name: cora, roles: [controller]}
  - {name: piet, roles: [privacy_officer]}

row_policies:
  # Net sales copies its region from gold.customers, so it needs no entry of its own.
  - name: own_region
    assets: [gold.customers, gold.contacts]
    column: region
    attribute: region
    exempt: [controller, privacy_officer]
