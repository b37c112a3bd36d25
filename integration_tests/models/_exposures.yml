version: 2

exposures:
  - name: quarterly_filing
    label: Quarterly regulatory filing
    type: application
    description: The large-balance return sent to the regulator.
    url: https://filings.example.com/quarterly
    owner: {name: Regulatory Reporting, email: reporting@example.com}
    depends_on:
      - ref('reg_report')
      - ref('branch_stats')
