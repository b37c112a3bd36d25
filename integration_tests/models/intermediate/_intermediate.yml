version: 2

models:
  - name: int_customer_risk
    columns:
      - name: risk_band
        description: The bank's own judgement, sensitive although its inputs are not.
        config:
          meta: {sensitivity: Confidential}
