p-1.d.users:
  id: INT64
  Home: STRUCT<zip STRING, town STRING>
  Home.zip: STRING
  Home.town: STRING
  day: DATE
p-1.d.orders: {id: INT64, tags: ARRAY<STRING>, lines: "ARRAY<STRUCT<sku STRING, qty INT64>>", n: INT64}
p-1.d.Orders: {total: INT64}
p-1.d.hits_2023: {url: STRING}
p-1.d.hits_2024: {ip: STRING, url: STRING}
