select
    branches.branch_name,
    branches.region,
    count(*) as customer_count,
    count(distinct customers.email) as email_count
from {{ ref('dim_customers') }} as customers
inner join {{ ref('stg_branches') }} as branches using (branch_id)
group by branches.branch_name, branches.region
