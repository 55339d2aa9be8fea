db.s.users: {id: integer, Name: text, name: text, tags: "text[]", doc: jsonb, part: text}
db.s.pets: {kind: text, id: integer}
