select
    accounts.customer_id,
    case
        when sum(case when payments.is_disputed then 1 else 0 end) > 0 then 'high'
        when sum(payments.amount) > 1500 then 'medium'
        else 'low'
    end as risk_band
from {{ ref('stg_accounts') }} as accounts
left join {{ ref('stg_transactions') }} as payments on payments.account_id = accounts.account_id
group by accounts.customer_id
