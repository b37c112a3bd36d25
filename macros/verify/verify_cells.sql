{#
  One row for each cell of some tables, in one pass over each: `slot`, `row_id` and `cell`, which is
  lower-case text. A table is `{relation, columns}`, and slots number the columns of all from 0.
  At most `limit` rows of each are read.
#}
{% macro verify_cells(tables, limit, numbered=true) %}
  {% set as_text = dbt_inherit.verify_dialect().as_text %}
  {% set slots = [] %}
  {% for table in tables %}
    {% set first = slots | length %}
    {% do slots.extend(table.columns) %}
    select slot, row_id, case slot
      {%- for slot in range(first, slots | length) %} when {{ slot }} then c{{ slot }}{% endfor %}
      end as cell
    from (
      select {{ "row_number() over (order by 1 + 0)" if numbered else "0" }} as row_id, taken.*
      from (
        select
        {%- for column in table.columns %}
          lower(substr({{ as_text % dbt_inherit.identifier(column) }}, 1, 2000))
            as c{{ first + loop.index0 }}{{ "," if not loop.last }}
        {%- endfor %}
        from {{ table.relation }} limit {{ limit }}
      ) as taken
    ) as numbered
    cross join (
      {%- for slot in range(first, slots | length) %}
        select {{ slot }} as slot {{ "union all" if not loop.last }}
      {%- endfor %}
    ) as slots
    {{ "union all" if not loop.last }}
  {% endfor %}
{% endmacro %}

{# A lower-case text as its words, one space apart. Letters beyond ASCII are kept. #}
{% macro verify_spaced(expression) %}
  {{ return("trim(" ~ dbt_inherit.verify_replace(expression, "[^0-9a-z\u00c0-\u1fff\u3040-\ud7a3]+", " ") ~ ")") }}
{% endmacro %}

{#
  CTEs that end in `pieces`: each run of up to nine words in a sampled cell, joined up, and the whole
  of a longer cell. An equality join then finds a value inside a text, however it is punctuated.
  Nine is the longest IBAN in groups of four.
#}
{% macro verify_pieces(tables, sample) %}
  {% set longest = 9 %}
  cells as ({{ dbt_inherit.verify_cells(tables, sample) }}),
  spaced_cells as (
    select slot, row_id, {{ dbt_inherit.verify_spaced("cell") }} as spaced
    from cells
    where length(cell) >= 6
  ),
  cell_words as ({{ dbt_inherit.verify_dialect().words }}),
  runs as (
    select slot, row_id, word as w1
    {%- for ahead in range(1, longest) %},
      lead(word, {{ ahead }}) over (partition by slot, row_id order by place) as w{{ ahead + 1 }}
    {%- endfor %}
    from cell_words
  ),
  joined_runs as (
    select slot, row_id, word_count, length(w1) as first_length, case word_count
      {%- for size in range(1, longest + 1) %}
        when {{ size }} then w{{ range(1, size + 1) | join(" || w") }}
      {%- endfor %}
      end as piece
    from runs
    cross join (
      select {{ range(1, longest + 1) | join(" as word_count union all select ") }}
    ) as sizes
  ),
  pieces as (
    select slot, row_id, word_count, first_length, piece from joined_runs where length(piece) >= 6
    union all
    select slot, row_id, 0, 0, replace(spaced, ' ', '')
    from spaced_cells
    where length(spaced) - length(replace(spaced, ' ', '')) >= {{ longest }}
  )
{% endmacro %}

{# Fails where the real query would fail because of this table. #}
{% macro verify_probe_query(table, limit) %}
  select count(cell) from ({{ dbt_inherit.verify_cells([table], limit, numbered=false) }}) as cells
{% endmacro %}
