{# What the encoders' templates share. A form is a `CForm`: the encoder for one type of input. #}

{# Repeats its body for each form, and leaves out that of doubles where they are too short. #}
{% macro each_form() %}
{% for form in forms %}
{% if form.is_double %}
#if DBL_MANT_DIG == 53
{{ caller(form) }}#endif
{% else %}
{{ caller(form) -}}
{% endif %}
{% endfor %}
{% endmacro %}

{% macro signature(form) %}
{% if kind == "image" %}
void {{ name }}_encode{{ form.suffix }}(const {{ form.type }} *pixels, int rows, int columns, int channels,
    uint8_t *picture)
{%- else %}
void {{ name }}_encode{{ form.suffix }}(const {{ form.type }} inputs[{{ NAME }}_INPUTS], uint8_t *picture)
{%- endif %}
{% endmacro %}

{# Defines `function(scale, value)`, the level of a value on one of `Scales`. #}
{% macro scales(function, known, form) %}
/* A value's level is the lowest of its scale, and one more for each cut that it exceeds. */
{{ memory.table(function ~ "_lowest", known.lowest, form) }}
{{ memory.numbers(function ~ "_cuts", known.cuts.ravel(), form) }}

static unsigned {{ function }}{{ form.suffix }}(size_t scale, {{ form.type }} value) {
    unsigned exceeded = 0;
    for (unsigned stride = {{ (known.cuts.shape[1] + 1) // 2 }}; stride; stride /= 2)
        if (value > {{ function }}_cuts{{ form.suffix }}(scale * {{ known.cuts.shape[1] }} + exceeded + stride - 1))
            exceeded += stride;
    return {{ function }}_lowest{{ form.suffix }}(scale) + exceeded;
}
{% endmacro %}
