select booked_on, merchant_category, count(*) as payment_count, sum(amount) as total_spend
from {{ ref('fct_transactions') }}
group by booked_on, merchant_category
