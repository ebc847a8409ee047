{% from "forms.c" import each_form, signature with context %}
/* {{ mark }}: the model's labels, and its input encoding. */
#ifndef {{ NAME }}_ENCODER_H
#define {{ NAME }}_ENCODER_H

#include <float.h>
#include <stdint.h>

#include "{{ name }}.h"

#ifdef __cplusplus
extern "C" {
#endif

#define {{ NAME }}_LABELS {{ labels|length }}

/* A class's label in UTF-8, as the training data spelled it; a null pointer for "no answer". */
const char *{{ name }}_label(unsigned class_number);

{% if kind == "sound" %}
/* What has been heard lately. Fill it with zeros to start. */
struct {{ name }}_listener {
    uint32_t magnitudes[{{ encoder.bands|length }}];
    int16_t readings[{{ hearing.MAX_KERNEL_TAPS }}];
    uint8_t levels[{{ encoder.rows }}][{{ encoder.bands|length }}], count, oldest, peak;
};

/* Takes the next of {{ hearing.RATE }} readings a second. If it ends a word's frame, writes the
   {{ NAME }}_PICTURE_BYTES that follow a packet's first byte and returns 1. Otherwise returns 0. */
int {{ name }}_listen(struct {{ name }}_listener *listener, int16_t reading, uint8_t *picture);
{% else %}
{% if kind == "image" %}
/* Writes the {{ NAME }}_PICTURE_BYTES that follow a packet's first byte.
   The image may have any size. It lies row by row, with 1 channel or with 3 (red, green, blue)
   side by side. Black is {{ "%g" % encoder.black }} and white is {{ "%g" % encoder.white }}. */
{% else %}
#define {{ NAME }}_INPUTS {{ forms[0].raw.count }}

/* Writes the {{ NAME }}_PICTURE_BYTES that follow a packet's first byte.
   {{ name }}_encoder.md gives the order of the inputs. */
{% endif %}
{% call(form) each_form() %}
{{ signature(form) }};
{% endcall %}
{% endif %}
{% if raw.categories %}

/* The number that stands for a cell of a column of categories. A missing cell is "".
   A spelling that training never had matches one that differs only in the case of A to Z. */
int {{ name }}_category(int column, const char *cell);
{% endif %}

#ifdef __cplusplus
}
#endif

#endif
