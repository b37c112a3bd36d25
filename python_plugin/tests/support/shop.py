"""A very small project that many integration tests start from."""

from support.projects import DbtProject

SOURCES = """
    sources:
      - name: raw
        tables:
          - name: people
            columns:
              - name: ssn
                config: {meta: {sensitivity: PII}}
"""
FILES = {
    "models/sources.yml": SOURCES,
    "models/stg.sql": "select * from {{ source('raw', 'people') }}",
    "models/mart.sql": "{{ config(materialized='table') }} select id, ssn from {{ ref('stg') }}",
    "models/ids.sql": "select id from {{ source('raw', 'people') }}",
}
SETUP = "create schema raw; create table raw.people as select 1 as id, '900-00-0001' as ssn;"
MARKER = "[PII; from raw.people.ssn]"
ENFORCE = {"dbt_inherit_enforce": True}


def create_shop(root, files=None, setup="", **settings):
    return DbtProject.create(root, FILES | (files or {}), SETUP + setup, **settings)
