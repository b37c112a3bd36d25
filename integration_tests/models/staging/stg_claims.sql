select claim_id, customer_id, diagnosis_code as diagnosis, claim_amount, status, filed_on
from {{ source('insurance', 'claims') }}
