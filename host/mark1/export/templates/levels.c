{% call(form) each_form() %}
{% set is_clipped = encoder.is_unscaled and not form.is_float %}

{% if form.is_double %}
{{ memory.numbers("lows", encoder.lows, form) }}
{{ memory.numbers("steps", encoder.steps, form) }}

{% elif not is_clipped %}
{% set known = form.level_scales() %}
{{ memory.table("scale_of", known.of_input, form) }}
{{ scales("level", known, form) }}
{% endif %}
{{ signature(form) }} {
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t at = 0; at < {{ NAME }}_INPUTS; at++) {
{% if form.is_double or is_clipped %}
{% if form.is_double %}
        double level = rint((inputs[at] - lows(at)) / steps(at));
{% else %}
        int32_t level = inputs[at];
{% endif %}
        set_s_unit(picture, at, (unsigned)(level > {{ 2 ** design.s_bits - 1 }} ? {{ 2 ** design.s_bits - 1 }} : level > 0 ? level : 0));
{% else %}
        set_s_unit(picture, at, level{{ form.suffix }}(scale_of{{ form.suffix }}(at), inputs[at]));
{% endif %}
    }
}
{% endcall %}
