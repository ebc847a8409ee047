// {{ mark }}: a test of {{ name }}.v, which prints PASS or FAIL.
//
//   iverilog {{ name }}.v {{ name }}_tb.v && vvp a.out
//
// It sends samples under random stalls, among them a packet that is too short and one that is too
// long, and compares answers, counters and weights with what the golden model gave.

module {{ name }}_tb;
  localparam SAMPLE_BYTES = {{ sample_bytes }}, ANSWERS = {{ vectors.answers|length }};
  localparam WEIGHTS_IN = {{ vectors.weights_in|length }}, WEIGHTS_OUT = {{ vectors.weights_out|length }};
  localparam PATIENCE = {{ vectors.patience }};

  reg aclk = 0, aresetn = 0;
{% for port, is_input, width in ports %}
  {{ "reg" if is_input else "wire" }} {{ "[%d:0] " % (width - 1) if width > 1 }}{{ port }}{{ " = 0" if is_input }};
{% endfor %}

  {{ name }} core (
{% for port, _, _ in ports %}
    .{{ port }}({{ port }}),
{% endfor %}
    .{{ clock }}(aclk),
    .{{ reset }}({{ "!" if wishbone }}aresetn)
  );

  always #5 aclk = !aclk;

  reg [8:0] samples [0:SAMPLE_BYTES - 1];  // tlast, then the byte
  reg [{{ bits.m_axis_tdata - 1 }}:0] answers [0:ANSWERS - 1];
{% if vectors.weights_in or vectors.weights_out %}
  reg [{{ bits.m_axis_weights_tdata - 1 }}:0] weights [0:WEIGHTS_IN + WEIGHTS_OUT - 1];
{% endif %}
  integer sent = 0, answered = 0, loaded = 0, dumped = 0, quiet = 0, seed = 1;

  task check(input [8 * 16:1] what, input integer number, input [127:0] found, expected);
    if (found !== expected) begin
      $display("FAIL: %0s %0d is %0h, and should be %0h", what, number, found, expected);
      $fatal(0);
    end
  endtask

  task check_word(input [31:0] address, input [31:0] expected);
    begin
{% if wishbone %}
      wb_adr_i <= address / 4;
      {wb_cyc_i, wb_stb_i, wb_sel_i} <= ~0;
      @(posedge aclk) while (!wb_ack_o) @(posedge aclk);
      {wb_cyc_i, wb_stb_i} <= 0;
      check("the word at", address, wb_dat_o, expected);
{% else %}
      s_axi_araddr <= address;
      s_axi_arvalid <= 1;
      @(posedge aclk) while (!s_axi_arready) @(posedge aclk);
      s_axi_arvalid <= 0;
      s_axi_rready <= 1;
      @(posedge aclk) while (!s_axi_rvalid) @(posedge aclk);
      s_axi_rready <= 0;
      check("the word at", address, s_axi_rdata, expected);
{% endif %}
    end
  endtask

  always @(posedge aclk) if (aresetn) begin
    quiet = quiet + 1;
    if (s_axis_tvalid && s_axis_tready) begin
      sent = sent + 1;
      quiet = 0;
    end
    if (!s_axis_tvalid || s_axis_tready) begin
      s_axis_tvalid <= sent < SAMPLE_BYTES && $random(seed) % 4 != 0;
      {s_axis_tlast, s_axis_tdata} <= samples[sent];
    end

    m_axis_tready <= $random(seed);
    if (m_axis_tvalid && m_axis_tready) begin
      check("answer", answered, {m_axis_tlast, m_axis_tdata}, {1'b1, answers[answered]});
      answered = answered + 1;
      quiet = 0;
    end
{% if vectors.weights_in %}

    if (s_axis_weights_tvalid && s_axis_weights_tready) begin
      loaded = loaded + 1;
      quiet = 0;
    end
    s_axis_weights_tvalid <= loaded < WEIGHTS_IN;
    s_axis_weights_tlast <= loaded == WEIGHTS_IN - 1;
    s_axis_weights_tdata <= weights[loaded];
{% endif %}
{% if vectors.weights_out %}

    m_axis_weights_tready <= $random(seed);
    if (m_axis_weights_tvalid && m_axis_weights_tready) begin
      check("weight", dumped, {m_axis_weights_tlast, m_axis_weights_tdata},
            {dumped == WEIGHTS_OUT - 1, weights[WEIGHTS_IN + dumped]});
      dumped = dumped + 1;
      quiet = 0;
    end
{% endif %}

    if ({{ "wb_ack_o" if wishbone else "s_axi_rvalid" }}) quiet = 0;
    if (quiet > PATIENCE) begin
      $display("FAIL: the core stopped after %0d answers", answered);
      $fatal(0);
    end
  end

  initial begin
    $readmemh("{{ name }}_tb_samples.hex", samples);
    $readmemh("{{ name }}_tb_answers.hex", answers);
{% if vectors.weights_in or vectors.weights_out %}
    $readmemh("{{ name }}_tb_weights.hex", weights);
{% endif %}
    repeat (2) @(posedge aclk);
    aresetn <= 1;
    while (answered < ANSWERS) @(posedge aclk);
{% for word, value in vectors.words %}
    check_word({{ "'h%x, 32'h%x" % (4 * word, value % 2**32) }});
{% endfor %}
{% if vectors.weights_out %}
    send_weights <= 1;
    @(posedge aclk) send_weights <= 0;
    while (dumped < WEIGHTS_OUT) @(posedge aclk);
{% endif %}
    $display("PASS");
    $finish(0);
  end
endmodule
