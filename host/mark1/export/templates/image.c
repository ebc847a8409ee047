{% set framing, frame_type = encoder.framing.value, "struct image" %}
enum { ROWS = {{ encoder.size[0] }}, COLUMNS = {{ encoder.size[1] }} };

/* A view of pixels, which are worked out as they are asked for. */
struct image {
    int32_t rows, columns, channels;
    int32_t (*pixel)(const struct image *image, int32_t y, int32_t x, int32_t channel);
    const void *source;
};

/* The mean, rounded half up, of a box of at least one of the image's pixels. */
static int32_t mean_pixel(const struct image *frame, int32_t row, int32_t column, int32_t channel) {
    const struct image *image = (const struct image *)frame->source;
    int32_t y = row * image->rows / ROWS, bottom = (row + 1) * image->rows / ROWS;
    int32_t left = column * image->columns / COLUMNS;
    int32_t right = (column + 1) * image->columns / COLUMNS;
    uint32_t sum = 0, area = 0;
    do {
        int32_t x = left;
        do {
            sum += (uint32_t)image->pixel(image, y, x, channel);
            area++;
        } while (++x < right);
    } while (++y < bottom);
    return (int32_t)((sum + area / 2) / area);
}

static struct image resampled(const struct image *image) {
    struct image frame = { ROWS, COLUMNS, image->channels, mean_pixel, image };
    return image->rows == ROWS && image->columns == COLUMNS ? *image : frame;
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

/* Each plane compares its own mix of the colours. A grey pixel stands for all three. */
{{ memory.table("mixes", encoder.planes|map(attribute="mix")|sum(start=())) }}

static int32_t value_at(const struct image *frame, int plane, int32_t y, int32_t x) {
    int32_t sum = 0, pixel = 0;
    for (int colour = 0; colour < 3; colour++) {
        if (colour < frame->channels) pixel = frame->pixel(frame, y, x, colour);
        sum += mixes(3 * plane + colour) * pixel;
    }
    return (sum - (sum < 0 ? 3 : 0)) / 4;
}

{% include "planes.c" %}
{% set is_stored = encoder.planes|length > 1 %}
{% set stored_channels = raw.shape[2] if framing == "plain" else 1 %}
{% if is_stored %}

static int32_t stored_pixel(const struct image *image, int32_t y, int32_t x, int32_t channel) {
    return ((const uint8_t *)image->source)[(y * COLUMNS + x) * image->channels + channel];
}

/* Every plane reads the whole frame, so it is worked out once. */
static struct image stored(const struct image *frame, uint8_t *bytes) {
{% if stored_channels == 1 %}
    struct image copy = { ROWS, COLUMNS, 1, stored_pixel, bytes };
{% else %}
    struct image copy = { ROWS, COLUMNS, frame->channels, stored_pixel, bytes };
{% endif %}
    for (int32_t y = 0; y < ROWS; y++)
        for (int32_t x = 0; x < COLUMNS; x++)
{% if framing == "plain" and stored_channels == 1 %}
            *bytes++ = (uint8_t)value_at(frame, 0, y, x); /* Every plane's mix is this grey. */
{% else %}
            for (int32_t channel = 0; channel < copy.channels; channel++)
                *bytes++ = (uint8_t)frame->pixel(frame, y, x, channel);
{% endif %}
    return copy;
}
{% endif %}

static void encode(const struct image *input, uint8_t *picture) {
{% if framing == "plain" %}
    struct image frame = resampled(input);
{% elif framing == "crop" %}
    struct ink input_ink, ink;
    struct crop crop;
    struct image figure = inked(input, &input_ink), square = cropped(&figure, &crop);
    struct image sized = resampled(&square), frame = inked(&sized, &ink);
{% else %}
    struct ink ink;
    struct image sized = resampled(input), frame = inked(&sized, &ink);
{% endif %}
{% if is_stored %}
    {{ memory.buffer("uint8_t", "bytes", encoder.size[0] * encoder.size[1] * stored_channels) }}
    frame = stored(&frame, bytes);
{% endif %}
    lay_planes(&frame, picture);
}
{% call(form) each_form() %}
{% set is_bytes = form.type == "uint8_t" and (encoder.black, encoder.white) == (0, 255) %}

{% if not is_bytes %}
{{ scales("grey", form.grey_scales(), form) }}
{% endif %}
static int32_t input_pixel{{ form.suffix }}(const struct image *image, int32_t y, int32_t x, int32_t channel) {
    const {{ form.type }} *pixels = (const {{ form.type }} *)image->source;
    {{ form.type }} value = pixels[(y * image->columns + x) * image->channels + channel];
    return {{ "value" if is_bytes else "(int32_t)grey" ~ form.suffix ~ "(0, value)" }};
}

{{ signature(form) }} {
    struct image input = { rows, columns, channels, input_pixel{{ form.suffix }}, pixels };
    encode(&input, picture);
}
{% endcall %}
