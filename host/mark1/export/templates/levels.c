static const struct { double low, step; } scales[{{ NAME }}_INPUTS] = {
{% for low in encoder.lows %}
    { {{ low|c_double }}, {{ encoder.steps[loop.index0]|c_double }} },
{% endfor %}
};

void {{ name }}_encode(const {{ input_type }} inputs[{{ NAME }}_INPUTS], uint8_t *picture) {
    const unsigned top = (1u << {{ NAME }}_S_BITS) - 1;
    memset(picture, 0, {{ NAME }}_PICTURE_BYTES);
    for (int32_t at = 0; at < {{ NAME }}_INPUTS; at++) {
        double level = rint((inputs[at] - scales[at].low) / scales[at].step);
        set_s_unit(picture, at, level > top ? top : level > 0 ? (unsigned)level : 0);
    }
}
