version: 2

models:
  - name: dim_customers
    description: One row for each customer, with balances and risk.
    config:
      persist_docs: {relation: true, columns: true}
      meta: {owner: Customer Analytics}
    columns:
      - name: customer_id
        description: The core system's key.
        data_tests: [unique, not_null]
      - name: email
        description: Where statements are sent, in lower case.

  - name: fct_transactions
    description: One row for each card payment.
    columns:
      - name: transaction_id
        data_tests: [unique]

  - name: reg_report
    description: Customers who hold 10,000 or more, as filed with the regulator.
    config:
      meta: {owner: Regulatory Reporting}
    columns:
      - name: tax_id
        description: The holder's taxpayer number.
        data_tests: [not_null]

  - name: claims_by_branch
    description: Claim statistics. In a small branch, a tally of one diagnosis can tell on a patient.

  - name: safe_customers
    description: Customers with their identifiers hashed or masked.
    columns:
      - name: ssn_hash
        data_tests: [unique]

  - name: branch_stats
    description: Customer counts for the annual report.
