db.a.users: {id: int, name: text}
db.a.raw:
db.a.log:
db.a.twin: {id: int}
db.b.twin: {id: int}
