-- A table, because PostgreSQL would not let the loader drop a column that a view reads.
{{ config(materialized='table') }}

select * from {{ source('core', 'leads') }}
