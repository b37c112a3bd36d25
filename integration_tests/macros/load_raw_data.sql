{# Stands in for an ingestion tool, so that `dbt build` works on an empty warehouse. #}
{% macro load_raw_data() %}
    {% if flags.WHICH in ('build', 'run') %}
        create schema if not exists core;
        create schema if not exists insurance;

        {% call raw_table('core.customers', rows=36) %}
            n as customer_id,
            {{ cycle(['Ada', 'Bruno', 'Chen', 'Dara', 'Elif', 'Femi', 'Greta']) }} as first_name,
            {{ cycle(['Alder', 'Birch', 'Cedar', 'Hazel', 'Maple', 'Rowan']) }} as last_name,
            'Customer' || n || '@example.com' as email,
            '202-555-0' || (100 + n) as phone,
            '900-' || (10 + n) || '-' || (1000 + n * 137) as ssn,
            date '1955-03-14' + n * 431 as date_of_birth,
            {{ cycle(['Easton', 'Northfield', 'Southport', 'Westbury', 'Midvale']) }} as city,
            {{ cycle(['retail', 'retail', 'premier']) }} as segment,
            1 + n % 4 as branch_id,
            n % 5 <> 0 as email_opt_in,
            date '2021-01-04' + n * 23 as joined_on
        {% endcall %}

        {% call raw_table('core.accounts', rows=48) %}
            n as account_id,
            1 + n % 36 as customer_id,
            'GB00TEST000000' || (10000000 + n) as iban,
            {{ cycle(['checking', 'savings', 'checking', 'brokerage', 'savings']) }} as account_type,
            cast(n * 7919 % 25000 + 0.5 as numeric(12, 2)) as balance,
            date '2023-05-01' + n * 5 as opened_on
        {% endcall %}

        {% call raw_table('core.cards', rows=30) %}
            n as card_id,
            n as account_id,
            {{ cycle(['4111111111111111', '5555555555554444', '378282246310005']) }} as card_number,
            {{ cycle(['visa', 'mastercard', 'amex']) }} as network,
            date '2029-01-31' + n * 30 as expires_on
        {% endcall %}

        {% call raw_table('core.transactions', rows=72) %}
            n as transaction_id,
            1 + n % 30 as account_id,
            1 + n % 30 as card_id,
            cast(n * 613 % 900 + 0.99 as numeric(12, 2)) as amount,
            {{ cycle(['groceries', 'travel', 'fuel', 'dining']) }} as merchant_category,
            {{ cycle(['Easton', 'Midvale', 'Southport']) }} as merchant_city,
            n % 11 = 0 as is_disputed,
            date '2025-01-01' + n % 14 as booked_on
        {% endcall %}

        {% call raw_table('core.leads', rows=24) %}
            n as lead_id,
            'lead' || n || '@example.com' as email,
            {{ cycle(['web', 'referral', 'branch']) }} as channel,
            date '2025-02-01' + n as created_on
        {% endcall %}

        {% call raw_table('insurance.claims', rows=24) %}
            n as claim_id,
            1 + n * 5 % 36 as customer_id,
            {{ cycle(['E11', 'I10', 'J45', 'S52', 'M54']) }} as diagnosis_code,
            cast(200 + n * 389 % 4000 as numeric(12, 2)) as claim_amount,
            {{ cycle(['paid', 'paid', 'open', 'denied']) }} as status,
            date '2024-09-01' + n * 6 as filed_on
        {% endcall %}

        {# A column that arrives upstream with nobody declaring it: what the gate is for. #}
        {% if var('leads_have_phone', false) %}
            alter table core.leads add column if not exists phone varchar default '202-555-0199';
        {% else %}
            alter table core.leads drop column if exists phone;
        {% endif %}
    {% endif %}
{% endmacro %}


{# The caller's select list, once for each `n` from 1 to `rows`. #}
{% macro raw_table(name, rows) %}
    create table if not exists {{ name }} as
    select {{ caller() }}
    from (select cast(i as integer) as n from generate_series(1, {{ rows }}) as series (i)) as numbers;
{% endmacro %}


{% macro cycle(values) -%}
    (array['{{ values | join("', '") }}'])[1 + n % {{ values | length }}]
{%- endmacro %}
