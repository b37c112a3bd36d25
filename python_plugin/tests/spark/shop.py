"""A small project in Spark's own SQL, and the tables that it reads."""

import yaml

HOSTILE = "It's \\' \"so\"; drop table raw.people; -- ${java.version} /* 100% %s\r\n税番号 😀 \\"
LONG = "Longer than a Hive metastore's own field for a comment. " * 6

RAW_TABLES = (
    "create database raw",
    """create table raw.people using parquet partitioned by (region) as
    select id, concat('123-45-', 6000 + id) as ssn, concat('user', id, '@example.com') as email,
      array(concat('+44 20 7946 000', id)) as phones,
      named_struct('street', concat(id, ' High Street'), 'city', 'Leeds') as address,
      map('tier', 'gold') as traits, 'north' as region
    from range(1, 9)""",
    """create table raw.Payments using parquet as
    select id, id as person_id, '4111111111111111' as card_number, id * 10 as amount
    from range(1, 9)""",
)


def _labelled(**labels):
    return [
        {"name": name, "config": {"meta": {"sensitivity": label}}} for name, label in labels.items()
    ]


_SOURCES = [
    {"name": "people", "columns": _labelled(ssn="PII", email="PII", phones="PII", address="PII")},
    {"name": "Payments", "columns": _labelled(card_number="PCI")},
]
_MODELS = [
    {
        "name": "described",
        "columns": [
            {"name": "hostile", "description": HOSTILE},
            {"name": "long", "description": LONG.strip()},
            {"name": "numeric", "description": "007"},
        ],
    },
]

FILES = {
    "models/sources.yml": yaml.safe_dump({"sources": [{"name": "raw", "tables": _SOURCES}]}),
    "models/models.yml": yaml.safe_dump({"models": _MODELS}),
    "seeds/staff.csv": "id,badge\n1,a\n",
    "seeds/seeds.yml": yaml.safe_dump(
        {"seeds": [{"name": "staff", "columns": _labelled(badge="Confidential")}]}
    ),
    "models/stg_people.sql": "select * from {{ source('raw', 'people') }}",
    "models/stg_payments.sql": """
        {{ config(materialized='ephemeral') }}
        select * except (id) from {{ source('raw', 'Payments') }}
    """,
    "models/contacts.sql": """
        {{ config(materialized='table', file_format='parquet', partition_by='region') }}
        select id, reach, place, trait, address.street as line,
          named_struct('key', id, 'secret', ssn) as pair, region
        from {{ ref('stg_people') }}
        lateral view outer posexplode(phones) numbers as place, reach
        lateral view explode(traits) kinds as trait, worth
    """,
    "models/protected.sql": """
        {{ config(materialized='table', file_format='parquet') }}
        with packed as (select struct(id, ssn) as box, * from {{ ref('stg_people') }})
        select box.id as box_key, box.ssn as box_value, sha2(email, 256) as token,
          mask(ssn) as starred, right(card_number, 4) as tail,
          transform(phones, each -> upper(each)) as shouted,
          row_number() over (order by ssn) as place, amount
        from packed join {{ ref('stg_payments') }} on person_id = id
    """,
    "models/described.sql": """
        {{ config(materialized='table') }}
        select ssn as hostile, ssn as long, ssn as numeric from {{ ref('stg_people') }}
    """,
    "models/odd_names.sql": """
        {{ config(materialized='table', file_format='parquet') }}
        select ssn as `Tax Ref`, ssn as `a``b`, ssn as `#1`, ssn as `a.b`, ssn as `order`
        from {{ ref('stg_people') }}
    """,
    "models/history.sql": """
        {{ config(materialized='incremental', file_format='parquet') }}
        select id, {{ var('stored', 'email') }} as contact from {{ ref('stg_people') }}
        {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}
    """,
    "models/shared.sql": "{{ dbt_inherit.select_masked(ref('stg_people')) }}",
}
