select
    customer_id,
    first_name,
    last_name,
    lower(email) as email,
    phone,
    ssn,
    date_of_birth,
    city,
    segment,
    branch_id,
    email_opt_in,
    joined_on
from {{ source('core', 'customers') }}
