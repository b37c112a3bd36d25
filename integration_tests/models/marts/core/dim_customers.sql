select
    customers.customer_id,
    people.full_name,
    people.national_id,
    people.date_of_birth,
    customers.email,
    customers.phone,
    customers.city,
    customers.segment,
    customers.branch_id,
    balances.account_count,
    balances.total_balance,
    risk.risk_band,
    row_number() over (order by people.date_of_birth) as seniority_rank
from {{ ref('stg_customers') }} as customers
inner join {{ ref('int_customer_identity') }} as people using (customer_id)
left join {{ ref('int_customer_balances') }} as balances using (customer_id)
left join {{ ref('int_customer_risk') }} as risk using (customer_id)
