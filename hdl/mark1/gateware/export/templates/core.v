// {{ mark }} from design {{ design_name }} (fingerprint {{ "%016x" % design.fingerprint }}).
//
// A perceptron of {{ design.a_units }} A-units and {{ design.r_units }} R-units, with {{ design.weight_bits }}-bit weights.
{% if core.frozen %}
// It powers up with its trained weights, and has no learning logic.
{% elif preset %}
// It powers up with its trained weights, which a reset leaves alone, and can go on learning.
{% else %}
// A reset clears its weights, and it learns from every sample that asks it to.
{% endif %}
// {{ name }}.md describes the ports, packets and registers. One clock; the reset is synchronous.
//
// The first module is the one to instantiate. The others are Amaranth's output, one for each part
// of the gateware, and their names start with "{{ name }}.".

`default_nettype none
module {{ name }} (
  input wire {{ clock }},
  input wire {{ reset }},
{% for port, is_input, width in ports %}
  {{ "input" if is_input else "output" }} wire {{ "[%d:0] " % (width - 1) if width > 1 }}{{ port }}{{ "," if not loop.last }}
{% endfor %}
);
  \{{ name }}.axi  axi (
{% for port, _, _ in ports %}
    .{{ port }}({{ port }}),
{% endfor %}
    .clk({{ clock }}),
    .rst({{ "!" if not wishbone }}{{ reset }})
  );
endmodule
`default_nettype wire

// Amaranth's output has a style that Verilator warns of. These waivers end with this file.
/* verilator lint_save */
// Many modules share this file, and not every bit of their wires is needed.
/* verilator lint_off DECLFILENAME */ /* verilator lint_off UNUSED */
// A signal may have the name of the part that it is in.
/* verilator lint_off VARHIDDEN */
// Operands are extended implicitly, and a signal of no bits is declared [-1:0].
/* verilator lint_off WIDTH */ /* verilator lint_off LITENDIAN */
// Defaults come before a case statement, whose first match wins.
/* verilator lint_off CASEINCOMPLETE */ /* verilator lint_off CASEOVERLAP */
// A case statement leaves out the values that a constant bit rules out. There are no latches.
/* verilator lint_off LATCH */
// A design's sizes can make a comparison constant.
/* verilator lint_off CMPCONST */ /* verilator lint_off UNSIGNED */
// A non-blocking assignment to `power_up` starts the `always @*` blocks.
/* verilator lint_off INITIALDLY */
{{ modules }}/* verilator lint_restore */
