{{ config(materialized='incremental') }}

select
    payments.transaction_id,
    payments.account_id,
    payments.card_id,
    '**** ' || right(cards.card_number, 4) as masked_card,
    payments.amount,
    payments.merchant_category,
    payments.is_disputed,
    payments.booked_on
from {{ ref('stg_transactions') }} as payments
inner join {{ ref('stg_cards') }} as cards on cards.card_id = payments.card_id
{% if is_incremental() %}
where payments.transaction_id > (select coalesce(max(transaction_id), 0) from {{ this }})
{% endif %}
