{% set framing = encoder.framing.value %}
enum { ROWS = {{ encoder.size[0] }}, COLUMNS = {{ encoder.size[1] }}, PLANES = {{ encoder.planes|length }} };

/* An S-value is the number of cuts below a mix of the colours, less that at an offset if any. */
static const struct plane {
    int mix[3], down, across, cut_count;
    int16_t cuts[{{ encoder.planes|map(attribute="cuts")|map("length")|max }}];
} planes[PLANES] = {
{% for plane in encoder.planes %}
    { { {{ plane.mix|join(", ") }} }, {{ plane.offset|join(", ") }}, {{ plane.cuts|length }}, { {{ plane.cuts|join(", ") }} } },
{% endfor %}
};

/* A view of pixels, which are worked out as they are asked for. */
struct image {
    int32_t rows, columns, channels;
    int32_t (*pixel)(const struct image *image, int32_t y, int32_t x, int32_t channel);
    const void *source;
};

static int32_t input_pixel(const struct image *image, int32_t y, int32_t x, int32_t channel) {
    const {{ input_type }} *pixels = (const {{ input_type }} *)image->source;
    {{ input_type }} value = pixels[(y * image->columns + x) * image->channels + channel];
{% if input_type == "uint8_t" and (encoder.black, encoder.white) == (0, 255) %}
    return value;
{% else %}
    const double black = {{ encoder.black|c_double }}, white = {{ encoder.white|c_double }};
    double grey = rint((value - black) / (white - black) * 255);
    return grey > 255 ? 255 : grey > 0 ? (int32_t)grey : 0;
{% endif %}
}

static int32_t stored_pixel(const struct image *image, int32_t y, int32_t x, int32_t channel) {
    return ((const uint8_t *)image->source)[(y * image->columns + x) * image->channels + channel];
}

/* Each pixel of the frame is the mean, rounded half up, of a box of at least one of the image's. */
static struct image resampled(const struct image *image, uint8_t *frame) {
    struct image result = { ROWS, COLUMNS, image->channels, stored_pixel, frame };
    for (int32_t row = 0; row < ROWS; row++)
        for (int32_t column = 0; column < COLUMNS; column++)
            for (int32_t channel = 0; channel < image->channels; channel++) {
                uint32_t sum = 0, area = 0;
                int32_t y = row * image->rows / ROWS;
                do {
                    int32_t x = column * image->columns / COLUMNS;
                    do {
                        sum += (uint32_t)image->pixel(image, y, x, channel);
                        area++;
                    } while (++x < (column + 1) * image->columns / COLUMNS);
                } while (++y < (row + 1) * image->rows / ROWS);
                *frame++ = (uint8_t)((sum + area / 2) / area);
            }
    return result;
}
{% if framing != "plain" %}

/* The channel with the widest range, as a light figure on a dark ground. */
struct ink {
    const struct image *image;
    int32_t channel, low, high, is_light;
};

static int32_t ink_pixel(const struct image *image, int32_t y, int32_t x, int32_t channel) {
    const struct ink *ink = (const struct ink *)image->source;
    int32_t pixel = ink->image->pixel(ink->image, y, x, ink->channel);
    (void)channel;
{% if framing == "polarity" %}
    return ink->is_light ? 255 - pixel : pixel;
{% else %}
    if (ink->high == ink->low) return 0;
    return (ink->is_light ? ink->high - pixel : pixel - ink->low) * 255 / (ink->high - ink->low);
{% endif %}
}

