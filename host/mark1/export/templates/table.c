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

int {{ name }}_category(int column, const char *cell) {
    static const struct { int column; const char *text; } known[] = {
{% for column, categories in raw.categories.items() %}
{% for category in categories %}
        { {{ column }}, {{ category|c_string }} },
{% endfor %}
{% endfor %}
        { -1, 0 },
    };
    int number = 0;
    for (int32_t at = 0; known[at].text; at++) {
        if (known[at].column != column) continue;
        if (!strcmp(known[at].text, cell)) break;
        number++;
    }
    return number;
}
{% endif %}
