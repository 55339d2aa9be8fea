name: quillfield
profile: quillfield # onetruth supplies the profile

# An asset's tier says how much it matters. Net sales is Tier 1, so nothing that it is made of may be Tier 3.
models:
  quillfield:
    staging:
      +materialized: view
      +meta: {owner: data-platform, steward: data-platform, domain: platform, tier: 2}
    intermediate:
      +meta: {owner: data-platform, steward: data-platform, domain: platform, tier: 2}
    marts:
      +materialized: table
      finance:
        +group: finance
      sales:
        +group: sales
      research:
        +group: research

seeds:
  quillfield:
    +meta: {owner: data-platform, domain: platform, tier: 1}
