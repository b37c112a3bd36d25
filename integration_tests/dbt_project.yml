name: bank
version: "1.0.0"
profile: bank

flags:
  send_anonymous_usage_stats: false

on-run-start:
  - "{{ load_raw_data() }}"

models:
  bank:
    +materialized: view
    marts:
      +materialized: table
