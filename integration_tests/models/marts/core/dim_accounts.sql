select
    account_id,
    customer_id,
    account_type,
    iban,
    right(iban, 4) as iban_last4,
    balance,
    case when balance < 1000 then 'low' else 'normal' end as funding_level
from {{ ref('stg_accounts') }}
