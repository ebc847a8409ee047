/* One test for each S-unit: whether a cell is above a value, or is the category with that number.
   Each form has its own values, rounded down to its type. */
enum { IS_CATEGORY = 1, IF_MISSING = 2, INVERTED = 4 };
{{ memory.table("tested_column", encoder.tests|map(attribute="column")) }}
{% call(form) each_form() %}
{% set values, flags = form.column_tests() %}

{{ memory.table("test_flags", flags, form) }}
{{ memory.numbers("test_value", values, form) }}

{{ signature(form) }} {
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t at = 0; at < {{ encoder.tests|length }}; at++) {
        {{ form.type }} cell = inputs[tested_column(at)], value = test_value{{ form.suffix }}(at);
        unsigned flags = test_flags{{ form.suffix }}(at);
        int passed = flags & IS_CATEGORY ? cell == value : cell > value;
{% if form.is_float %}
        if (isnan(cell)) passed = (flags & IF_MISSING) != 0;
{% endif %}
        set_s_unit(picture, at, passed != ((flags & INVERTED) != 0));
    }
}
{% endcall %}
{% if raw.categories %}

static int lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static int differ_only_in_case(const char *one, const char *other) {
    while (*one && lower_case(*one) == lower_case(*other)) one++, other++;
    return !*one && !*other;
}

int {{ name }}_category(int column, const char *cell) {
    /* A column's last entry has no text, and stands for any other. */
    static const struct { int column, number; const char *text; } known[] = {
{% for column, categories in raw.categories.items() %}
{% for text, number in raw.spellings(column).items() %}
        { {{ column }}, {{ number }}, {{ text|c_string }} },
{% endfor %}
        { {{ column }}, {{ categories|length }}, 0 },
{% endfor %}
    };
    int nearest = -1;
    for (size_t at = 0; at < sizeof known / sizeof *known; at++) {
        const char *text = known[at].text;
        if (known[at].column != column) continue;
        if (text && !strcmp(text, cell)) return known[at].number;
        if (nearest < 0 && (!text || differ_only_in_case(text, cell))) nearest = known[at].number;
    }
    return nearest < 0 ? 0 : nearest;
}
{% endif %}
