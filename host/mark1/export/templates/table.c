/* One for each S-unit: whether a cell is above a value, or is the category with that number. */
static const struct test {
    int32_t column;
    uint8_t is_category, if_missing, inverted;
    double value;
} tests[] = {
{% for test in encoder.tests %}
{% if test.column in raw.categories %}
    { {{ test.column }}, 1, 0, {{ test.inverted|int }}, {{ raw.categories[test.column].index(test.value) }} },
{% else %}
    { {{ test.column }}, 0, {{ test.if_missing|int }}, {{ test.inverted|int }}, {{ (infinity if test.value is none else test.value)|c_double }} },
{% endif %}
{% endfor %}
};

void {{ name }}_encode(const double inputs[{{ NAME }}_INPUTS], uint8_t *picture) {
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t at = 0; at < {{ encoder.tests|length }}; at++) {
        const struct test *test = &tests[at];
        double cell = inputs[test->column];
        int passed = test->is_category ? cell == test->value : cell > test->value;
        set_s_unit(picture, at, (isnan(cell) ? test->if_missing : passed) != test->inverted);
    }
}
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
