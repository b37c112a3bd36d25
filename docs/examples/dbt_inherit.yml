version: 1
presets: [GDPR]

rules:
  - name: pii-needs-compliance-approval
    when: {labels: PII}
    then: {requires_approval: true, approver: compliance}

  - name: raw-pii-is-for-approved-roles
    when: {labels: PII, protected: false}
    then: {access_tier: approved}

  - name: pii-with-pci-escalates
    when: {labels: [PII, PCI]}
    then: {access_tier: highest}

  # It keeps its label, and with it its GDPR duties.
  - name: pseudonymised-data-sits-lower
    when: {labels: PII, transformation: [hashed, encrypted], protected: true}
    then: {access_tier: internal, meta: {pseudonymised: true}}

  - name: confidential-stewards-are-stakeholders
    when: {labels: Confidential}
    then: {steward_is_stakeholder: true}

  # A later rule wins, so this replaces the approver above.
  - name: aggregates-go-to-disclosure-review
    when: {aggregated: true}
    then: {requires_approval: true, approver: disclosure review}

boundaries:
  - name: no-raw-pii-in-public
    labels: PII
    in: [{path: marts/public}, {access: public}]

access:
  roles: {reporter: internal, "compliance_*": highest}
