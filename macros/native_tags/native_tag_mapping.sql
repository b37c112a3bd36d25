{# `dbt_inherit_native_tags`, as `[tag, value]` by lower-case label. #}
{% macro native_tag_mapping() %}
  {% set setting = var("dbt_inherit_native_tags", none) or {} %}
  {% if setting is not mapping or setting.values() | reject("string") | list %}
    {% do exceptions.raise_compiler_error(
      "`dbt_inherit_native_tags` takes a tag's name for each label, as in `{PII: sensitivity}`."
    ) %}
  {% endif %}
  {% set tags = {} %}
  {% for label, tag in setting.items() if tag | trim %}
    {% do tags.update({label | lower: dbt_inherit.parse_tag(tag, label)}) %}
  {% endfor %}
  {{ return(tags) }}
{% endmacro %}
