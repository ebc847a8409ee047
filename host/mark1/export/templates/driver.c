{% set target = "target" if design.regression else "label" %}
/* {{ mark }}: a driver for {{ name }}. C99 or C++11, with no heap. */
#include "{{ name }}_driver.h"

typedef {{ name }}_device device_t;
typedef {{ name }}_status status_t;
typedef {{ name }}_weight weight_t;

/* The bus. */

#define GET(name) device->read(device->context, {{ NAME }}_REG_##name)
#define SET(name, word) device->write(device->context, {{ NAME }}_REG_##name, word)

static status_t read_on_bus(device_t *device, uint32_t offset, uint32_t *word) {
    *word = device->read(device->context, offset);
    return {{ NAME }}_OK;
}

static status_t write_on_bus(device_t *device, uint32_t offset, uint32_t word) {
{% if core.frozen %}
    /* The core would answer with a bus error, which stops most processors. */
    if (offset != {{ NAME }}_REG_CONTROL && offset != {{ NAME }}_REG_SEND_WEIGHTS)
        return {{ NAME }}_FROZEN;
{% endif %}
    device->write(device->context, offset, word);
    return {{ NAME }}_OK;
}

/* A reset turns the core back to its streams. */
static status_t has(device_t *device, uint32_t bit, status_t otherwise) {
    uint32_t status = GET(STATUS);
    if (!(status & {{ NAME }}_STATUS_REGISTERS)) return {{ NAME }}_WAS_RESET;
    return status & bit ? {{ NAME }}_OK : otherwise;
}

