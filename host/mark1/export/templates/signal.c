enum { STEPS = {{ encoder.steps }}, CHANNELS = {{ encoder.exponents|length }}, TESTS = {{ encoder.tests|length }} };

{{ memory.table("exponents", encoder.exponents) }}

/* One test for each column of the retina: a filter, and the cut that its response must pass. */
{% for field in ("channel", "width", "order", "span") %}
{{ memory.table(field ~ "s", encoder.tests|map(attribute="filter." ~ field)) }}
{% endfor %}
{{ memory.table("is_below", encoder.tests|map(attribute="below")) }}
{{ memory.table("cuts", encoder.tests|map(attribute="cut")) }}

/* Sums of `width` readings, then their differences `width` apart, `order` times. From one step to
   the next, the result changes by only order + 2 readings, with these factors. */
{{ memory.table("factors", [1, -1, 0, 0, 1, -2, 1, 0, 1, -3, 3, -1]) }}

struct filter {
    const int32_t *series;
    int32_t width, order, newest;
    int64_t total;
};

/* The ends of a series repeat. */
static int32_t nearest_step(int32_t step) {
    return step < 0 ? 0 : step < STEPS ? step : STEPS - 1;
}

/* Neither this nor `energy_at` can go back to an earlier step. */
static int64_t response_at(struct filter *filter, int32_t step) {
    int32_t padding = (filter->order + 1) * filter->width - 1;
    for (; filter->newest <= step + padding; filter->newest++) {
        int32_t at = filter->newest;
        for (int term = 0; term <= filter->order + 1 && at >= 0; term++, at -= filter->width)
            filter->total += (int64_t)factors(4 * filter->order + term) *
                filter->series[nearest_step(at - padding / 2)];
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

static void encode_column(const int32_t *series, int32_t column, uint8_t *picture) {
    struct filter filter = { series, widths(column), orders(column), 0, 0 };
    struct energy energy = { filter, filter, spans(column), 0, 0 };
    int64_t cut = cuts(column);
    for (int32_t row = 0; row < {{ NAME }}_RETINA_ROWS; row++) {
{% set wide = "int64_t" if encoder.rows * encoder.steps >= 2 ** 31 else "int32_t" %}
        int32_t step = (int32_t)(({{ wide }})row * STEPS / {{ NAME }}_RETINA_ROWS);
        int32_t end = (int32_t)(({{ wide }})(row + 1) * STEPS / {{ NAME }}_RETINA_ROWS);
        do {
            int64_t value = energy.span ? energy_at(&energy, step) : response_at(&filter, step);
            set_s_unit(picture, row * TESTS + column, is_below(column) ? value < cut : value > cut);
        } while (++step < end);
    }
}

/* `reading` gives floor(an input * 2**exponent), within +-INT32_MAX. */
static void encode(const void *inputs, int32_t (*reading)(const void *, int32_t, int),
    uint8_t *picture) {
    {{ memory.buffer("int32_t", "series", encoder.steps) }}
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t channel = 0; channel < CHANNELS; channel++) {
        for (int32_t step = 0; step < STEPS; step++)
            series[step] = reading(inputs, step * CHANNELS + channel, exponents(channel));
        for (int32_t column = 0; column < TESTS; column++)
            if (channels(column) == channel) encode_column(series, column, picture);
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
    return scaled >= INT32_MAX ? INT32_MAX : scaled > -INT32_MAX ? (int32_t)scaled : -INT32_MAX;
}

{{ signature(form) }} {
    encode(inputs, reading{{ form.suffix }}, picture);
}
{% endcall %}
