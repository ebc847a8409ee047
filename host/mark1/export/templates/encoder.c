/* {{ mark }}: the model's labels, and its input encoding. C99, with no heap. */
#include "{{ name }}_encoder.h"

#include <float.h>
#include <math.h>
#include <string.h>

{% if input_type == "double" or (kind == "image" and (encoder.black, encoder.white) != (0, 255)) or (kind == "levels" and not encoder.is_unscaled) %}
#if DBL_MANT_DIG != 53
#error "The encoding needs a double of 64 bits."
#endif

{% endif %}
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
    for (int32_t at = s_unit * {{ NAME }}_S_BITS; value; value >>= 1, at++)
        picture[at / 8] |= (uint8_t)((value & 1u) << at % 8);
}

{% include kind ~ ".c" %}
