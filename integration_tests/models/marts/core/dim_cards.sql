select cards.*, accounts.customer_id
from {{ ref('stg_cards') }} as cards
inner join {{ ref('stg_accounts') }} as accounts on accounts.account_id = cards.account_id
