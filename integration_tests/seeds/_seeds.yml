version: 2

seeds:
  - name: branches
    description: The branch network.
    config:
      meta: {owner: Branch Operations}
    columns:
      - name: city
        description: Where the branch is, which says nothing about a person.
        config:
          meta: {contains_pii: false}
      - name: manager_email
        config:
          meta: {sensitivity: PII, pii_type: email}
