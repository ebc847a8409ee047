{% set target = "target" if design.regression else "label" %}
/* {{ mark }}: a driver for {{ name }}. C99 or C++11, with no heap. */
#ifndef {{ NAME }}_DRIVER_H
#define {{ NAME }}_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#include "{{ name }}.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    {{ NAME }}_OK = 0,
    {{ NAME }}_NO_ROOM,      /* Nothing was sent. Take any answer that waits, and send again. */
    {{ NAME }}_NOT_YET,      /* No answer waits. */
    {{ NAME }}_UNANSWERED,   /* First take the answers to the samples that were sent. */
    {{ NAME }}_OUT_OF_RANGE, /* No such class, weight or register, or a weight is too large. */
    {{ NAME }}_FROZEN,       /* The core was exported with --frozen, and cannot be changed. */
    {{ NAME }}_WRONG_DESIGN, /* Another design or protocol is there, or no core at all. */
    {{ NAME }}_WAS_RESET,    /* It was reset, or taken over. Open it again, and load its weights. */
    {{ NAME }}_SILENT        /* The serial line brought no reply. Check it, and open it again. */
} {{ name }}_status;

typedef struct {
    unsigned class_number; /* {{ NAME }}_NO_CLASS for "no answer" */
    int corrected;         /* The sample changed the weights, after it was answered. */
    int64_t lead;          /* The highest score minus the next; of one R-unit, less its threshold. */
} {{ name }}_answer;

/* The weights lie R-unit by R-unit, each with its bias last. */
typedef int{{ weight_bits }}_t {{ name }}_weight;
#define {{ NAME }}_WEIGHTS {{ (design.a_units + 1) * design.r_units }}ul

/* You supply these. An offset counts bytes from the core's first register. */
typedef uint32_t {{ name }}_read_word(void *context, uint32_t offset);
typedef void {{ name }}_write_word(void *context, uint32_t offset, uint32_t word);

/* Its fields are the driver's. One thread may use it, and on the bus an interrupt handler may take
   the answers to what that thread sends. */
typedef struct {
    const struct {{ name }}_transport *transport;
    void *context;
    {{ name }}_read_word *read;
    {{ name }}_write_word *write;
    volatile uint8_t sent, received;
} {{ name }}_device;

/* Checks the core's fingerprint, turns it from its streams to its registers, and discards whatever
   an earlier program left in it. Weights and settings stay. Both functions are given `context`. */
{{ name }}_status {{ name }}_open({{ name }}_device *device, {{ name }}_read_word *read,
    {{ name }}_write_word *write, void *context);

{% if core.encoder %}
/* `inputs` are the {{ core.packet_bytes - header_bytes }} bytes of raw numbers that {{ name }}_encoder.md lists, each low byte first.
   A board on a serial line has no encoder, and takes {{ NAME }}_PICTURE_BYTES from {{ name }}_encode.
{% else %}
/* `inputs` are the {{ NAME }}_PICTURE_BYTES of a picture.
{% endif %}
{% if streams %}
   This core makes a picture from many packets, so most bring no answer. These two send one, and
   give {{ NAME }}_NOT_YET unless an answer waits. `answer` may be a null pointer. */
{% else %}
   These two wait for the answer. `answer` may be a null pointer. */
{% endif %}
{{ name }}_status {{ name }}_classify({{ name }}_device *device, const void *inputs,
    {{ name }}_answer *answer);
{{ name }}_status {{ name }}_learn({{ name }}_device *device, const void *inputs, int32_t {{ target }},
    {{ name }}_answer *answer);

/* The same in two halves that do not wait for the core, so that it works while the processor does.
   Answers come in order.{{ " The label may be %s_NO_CLASS." % NAME if not design.regression }} */
{{ name }}_status {{ name }}_send({{ name }}_device *device, const void *inputs, int32_t {{ target }},
    int learn);
{{ name }}_status {{ name }}_receive({{ name }}_device *device, {{ name }}_answer *answer);

/* `count` weights from number `first` on: 0 and {{ NAME }}_WEIGHTS for all of them at once. */
{{ name }}_status {{ name }}_save_weights({{ name }}_device *device, uint32_t first, uint32_t count,
    {{ name }}_weight *weights);
{{ name }}_status {{ name }}_load_weights({{ name }}_device *device, uint32_t first, uint32_t count,
    const {{ name }}_weight *weights);

/* One of the {{ NAME }}_REG_ registers, such as a counter, STEP or CLEAR. */
{{ name }}_status {{ name }}_read({{ name }}_device *device, uint32_t offset, uint32_t *word);
{{ name }}_status {{ name }}_write({{ name }}_device *device, uint32_t offset, uint32_t word);

/* The rest is for transports: the bus in {{ name }}_driver.c, and {{ name }}_serial.c. */

enum { {{ NAME }}_HEADER_BYTES = {{ header_bytes }}, {{ NAME }}_LEAD_BYTES = {{ answer_bytes - 1 }} };

struct {{ name }}_transport {
    {{ name }}_status (*read)({{ name }}_device *, uint32_t offset, uint32_t *word);
    {{ name }}_status (*write)({{ name }}_device *, uint32_t offset, uint32_t word);
    {{ name }}_status (*send)({{ name }}_device *, const uint8_t *header, const uint8_t *inputs);
    {{ name }}_status (*receive)({{ name }}_device *, uint8_t *answer);
    /* Moves up to `*count` of an R-unit's weights, to `saved` or else from `loaded`, and sets
       `*count` to how many it moved. */
    {{ name }}_status (*move)({{ name }}_device *, uint32_t offset, uint32_t *count,
        {{ name }}_weight *saved, const {{ name }}_weight *loaded);
};

{{ name }}_status {{ name }}_check_design({{ name }}_device *device);

#ifdef __cplusplus
}
#endif

#endif
