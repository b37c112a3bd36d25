select contact_type, contact_id, email as send_to
from {{ ref('int_contacts') }}
