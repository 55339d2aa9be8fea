lake.s.orders:
  id: bigint
  tags: array(varchar)
  lines: array(row(sku varchar, qty bigint))
  extra: map(varchar, varchar)
  home: row(zip varchar, town varchar)
