enum { STEPS = {{ encoder.steps }}, CHANNELS = {{ encoder.exponents|length }}, TESTS = {{ encoder.tests|length }} };
enum { ROWS = {{ encoder.rows }}, COLUMNS = {{ encoder.retina[1] }} };

{{ memory.table("exponents", encoder.exponents) }}

/* A test for each column of each band: a filter, and the cut that its response must pass. */
{% for field in ("channel", "width", "spacing", "span") %}
{{ memory.table(field ~ "s", encoder.tests|map(attribute="filter." ~ field)) }}
{% endfor %}
{{ memory.table("is_below", encoder.tests|map(attribute="below")) }}
{{ memory.table("cuts", encoder.tests|map(attribute="cut")) }}

/* Each filter's taps, of 1, 2, -1 or -2, as one bit each in two numbers. */
{{ memory.table("tap_counts", encoder.tests|map(attribute="filter.taps")|map("length")) }}
{{ memory.table("negatives", encoder.tests|map(attribute="filter.negatives")) }}
{{ memory.table("doubles", encoder.tests|map(attribute="filter.doubles")) }}

/* Sums of `width` readings, weighed `spacing` apart by the taps. */
struct filter {
    const int32_t *series;
    int32_t test, newest;
    int64_t total;
};

/* The ends of a series repeat. */
static int32_t nearest_step(int32_t step) {
    return step < 0 ? 0 : step < STEPS ? step : STEPS - 1;
}

/* One reading for each tap, from that step on. */
static int64_t weighed(const struct filter *filter, int32_t step) {
    int32_t spacing = spacings(filter->test);
    unsigned negative = (unsigned)negatives(filter->test), twice = (unsigned)doubles(filter->test);
    int64_t total = 0;
    for (int left = tap_counts(filter->test); left; left--, step += spacing) {
        int64_t term = filter->series[nearest_step(step)];
        if (twice & 1u) term += term;
        total += negative & 1u ? -term : term;
        negative >>= 1;
        twice >>= 1;
    }
    return total;
}

/* From one step to the next, a reading enters each sum and another leaves it. So neither this nor
   `energy_at` can go back to an earlier step. */
static int64_t response_at(struct filter *filter, int32_t step) {
    int32_t width = widths(filter->test), spacing = spacings(filter->test);
    int32_t lead = ((tap_counts(filter->test) - 1) * spacing + width - 1) / 2;
    if (width == 1) return weighed(filter, step - lead);
    for (; filter->newest < step + width; filter->newest++) {
        filter->total += weighed(filter, filter->newest - lead);
        if (filter->newest >= width) filter->total -= weighed(filter, filter->newest - width - lead);
    }
    return filter->total;
}

/* The sum of `span` magnitudes of a response. Filtering twice saves storing them. */
struct energy {
    struct filter entering, leaving;
    int32_t span, newest;
    int64_t total;
};

static int64_t magnitude_at(struct filter *filter, int32_t step) {
    int64_t response = response_at(filter, nearest_step(step));
    return response < 0 ? -response : response;
}

static int64_t energy_at(struct energy *energy, int32_t step) {
    for (; energy->newest < step + energy->span; energy->newest++) {
        int32_t at = energy->newest - (energy->span - 1) / 2;
        energy->total += magnitude_at(&energy->entering, at);
        if (energy->newest >= energy->span)
            energy->total -= magnitude_at(&energy->leaving, at - energy->span);
    }
    return energy->total;
}

static void encode_column(const int32_t *series, int32_t test, uint8_t *picture) {
    struct filter filter = { series, test, 0, 0 };
    struct energy energy = { filter, filter, spans(test), 0, 0 };
    int64_t cut = cuts(test);
    int32_t top = test / COLUMNS * ROWS * COLUMNS + test % COLUMNS;
    for (int32_t row = 0; row < ROWS; row++) {
{% set wide = "int64_t" if encoder.rows * encoder.steps >= 2 ** 31 else "int32_t" %}
        int32_t step = (int32_t)(({{ wide }})row * STEPS / ROWS);
        int32_t end = (int32_t)(({{ wide }})(row + 1) * STEPS / ROWS);
        do {
            int64_t value = energy.span ? energy_at(&energy, step) : response_at(&filter, step);
            set_s_unit(picture, top + row * COLUMNS, is_below(test) ? value < cut : value > cut);
        } while (++step < end);
    }
}

/* `reading` gives floor(an input * 2**exponent), within +-{{ encoder.limit }}. */
static void encode(const void *inputs, int32_t (*reading)(const void *, int32_t, int),
    uint8_t *picture) {
    {{ memory.buffer("int32_t", "series", encoder.steps) }}
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t channel = 0; channel < CHANNELS; channel++) {
        for (int32_t step = 0; step < STEPS; step++)
            series[step] = reading(inputs, step * CHANNELS + channel, exponents(channel));
        for (int32_t test = 0; test < TESTS; test++)
            if (channels(test) == channel) encode_column(series, test, picture);
    }
}
{% call(form) each_form() %}

static int32_t reading{{ form.suffix }}(const void *inputs, int32_t at, int exponent) {
{% if form.is_float %}
    double input = ((const {{ form.type }} *)inputs)[at], scaled = floor(ldexp(input, exponent));
{% if not form.is_double %}
    if (input < 0 && scaled == 0) return -1; /* It was too small for a double of 32 bits. */
{% endif %}
{% else %}
    int64_t input = ((const {{ form.type }} *)inputs)[at];
    int shift = exponent < -31 || exponent > 31 ? 31 : exponent < 0 ? -exponent : exponent;
    int64_t scaled = exponent >= 0 ? input * ((int64_t)1 << shift)
        : input < 0 ? ~(~input >> shift) : input >> shift;
{% endif %}
    const int32_t limit = {{ encoder.limit }};
    return scaled >= limit ? limit : scaled > -limit ? (int32_t)scaled : -limit;
}

{{ signature(form) }} {
    encode(inputs, reading{{ form.suffix }}, picture);
}
{% endcall %}
