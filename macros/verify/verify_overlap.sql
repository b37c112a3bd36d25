{#
  Counts the values that sampled columns share with origins. Each row is the sampled slot, the
  origin's slot, a kind, how many distinct values, and how many numbers chance alone would match.

  Origins have a far higher bound, since two small samples of big tables would hardly meet. They
  stream past the sample once, and only what matches is kept.

    identifier  an address with `@`, or a code or a punctuated number with six digits or more
    number      nine digits or more, where the punctuation does not confirm the match
    repeated    either of those, in many rows of the origin
    phrase      two words or more that are rare in the origin, such as a full name
    common      anything else
#}
{% macro verify_overlap_query(tables, origins, sample, origin_sample) %}
  {% set matches = dbt_inherit.verify_matches %}
  {% set month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*" %}
  {% set date_or_amount = [
    "[0-9]{4}[-/.][0-9]{2}[-/.][0-9]{2}([ t][0-9:.+ -]+(z|utc|am|pm)?)?",
    "[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4} [0-9: ]+(am|pm)?",
    "([0-9]{1,2}[ -]" ~ month ~ "|" ~ month ~ " [0-9]{1,2}),?[ -][0-9]{4}",
    "([a-z]{3} )?[^0-9a-z]{0,2}[0-9]+(,[0-9]{3})*([.][0-9]+|,[0-9]{2,3})( [a-z]{3})?",
  ] %}
  with {{ dbt_inherit.verify_pieces(tables, sample) }},
  held as (select slot, piece, max(word_count) as word_count from pieces group by slot, piece),
  origin_cells as (
    select slot, cell, {{ dbt_inherit.verify_spaced("cell") }} as spaced
    from ({{ dbt_inherit.verify_cells(origins, origin_sample, numbered=false) }}) as taken_cells
    where length(cell) >= 6
  ),
  {# The rows that match nothing fall into one group, so this pass also counts the origin. #}
  found as (
    select slot, wanted.piece, count(*) as row_count,
      max(case when wanted.piece is not null then cell end) as cell,
      max(case when wanted.piece is not null then spaced end) as spaced
    from origin_cells
    left join (select distinct piece from held) as wanted
      on wanted.piece = replace(origin_cells.spaced, ' ', '')
    group by slot, wanted.piece
  ),
  origin_values as (
    select slot, piece, row_count, cell,
      length(spaced) - length(piece) + 1 as word_count,
      length({{ dbt_inherit.verify_replace("piece", "[^0-9]", "") }}) as digit_count,
      sum(row_count) over (partition by slot) as origin_rows
    from found
  ),
  shared as (
    select held.slot, origin.slot as origin_slot, origin.origin_rows,
      case
        when {{ matches("origin.cell", "^(" ~ date_or_amount | join("|") ~ ")$") }} then 'common'
        when digit_count = length(origin.piece) and (digit_count < 9 or origin.piece like '%0000')
          then 'common'
        when digit_count >= 6 or origin.cell like '%@%' then
          case
            when row_count > 5 then 'repeated'
            when digit_count < length(origin.piece) then 'identifier'
            when origin.word_count > 1 and origin.word_count = held.word_count then 'identifier'
            else 'number'
          end
        when origin.word_count > 1 and length(origin.piece) >= 8 and row_count <= 3 then 'phrase'
        else 'common'
      end as kind
    from held
    join origin_values as origin on origin.piece = held.piece
  ),
  odds as (
    select slot, sum(power(1e-1, length(piece))) as per_origin_row
    from held
    where {{ matches("piece", "^[0-9]{9,20}$") }}
    group by slot
  )
  select shared.slot, origin_slot, kind, count(*) as value_count,
    coalesce(max(per_origin_row * origin_rows), 0) as by_chance
  from shared
  left join odds on odds.slot = shared.slot
  group by shared.slot, origin_slot, kind
{% endmacro %}
