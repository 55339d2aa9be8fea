main.s.orders:
  id: bigint
  tags: array<string>
  lines: array<struct<sku:string,qty:bigint>>
  extra: map<string,string>
  raw: string
  day: date
