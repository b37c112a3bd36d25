select card_id, account_id, card_number, network, expires_on
from {{ source('core', 'cards') }}
