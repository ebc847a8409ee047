/* {{ mark }} from design {{ design_name }}: the registers and packets of {{ name }}.v. */
#ifndef {{ NAME }}_H
#define {{ NAME }}_H

#include <stdint.h>

/* Byte offsets on {{ "Wishbone, whose wb_adr_i is a quarter of them" if wishbone else "AXI4-Lite" }}. Write whole 32-bit words. */
{% for entry in register_map %}
#define {{ "%-*s" % (NAME|length + 21, NAME ~ "_REG_" ~ entry.name) }} {{ "0x%03xu" % entry.offset }} /* {{ entry.access }}: {{ entry.meaning }} */
{% endfor %}

{% for register, bits in flags.items() %}
{% for bit in bits %}
#define {{ NAME }}_{{ register }}_{{ bit.name }} {{ "0x%xu" % bit.value }}
{% endfor %}
{% endfor %}

/* The last sample's output of an R-unit, a signed 64-bit number. */
#define {{ NAME }}_REG_OUTPUT_LOW(r_unit) ({{ "0x%xu" % outputs_offset }} + 8u * (r_unit))
#define {{ NAME }}_REG_OUTPUT_HIGH(r_unit) ({{ NAME }}_REG_OUTPUT_LOW(r_unit) + 4u)

/* A weight, sign-extended. */
#define {{ NAME }}_REG_WEIGHT(r_unit, a_unit) ({{ "0x%xul" % page_bytes }} * ((r_unit) + 1u) + 4ul * (a_unit))
#define {{ NAME }}_REG_BIAS(r_unit) {{ NAME }}_REG_WEIGHT(r_unit, {{ NAME }}_A_UNITS)

{% for rule in design.rules %}
#define {{ NAME }}_RULE_{{ rule.name }} {{ rule.code }}u
{% endfor %}
#define {{ NAME }}_MAX_STEP {{ design.max_step }}
#define {{ NAME }}_MAX_MARGIN {{ design.max_margin }}

#define {{ NAME }}_FINGERPRINT UINT64_C({{ "0x%016x" % design.fingerprint }})
#define {{ NAME }}_RETINA_ROWS {{ design.retina[0] }}
#define {{ NAME }}_RETINA_COLUMNS {{ design.retina[1] }}
#define {{ NAME }}_S_BITS {{ design.s_bits }}
#define {{ NAME }}_A_UNITS {{ design.a_units }}
#define {{ NAME }}_R_UNITS {{ design.r_units }}
#define {{ NAME }}_CLASSES {{ design.classes }}
#define {{ NAME }}_WEIGHT_BITS {{ design.weight_bits }}
#define {{ NAME }}_PICTURE_BYTES {{ design.picture_bytes }}

/* A packet on s_axis, or in SAMPLE. Its first byte is a class or NO_CLASS, with LEARN or without. */
#define {{ NAME }}_PACKET_BYTES {{ core.packet_bytes }}
#define {{ NAME }}_NO_CLASS {{ "0x%xu" % packets.NO_CLASS_CODE }}
#define {{ NAME }}_LEARN {{ "0x%xu" % packets.FLAG }}

/* A beat on m_axis, as the bytes that it leaves in memory. */
#define {{ NAME }}_ANSWER_BYTES {{ bits.m_axis_tdata // 8 }}

/* The class, or NO_CLASS for "no answer". */
static inline unsigned {{ name }}_answer_class(const uint8_t *answer) {
    return answer[0] & {{ NAME }}_NO_CLASS;
}

static inline int {{ name }}_answer_corrected(const uint8_t *answer) {
    return answer[0] >> {{ packets.CLASS_BITS }};
}

/* The highest score minus the next; for a single R-unit, its score minus its threshold. */
static inline int64_t {{ name }}_answer_lead(const uint8_t *answer) {
    int at = {{ packets.answer_bytes(design) - 1 }};
    int64_t lead = answer[at] - 2 * (answer[at] & 0x80);
    while (--at) lead = lead * 256 + answer[at];
    return lead;
}

#endif
