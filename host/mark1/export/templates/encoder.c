{% from "forms.c" import each_form, scales, signature with context %}
/* {{ mark }}: the model's labels, and its input encoding. C99 or C++11, with no heap. */
#include "{{ name }}_encoder.h"

{% if forms[0].is_float %}
#include <math.h>
{% endif %}
#include <string.h>

{% if forms[-1].is_double %}
#if DBL_MANT_DIG != 53
#error "This model's inputs need a double of 64 bits. Train it on whole numbers, or on fewer digits."
#endif

{% endif %}
/* An AVR would otherwise copy every table into its RAM. */
#ifdef __AVR__
#include <avr/pgmspace.h>
#define IN_FLASH PROGMEM
#define COPY_FROM_FLASH memcpy_P
#else
#define IN_FLASH
#define COPY_FROM_FLASH memcpy
#endif

/* Defines `name(at)`, which gives one of the values. */
#define TABLE(type, name, ...) \
    static const type name##_table[] IN_FLASH = { __VA_ARGS__ }; \
    static inline type name(size_t at) { \
        type value; \
        COPY_FROM_FLASH(&value, &name##_table[at], sizeof value); \
        return value; \
    }

const char *{{ name }}_label(unsigned class_number) {
    static const char *const labels[{{ NAME }}_LABELS] = {
{% for label in labels %}
        {{ label|c_string }},
{% endfor %}
    };
    return class_number < {{ NAME }}_LABELS ? labels[class_number] : 0;
}

/* S-values lie row by row, lowest bit first. */
static void set_s_unit(uint8_t *picture, int32_t s_unit, unsigned value) {
    for (uint32_t at = (uint32_t)s_unit * {{ NAME }}_S_BITS; value; value >>= 1, at++)
        picture[at / 8] |= (uint8_t)((value & 1u) << at % 8);
}

{% include kind ~ ".c" %}
