store:
  target: test
  outputs:
    test: {type: duckdb, path: store.duckdb, threads: 1, keep_open: true}
