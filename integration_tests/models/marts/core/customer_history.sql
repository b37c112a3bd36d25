select
    customer_id,
    email,
    lag(email) over (partition by customer_id order by dbt_valid_from) as previous_email,
    segment,
    dbt_valid_from as valid_from,
    dbt_valid_to as valid_to
from {{ ref('customers_snapshot') }}
