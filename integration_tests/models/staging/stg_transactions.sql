select * from {{ source('core', 'transactions') }}
