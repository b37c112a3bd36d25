select 'customer' as contact_type, customer_id as contact_id, email
from {{ ref('stg_customers') }}
where email_opt_in

union all

select 'lead', lead_id, email
from {{ ref('stg_leads') }}
