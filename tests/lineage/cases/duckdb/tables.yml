memory.main.users: {id: INTEGER, name: VARCHAR, city: VARCHAR, age: INTEGER}
memory.main.trips: {id: INTEGER, user_id: INTEGER, city: VARCHAR, fare: INTEGER, tip: INTEGER}
memory.main.rates: {city: VARCHAR, since: INTEGER, rate: INTEGER}
memory.main.docs:
  id: INTEGER
  home: STRUCT(zip VARCHAR, geo STRUCT(lat INTEGER, lon INTEGER))
  words: VARCHAR[]
  legs: STRUCT(stop VARCHAR, km INTEGER)[]
  body: JSON
memory.main.dates: {part: VARCHAR, day: DATE}