static status_t send_on_bus(device_t *device, const uint8_t *header, const uint8_t *inputs) {
{% if core.frozen %}
    if (header[0] & {{ NAME }}_LEARN) return {{ NAME }}_FROZEN;
{% endif %}
    status_t status = has(device, {{ NAME }}_STATUS_ROOM, {{ NAME }}_NO_ROOM);
    if (status) return status;
{% set words = (core.packet_bytes + 3) // 4 %}
{% macro word(number) %}
{% for at in range(4 * number, [4 * number + 4, core.packet_bytes]|min) %}
{{ " | " if at % 4 }}(uint32_t){{ "header[%d]" % at if at < header_bytes else "inputs[%d]" % (at - header_bytes) }}{{ " << %d" % (at % 4 * 8) if at % 4 }}
{%- endfor %}
{% endmacro %}
{% set leading = [(header_bytes + 3) // 4, words - 1]|min %}
{% for number in range(leading) %}
    SET(SAMPLE, {{ word(number) }});
{% endfor %}
{% if leading < words - 1 %}
    for (const uint8_t *at = inputs + {{ 4 * leading - header_bytes }}; at < inputs + {{ 4 * (words - 1) - header_bytes }}; at += 4)
        SET(SAMPLE, at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24);
{% endif %}
    SET(SAMPLE_END, {{ word(words - 1) }});
    return {{ NAME }}_OK;
}

static status_t receive_on_bus(device_t *device, uint8_t *answer) {
    status_t status = has(device, {{ NAME }}_STATUS_ANSWER, {{ NAME }}_NOT_YET);
    if (status) return status;
    uint32_t words[{{ answer_words|length }}];
{% for entry in answer_words|reverse %}
    words[{{ loop.revindex0 }}] = GET({{ entry.name }});
{% endfor %}
    for (int at = 0; at <= {{ NAME }}_LEAD_BYTES; at++)
        answer[at] = (uint8_t)(words[at / 4] >> at % 4 * 8);
    return {{ NAME }}_OK;
}

static status_t move_on_bus(device_t *device, uint32_t offset, uint32_t *count, weight_t *saved,
    const weight_t *loaded) {
    /* The weights after a reset are not those that the caller means. */
    status_t status = has(device, {{ NAME }}_STATUS_REGISTERS, {{ NAME }}_OK);
    for (uint32_t at = 0; !status && at < *count; at++, offset += 4)
        if (saved)
            saved[at] = (weight_t)device->read(device->context, offset);
        else
            status = write_on_bus(device, offset, (uint32_t)loaded[at]);
    return status;
}

static void discard_leftovers(device_t *device) {
    if (GET(STATUS) & {{ NAME }}_STATUS_BEGUN) {
        /* Made too long, the packet is dropped, and so cannot be learned from. */
        for (uint32_t word = 0; word < {{ words }}; word++) SET(SAMPLE, 0);
        SET(SAMPLE_END, 0);
    }
{% if core.encoder %}
    /* STATUS does not show a sample that is in the encoder, so wait for as long as that can take. */
{% endif %}
    for (uint32_t quiet = 0; quiet < {{ core.encoder.cycles // 4 + 1 if core.encoder else 1 }}; quiet++)
        for (; GET(STATUS) & ({{ NAME }}_STATUS_PENDING | {{ NAME }}_STATUS_ANSWER); quiet = 0)
            (void)GET(ANSWER);
}

status_t {{ name }}_open(device_t *device, {{ name }}_read_word *read,
    {{ name }}_write_word *write, void *context) {
    static const struct {{ name }}_transport bus = {
        read_on_bus, write_on_bus, send_on_bus, receive_on_bus, move_on_bus
    };
    device_t opened = { &bus, context, read, write, 0, 0 };
    *device = opened;
    status_t status = {{ name }}_check_design(device);
    if (status) return status;
    SET(CONTROL, {{ NAME }}_CONTROL_REGISTERS);
    discard_leftovers(device);
    return {{ NAME }}_OK;
}

/* Any transport. */

status_t {{ name }}_check_design(device_t *device) {
    uint32_t low, high;
    status_t status = {{ name }}_read(device, {{ NAME }}_REG_FINGERPRINT_LOW, &low);
    if (!status) status = {{ name }}_read(device, {{ NAME }}_REG_FINGERPRINT_HIGH, &high);
    if (status) return status;
    int matches = ((uint64_t)high << 32 | low) == {{ NAME }}_FINGERPRINT;
    return matches ? {{ NAME }}_OK : {{ NAME }}_WRONG_DESIGN;
}

static int is_register(uint32_t offset) {
    return offset % 4 == 0 && offset <= {{ NAME }}_REG_BIAS({{ NAME }}_R_UNITS - 1);
}

status_t {{ name }}_read(device_t *device, uint32_t offset, uint32_t *word) {
    if (!is_register(offset)) return {{ NAME }}_OUT_OF_RANGE;
    return device->transport->read(device, offset, word);
}

/* A setting keeps only its low bits, so too large a step could become 0. */
static int fits(uint32_t offset, uint32_t word) {
    if (offset == {{ NAME }}_REG_STEP) return word >= 1 && word <= {{ NAME }}_MAX_STEP;
    if (offset != {{ NAME }}_REG_MARGIN && offset != {{ NAME }}_REG_REJECT) return 1;
    return word <= {{ NAME }}_MAX_MARGIN;
}

status_t {{ name }}_write(device_t *device, uint32_t offset, uint32_t word) {
    if (!is_register(offset) || !fits(offset, word)) return {{ NAME }}_OUT_OF_RANGE;
    return device->transport->write(device, offset, word);
}

status_t {{ name }}_send(device_t *device, const void *inputs, int32_t {{ target }}, int learn) {
    uint8_t header[{{ NAME }}_HEADER_BYTES];
{% if design.regression %}
    header[0] = learn ? {{ NAME }}_LEARN : 0;
    for (int at = 0; at < 4; at++) header[1 + at] = (uint8_t)((uint32_t)target >> 8 * at);
{% else %}
    if ((uint32_t)label >= {{ NAME }}_CLASSES && (learn || (uint32_t)label != {{ NAME }}_NO_CLASS))
        return {{ NAME }}_OUT_OF_RANGE;
    header[0] = (uint8_t)((uint32_t)label | (learn ? {{ NAME }}_LEARN : 0));
{% endif %}
    status_t status = device->transport->send(device, header, (const uint8_t *)inputs);
    if (!status) device->sent = (uint8_t)(device->sent + 1);
    return status;
}

status_t {{ name }}_receive(device_t *device, {{ name }}_answer *answer) {
    uint8_t bytes[1 + {{ NAME }}_LEAD_BYTES];
    status_t status = device->transport->receive(device, bytes);
    if (status) return status;
    device->received = (uint8_t)(device->received + 1);
    if (answer) {
        answer->class_number = {{ name }}_answer_class(bytes);
        answer->corrected = {{ name }}_answer_corrected(bytes);
        answer->lead = {{ name }}_answer_lead(bytes);
    }
    return {{ NAME }}_OK;
}

static status_t ask(device_t *device, const void *inputs, int32_t {{ target }}, int learn,
    {{ name }}_answer *answer) {
{% if streams %}
    status_t status = {{ name }}_send(device, inputs, {{ target }}, learn);
    return status ? status : {{ name }}_receive(device, answer);
{% else %}
    if (device->sent != device->received) return {{ NAME }}_UNANSWERED;
    status_t status = {{ name }}_send(device, inputs, {{ target }}, learn);
    if (status) return status;
    do status = {{ name }}_receive(device, answer);
    while (status == {{ NAME }}_NOT_YET);
    return status;
{% endif %}
}

status_t {{ name }}_classify(device_t *device, const void *inputs, {{ name }}_answer *answer) {
    return ask(device, inputs, {{ 0 if design.regression else NAME ~ "_NO_CLASS" }}, 0, answer);
}

status_t {{ name }}_learn(device_t *device, const void *inputs, int32_t {{ target }},
    {{ name }}_answer *answer) {
    return ask(device, inputs, {{ target }}, 1, answer);
}

static status_t move_weights(device_t *device, uint32_t first, uint32_t count, weight_t *saved,
    const weight_t *loaded) {
    const uint32_t row = {{ NAME }}_A_UNITS + 1ul;
    if (first > {{ NAME }}_WEIGHTS || count > {{ NAME }}_WEIGHTS - first)
        return {{ NAME }}_OUT_OF_RANGE;
{% if not streams %}
    if (device->sent != device->received) return {{ NAME }}_UNANSWERED;
{% endif %}
    status_t status = {{ NAME }}_OK;
    for (uint32_t done = 0, moved; !status && done < count; done += moved) {
        uint32_t r_unit = (first + done) / row, a_unit = (first + done) % row;
        moved = count - done < row - a_unit ? count - done : row - a_unit;
        status = device->transport->move(device, (uint32_t){{ NAME }}_REG_WEIGHT(r_unit, a_unit),
            &moved, saved ? saved + done : NULL, saved ? NULL : loaded + done);
    }
    return status;
}

status_t {{ name }}_save_weights(device_t *device, uint32_t first, uint32_t count,
    weight_t *weights) {
    return move_weights(device, first, count, weights, NULL);
}

status_t {{ name }}_load_weights(device_t *device, uint32_t first, uint32_t count,
    const weight_t *weights) {
{% if design.weight_bits < weight_bits %}
    /* The core would keep only the low bits. */
    for (uint32_t at = 0; at < count && at < {{ NAME }}_WEIGHTS; at++)
        if (weights[at] < {{ -(2 ** (design.weight_bits - 1)) }} || weights[at] > {{ 2 ** (design.weight_bits - 1) - 1 }}) return {{ NAME }}_OUT_OF_RANGE;
{% endif %}
    return move_weights(device, first, count, NULL, weights);
}
