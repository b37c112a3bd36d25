{#
  Counts the sampled rows that look like personal data. Each row is a slot, a pattern, the rows that
  hold it, and the rows that have its shape, whether or not the check digits are right.
  Check digits are worked out from character codes, so there is no cast to fail.
#}
{% macro verify_patterns_query(tables, sample) %}
  {% set before, after = "(^|[^0-9a-z-])", "($|[^0-9a-z-])" %}
  {% set phones = [
    "[+][1-9]([ ()-]{0,2}[0-9]){9,14}",
    "[+][1-9][0-9]{0,2}([.][0-9]{2,4}){3,4}",
    "[+]1[ -]555[ -][0-9]{4}",
    "(1[ .-])?([(][2-9][0-9]{2}[)] ?|[2-9][0-9]{2}[ .-])[0-9]{3}[ .-][0-9]{4}",
    "0[1-9][0-9]{1,2} [0-9]{3,4} [0-9]{4}",
    "0[1-9][0-9]{3} [0-9]{6}",
    "0[1-9]([ .][0-9]{2}){4}",
  ] %}
  {% set patterns = {
    "email": "[a-z0-9._%+-]@[a-z0-9-]+([.][a-z0-9-]+)*[.][a-z]{2,}",
    "ssn": before ~ "(00[1-9]|0[1-9][0-9]|[1-9][0-9]{2})(-[0-9]{2}-| [0-9]{2} )[0-9]{4}" ~ after,
    "phone": "(^|[^0-9a-z-] ?|[a-z] )(" ~ phones | join("|") ~ ")" ~ after,
  } %}
  with {{ dbt_inherit.verify_pieces(tables, sample) }},
  cards as (
    select distinct slot, row_id, lpad(piece, 19, '0') as digits
    from pieces
    {# Grouped as on a card, or the digits of a UUID or a timestamp would pass now and then. #}
    where (word_count = 1 or (first_length = 4 and word_count between 3 and 5))
      and {{ dbt_inherit.verify_matches("piece", dbt_inherit.verify_card_shape()) }}
  ),
  ibans as (
    select distinct slot, row_id, lpad({{ dbt_inherit.verify_iban_digits("piece") }}, 68, '0') as digits
    from pieces
    where length(piece) between 15 and 33
      and {{ dbt_inherit.verify_matches("piece", dbt_inherit.verify_iban_shape()) }}
  )
  select slot, 'card' as pattern_name,
    count(distinct case when {{ dbt_inherit.verify_luhn("digits") }} then row_id end) as holding,
    count(distinct row_id) as shaped
  from cards group by slot
  union all
  select slot, 'iban',
    count(distinct case when {{ dbt_inherit.verify_mod_97("digits") }} then row_id end),
    count(distinct row_id)
  from ibans group by slot
  {% for name, pattern in patterns.items() %}
    union all
    select slot, '{{ name }}', count(*), count(*)
    from cells where {{ dbt_inherit.verify_matches("cell", pattern) }} group by slot
  {% endfor %}
{% endmacro %}

{# Visa, Mastercard, American Express, Diners, JCB, then Discover and UnionPay. #}
{% macro verify_card_shape() %}
  {{ return("^(4[0-9]{12}([0-9]{3}){0,2}|(5[1-5]|2[2-7])[0-9]{14}|3[47][0-9]{13}"
    ~ "|3[0689][0-9]{12}|35[0-9]{14}|6[0-9]{15,18})$") }}
{% endmacro %}

{# `digits` is padded to 19. #}
{% macro verify_luhn(digits) %}
  mod(0
  {%- for place in range(1, 20) %}
    {%- set digit = "substr(%s, %d, 1)" % (digits, place) %}
    + ascii({{ digit if place is odd else "translate(%s, '0123456789', '0246813579')" % digit }}) - 48
  {%- endfor %}, 10) = 0
{% endmacro %}

{# Each country has one length. Without that, one hash in a few thousand would pass. #}
{% macro verify_iban_shape() %}
  {% set countries = {
    15: "no", 16: "be", 18: "dk|fi|fk|fo|gl|nl|sd", 19: "mk|si", 20: "at|ba|ee|kz|lt|lu|mn|xk",
    21: "ch|hr|li|lv", 22: "bg|bh|cr|de|gb|ge|ie|me|rs|va", 23: "ae|gi|il|iq|om|so|tl",
    24: "ad|cz|es|md|pk|ro|sa|se|sk|tn|vg", 25: "ly|pt|st", 26: "is|tr",
    27: "bi|dj|fr|gr|it|mc|mr|sm", 28: "al|az|by|cy|do|gt|hn|hu|lb|ni|pl|sv",
    29: "br|eg|ps|qa|ua", 30: "jo|kw|mu|ye", 31: "mt|sc", 32: "lc", 33: "ru",
  } %}
  {% set shapes = [] %}
  {% for size, codes in countries.items() %}
    {% do shapes.append("(%s)[0-9]{2}[0-9a-z]{%d}" % (codes, size - 4)) %}
  {% endfor %}
  {{ return("^(" ~ shapes | join("|") ~ ")$") }}
{% endmacro %}

{# The first four characters go last, and each letter becomes its number. #}
{% macro verify_iban_digits(iban) %}
  {{ "replace(" * 26 }}substr({{ iban }}, 5) || substr({{ iban }}, 1, 4)
  {%- for letter in "abcdefghijklmnopqrstuvwxyz" %}, '{{ letter }}', '{{ loop.index + 9 }}'){% endfor %}
{% endmacro %}

{# `digits` is padded to 68, too long for an integer, so each digit is weighted by its place. #}
{% macro verify_mod_97(digits) %}
  mod(0
  {%- for place in range(1, 69) %}
    + (ascii(substr({{ digits }}, {{ place }}, 1)) - 48) * {{ (10 ** (68 - place)) % 97 }}
  {%- endfor %}, 97) = 1
{% endmacro %}
