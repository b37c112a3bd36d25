select account_id, customer_id, iban, account_type, balance, opened_on
from {{ source('core', 'accounts') }}