static struct image inked(const struct image *image, struct ink *ink) {
    struct image result = { image->rows, image->columns, 1, ink_pixel, ink };
    struct ink none = { image, 0, 1, 0, 0 };
    *ink = none;
    for (int32_t channel = 0; channel < image->channels; channel++) {
        int32_t low = 255, high = 0, border = 0, border_pixels = 0;
        for (int32_t y = 0; y < image->rows; y++)
            for (int32_t x = 0; x < image->columns; x++) {
                int32_t pixel = image->pixel(image, y, x, channel);
                if (pixel < low) low = pixel;
                if (pixel > high) high = pixel;
                if (y == 0 || x == 0 || y == image->rows - 1 || x == image->columns - 1) {
                    border += pixel;
                    border_pixels++;
                }
            }
        if (high - low > ink->high - ink->low) {
            struct ink wider = { image, channel, low, high, 2 * border > (low + high) * border_pixels };
            *ink = wider;
        }
    }
    return result;
}
{% endif %}
{% if framing == "crop" %}

/* The bounds of the pixels above 127, centred on a black square with a border. */
struct crop {
    const struct image *image;
    int32_t top, left, height, width;
};

static int32_t crop_pixel(const struct image *image, int32_t y, int32_t x, int32_t channel) {
    const struct crop *crop = (const struct crop *)image->source;
    y -= (image->rows - crop->height) / 2;
    x -= (image->columns - crop->width) / 2;
    if (y < 0 || x < 0 || y >= crop->height || x >= crop->width) return 0;
    return crop->image->pixel(crop->image, crop->top + y, crop->left + x, channel);
}

static struct image cropped(const struct image *image, struct crop *crop) {
    int32_t top = image->rows, left = image->columns, bottom = -1, right = -1;
    for (int32_t y = 0; y < image->rows; y++)
        for (int32_t x = 0; x < image->columns; x++)
            if (image->pixel(image, y, x, 0) > 127) {
                if (y < top) top = y;
                if (x < left) left = x;
                if (x > right) right = x;
                bottom = y;
            }
    if (bottom < 0) return *image;
    struct crop found = { image, top, left, bottom - top + 1, right - left + 1 };
    int32_t side = found.height > found.width ? found.height : found.width;
    side += 2 * ((side + {{ crop_border - 1 }}) / {{ crop_border }});
    struct image result = { side, side, 1, crop_pixel, crop };
    *crop = found;
    return result;
}
{% endif %}

/* At the nearest pixel inside the frame; a grey pixel stands for all three colours. */
static int32_t mixed(const struct image *frame, const int *mix, int32_t y, int32_t x) {
    int32_t sum = 0;
    y = y < 0 ? 0 : y < ROWS ? y : ROWS - 1;
    x = x < 0 ? 0 : x < COLUMNS ? x : COLUMNS - 1;
    for (int32_t colour = 0; colour < 3; colour++)
        sum += mix[colour] * frame->pixel(frame, y, x, colour % frame->channels);
    return (sum - (sum < 0 ? 3 : 0)) / 4;
}

void {{ name }}_encode(const {{ input_type }} *pixels, int rows, int columns, int channels,
    uint8_t *picture) {
    uint8_t bytes[ROWS * COLUMNS * {{ 1 if framing == "crop" else 3 }}];
    struct image input = { rows, columns, channels, input_pixel, pixels };
{% if framing == "plain" %}
    struct image frame = resampled(&input, bytes);
{% elif framing == "crop" %}
    struct ink input_ink, ink;
    struct crop crop;
    struct image figure = inked(&input, &input_ink), square = cropped(&figure, &crop);
    struct image sized = resampled(&square, bytes), frame = inked(&sized, &ink);
{% else %}
    struct ink ink;
    struct image sized = resampled(&input, bytes), frame = inked(&sized, &ink);
{% endif %}
    int32_t s_unit = 0;
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t y = 0; y < ROWS; y++)
        for (const struct plane *plane = planes; plane < planes + PLANES; plane++)
            for (int32_t x = 0; x < COLUMNS; x++) {
                int32_t value = mixed(&frame, plane->mix, y, x);
                int level = 0;
                if (plane->down || plane->across)
                    value -= mixed(&frame, plane->mix, y + plane->down, x + plane->across);
                while (level < plane->cut_count && value > plane->cuts[level]) level++;
                set_s_unit(picture, s_unit++, (unsigned)level);
            }
}
