version: 2

snapshots:
  - name: customers_snapshot
    description: Each version of a customer's record.
    relation: ref('stg_customers')
    config:
      unique_key: customer_id
      strategy: check
      check_cols: [email, city, segment]
