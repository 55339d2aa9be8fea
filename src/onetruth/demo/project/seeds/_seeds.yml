seeds:
  - name: countries
    description: The region that each country is reported under.
  - name: commodities
    description: The commodities that we cover, and the unit that each is measured in.
  - name: products
    description: What we sell, with the list price of one seat.
