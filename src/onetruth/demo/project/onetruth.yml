# Every setting is optional.
layers:
  models/semantic: silver # the calendar serves the metrics, and is no product
retention: # what `onetruth gc` keeps
  days: 30
  releases: 10
