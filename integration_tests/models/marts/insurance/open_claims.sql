select claims.claim_id, people.full_name as claimant, claims.diagnosis, claims.claim_amount
from {{ ref('stg_claims') }} as claims
inner join {{ ref('int_customer_identity') }} as people using (customer_id)
where claims.status = 'open'
