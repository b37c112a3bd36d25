"""What labels mean and how they travel: the defaults, and the optional dbt_inherit.yml."""
