select
    md5(national_id) as ssn_hash,
    md5(email) as email_hash,
    '***-**-' || right(national_id, 4) as ssn_masked,
    segment
from {{ ref('dim_customers') }}
