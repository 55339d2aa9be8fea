name: quillfield
profile: quillfield # onetruth supplies the profile

# An asset's tier says how much it matters. Everything that net sales is made of is Tier 1.
models:
  quillfield:
    staging:
      +materialized: view
      +meta: {owner: data-platform, tier: 1}
    intermediate:
      +meta: {owner: data-platform, tier: 1}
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
    +meta: {owner: data-platform, tier: 1}
