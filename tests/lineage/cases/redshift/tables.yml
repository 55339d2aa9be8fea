db.s.orders: {id: integer, doc: super, day: date}
