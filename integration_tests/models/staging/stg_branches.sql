select branch_id, branch_name, city as branch_city, region, manager_email
from {{ ref('branches') }}
