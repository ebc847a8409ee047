{# Follows the definitions of ROWS, COLUMNS, `frame_type` and `value_at(frame, plane, y, x)`. #}
enum { PLANES = {{ encoder.planes|length }} };

/* A plane's S-value is the number of its cuts below a place's value, less the value at an offset
   if it has one. The planes' cuts follow one another. */
{{ memory.table("offsets", encoder.planes|map(attribute="offset")|sum(start=())) }}
{{ memory.table("cut_counts", encoder.planes|map(attribute="cuts")|map("length")) }}
{{ memory.table("cuts", encoder.planes|map(attribute="cuts")|sum(start=())) }}

static int32_t inside(int32_t place, int32_t size) {
    return place < 0 ? 0 : place < size ? place : size - 1;
}

static void lay_planes(const {{ frame_type }} *frame, uint8_t *picture) {
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t plane = 0, first_cut = 0; plane < PLANES; first_cut += cut_counts(plane++)) {
        int down = offsets(2 * plane), across = offsets(2 * plane + 1);
        for (int32_t y = 0; y < ROWS; y++)
            for (int32_t x = 0; x < COLUMNS; x++) {
                int32_t value = value_at(frame, plane, y, x);
                int level = 0;
                if (down || across)
                    value -= value_at(frame, plane, inside(y + down, ROWS), inside(x + across, COLUMNS));
                while (level < cut_counts(plane) && value > cuts(first_cut + level)) level++;
{% if kind == "sound" or encoder.side_by_side %}
                set_s_unit(picture, (y * COLUMNS + x) * PLANES + plane, (unsigned)level);
{% else %}
                set_s_unit(picture, (y * PLANES + plane) * COLUMNS + x, (unsigned)level);
{% endif %}
            }
    }
}
