"""Runs inside dbt. The only importer of dbt."""
