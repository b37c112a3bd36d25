select
    customer_id,
    full_name as account_holder,
    national_id as tax_id,
    total_balance,
    risk_band
from {{ ref('dim_customers') }}
where total_balance >= 10000
