select
    payments.transaction_id,
    payments.amount,
    customers.full_name || ' / ' || cards.card_number as dispute_reference,
    coalesce(customers.phone, customers.email) as reach_at
from {{ ref('fct_transactions') }} as payments
inner join {{ ref('dim_cards') }} as cards on cards.card_id = payments.card_id
inner join {{ ref('dim_customers') }} as customers on customers.customer_id = cards.customer_id
where payments.is_disputed
