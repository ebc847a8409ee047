{% set frame_type = "struct " ~ name ~ "_listener" %}
enum { ROWS = {{ encoder.rows }}, COLUMNS = {{ encoder.bands|length }}, PEAK_ROW = {{ encoder.peak_row }} };
enum { ROW_READINGS = {{ hearing.ROW_READINGS }}, HOP = {{ hearing.HOP }}, HISTORY = {{ hearing.MAX_KERNEL_TAPS }} };
enum { FLOOR_BITS = {{ hearing.FLOOR_BITS }}, FRACTION_BITS = {{ hearing.FRACTION_BITS }} };
enum { DEPTH = {{ hearing.DEPTH }}, QUIET = {{ hearing.QUIET }}, FAINTEST = {{ hearing.FAINTEST }} };

/* Each band has two kernels of its number of taps, which run from the newest reading back. */
{{ memory.table("taps", encoder.bands|map(attribute="kernels.0")|map("length")) }}
{{ memory.table("gains", encoder.bands|map(attribute="gain")) }}
{{ memory.table("kernels", encoder.bands|map(attribute="kernels")|sum(start=())|sum(start=())) }}

static void filter({{ frame_type }} *listener) {
    size_t at = 0;
    for (int kernel = 0; kernel < 2 * COLUMNS; kernel++) {
        int32_t response = 0;
        for (unsigned age = 0, end = taps(kernel / 2); age < end; age++)
            response += (int32_t)kernels(at++) * listener->readings[(listener->count - age - 1) % HISTORY];
        listener->magnitudes[kernel / 2] += (uint32_t)(response < 0 ? -response : response);
    }
}

/* The logarithm: the place of the leading one, and then the bits after it. */
static unsigned level_of(uint32_t magnitude) {
    unsigned octave = 0;
    if (magnitude >> FLOOR_BITS == 0) return 0;
    for (; magnitude >> FLOOR_BITS > 1; magnitude >>= 1) octave++;
    return ((octave - 1) << FRACTION_BITS) + (unsigned)(magnitude >> (FLOOR_BITS - FRACTION_BITS));
}

static const uint8_t *row_at(const {{ frame_type }} *listener, int y) {
    return listener->levels[(listener->oldest + y) % ROWS];
}

/* A row's highest level, or that of either neighbour if lower, so that a click has none. */
static int loudness(const {{ frame_type }} *listener, int y) {
    int lowest = 255;
    for (int row = y - 1; row <= y + 1; row++) {
        const uint8_t *levels = row_at(listener, row);
        int highest = 0;
        for (int band = 0; band < COLUMNS; band++)
            if (levels[band] > highest) highest = levels[band];
        if (highest < lowest) lowest = highest;
    }
    return lowest;
}

/* The peak's row is the frame's loudest, and has quiet before and after it. */
static int holds_word(const {{ frame_type }} *listener) {
    int quiet_before = 0, quiet_after = 0;
    for (int y = 1; y < ROWS - 1; y++) {
        int above = loudness(listener, y) - listener->peak;
        if (above > 0 || (above == 0 && y < PEAK_ROW)) return 0;
        if (above <= -QUIET) *(y < PEAK_ROW ? &quiet_before : &quiet_after) = 1;
    }
    return quiet_before && quiet_after && listener->peak >= FAINTEST;
}

static int32_t value_at(const {{ frame_type }} *listener, int plane, int32_t y, int32_t x) {
    int grey = row_at(listener, (int)y)[x] - listener->peak + DEPTH;
    (void)plane;
    return grey < 0 ? 0 : grey;
}

{% include "planes.c" %}

int {{ name }}_listen({{ frame_type }} *listener, int16_t reading, uint8_t *picture) {
    listener->readings[listener->count % HISTORY] = reading;
    listener->count = (listener->count + 1) % ROW_READINGS;
    if (listener->count % HOP == 0) filter(listener);
    if (listener->count) return 0;

    for (int band = 0; band < COLUMNS; band++) {
        listener->levels[listener->oldest][band] = (uint8_t)(level_of(listener->magnitudes[band]) + gains(band));
        listener->magnitudes[band] = 0;
    }
    listener->oldest = (listener->oldest + 1) % ROWS;
    listener->peak = (uint8_t)loudness(listener, PEAK_ROW);
    if (!holds_word(listener)) return 0;
    lay_planes(listener, picture);
    return 1;
}
