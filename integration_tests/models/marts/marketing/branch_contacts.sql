select branch_name, branch_city, manager_email
from {{ ref('stg_branches') }}
