"""Checks the tracer against DuckDB on generated queries. See docs/oracle.md."""
