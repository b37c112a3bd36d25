select
    customers.branch_id,
    count(*) as claim_count,
    sum(case when claims.diagnosis = 'E11' then 1 else 0 end) as diabetes_claims,
    avg(claims.claim_amount) as average_claim
from {{ ref('stg_claims') }} as claims
inner join {{ ref('stg_customers') }} as customers using (customer_id)
group by customers.branch_id
