{{ config(materialized='ephemeral') }}

select customer_id, count(*) as account_count, sum(balance) as total_balance
from {{ ref('stg_accounts') }}
group by customer_id
