select
    customer_id,
    first_name || ' ' || last_name as full_name,
    ssn as national_id,
    date_of_birth
from {{ ref('stg_customers') }}
