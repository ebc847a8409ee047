enum { STEPS = {{ encoder.steps }}, CHANNELS = {{ encoder.exponents|length }}, TESTS = {{ encoder.tests|length }} };

static const int exponents[CHANNELS] = { {{ encoder.exponents|join(", ") }} };

/* One for each column of the retina: a filter, and the cut that its response must pass. */
static const struct test {
    int32_t channel, width, order, span, below;
    int64_t cut;
} tests[TESTS] = {
{% for test in encoder.tests %}
    { {{ test.filter|join(", ") }}, {{ test.below|int }}, {{ test.cut }} },
{% endfor %}
};

/* Sums of `width` values, then their differences `width` apart, `order` times. The ends of the
   series repeat. From one step to the next, the result changes by only order + 2 values. */
static void filter(const int64_t *series, int32_t width, int32_t order, int64_t *response) {
    static const int factors[3][4] = { {1, -1}, {1, -2, 1}, {1, -3, 3, -1} };
    int32_t padding = (order + 1) * width - 1;
    int64_t total = 0;
    for (int32_t newest = 0; newest < STEPS + padding; newest++) {
        for (int32_t term = 0; term <= order + 1 && term * width <= newest; term++) {
            int32_t step = newest - term * width - padding / 2;
            total += factors[order][term] * series[step < 0 ? 0 : step < STEPS ? step : STEPS - 1];
        }
        if (newest >= padding) response[newest - padding] = total;
    }
}

void {{ name }}_encode(const double inputs[{{ NAME }}_INPUTS], uint8_t *picture) {
    int64_t series[STEPS], response[STEPS];
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t column = 0; column < TESTS; column++) {
        const struct test *test = &tests[column];
        for (int32_t step = 0; step < STEPS; step++) {
            double scaled = ldexp(inputs[step * CHANNELS + test->channel], exponents[test->channel]);
            series[step] = (int64_t)fmin(fmax(floor(scaled), -INT32_MAX), INT32_MAX);
        }
        filter(series, test->width, test->order, response);
        if (test->span) {
            for (int32_t step = 0; step < STEPS; step++)
                series[step] = response[step] < 0 ? -response[step] : response[step];
            filter(series, test->span, 0, response);
        }
        for (int32_t row = 0; row < {{ NAME }}_RETINA_ROWS; row++) {
            int32_t step = (int32_t)((int64_t)row * STEPS / {{ NAME }}_RETINA_ROWS);
            int32_t end = (int32_t)((int64_t)(row + 1) * STEPS / {{ NAME }}_RETINA_ROWS);
            do {
                int passed = test->below ? response[step] < test->cut : response[step] > test->cut;
                set_s_unit(picture, row * TESTS + column, passed ? 1 : 0);
            } while (++step < end);
        }
    }
}
