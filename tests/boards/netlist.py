"""A board's synthesised netlist, on a simulated circuit board.

On iCE40 it is the very netlist that is placed and routed, on Yosys's models of the primitives.
Yosys has no working model of an ECP5 or Gowin memory, so there the memories are left unmapped.
It has none of any PLL: a stub passes the clock through, and locks late. Its dividers are read
from the netlist, and give the cycles that the host's bits last.
"""

import json
import random
import re

from mark1.boards import estimate, toolchain
from mark1.boards.builds import make_flow
from mark1.boards.chips import Family
from tests.boards.pcb import Pcb

PLL_PORTS = {
    "SB_PLL40_PAD": ("PACKAGEPIN", "PLLOUTGLOBAL"),
    "SB_PLL40_CORE": ("REFERENCECLK", "PLLOUTGLOBAL"),
    "EHXPLLL": ("CLKI", "CLKOP"),
    "rPLL": ("CLKIN", "CLKOUT"),
}
STUBS = """
module flash_clock_stub(input USRMCLKI, USRMCLKTS);
  assign board.flash_clk_o = USRMCLKI, board.flash_clk_oe = !USRMCLKTS;
endmodule
module sdram_clock_stub(input SCLK, RST, D0, D1, output Q);
  assign Q = SCLK ? D0 : D1;
endmodule
"""
MEMORY_PORT = re.compile(r"(?:spi_)?(flash|sdram)(?:_4x)?_0__(\w+)__io")


def _synthesise(flow, family, folder):
    if family is Family.ICE40:
        flow.synthesise(folder)
    else:
        flow.write_sources(folder)
        script = (folder / "top.ys").read_text()
        before, synth = re.match(r"(?s)(.*)^ *(synth_.*? -top top)", script, re.M).groups()
        # With no initial contents, a memory starts as random bits.
        steps = ["delete a:no_rw_check %m t:$meminit_v2 %i", f"{synth} -run :map_ram"]
        steps += [f"{synth} -run map_gates:check", "blackbox =A:whitebox", "write_json top.json"]
        (folder / "top.ys").write_text(before + "\n".join(steps))
        toolchain.run(["yosys", "top.ys"], folder / "yosys.log")
    return json.loads((folder / "top.json").read_text())["modules"]["top"]


def _pll_ratio(cell):
    """Output over input frequency, by each data sheet's formula."""
    p = {k: int(v, 2) for k, v in cell["parameters"].items() if re.fullmatch("[01]+", v)}
    if cell["type"] == "EHXPLLL":
        assert cell["connections"]["CLKFB"] == cell["connections"]["CLKOP"]
        second = p["CLKOP_DIV"] / p["CLKOS_DIV"] if "CLKOS" in cell["connections"] else 1
        return p["CLKFB_DIV"] / p["CLKI_DIV"] * second
    if cell["type"] == "rPLL":
        return (p["FBDIV_SEL"] + 1) / (p["IDIV_SEL"] + 1)
    return (p["DIVF"] + 1) / (p["DIVR"] + 1) / 2 ** p["DIVQ"]


def _prepare(top):
    """Stub what has no model, and fill block RAM with random bits. Gives the PLL's ratio."""
    rng = random.Random(1)
    for port in top["ports"].values():
        port["direction"] = "inout"  # As the models of the pads have them.
    for cell in top["cells"].values():
        wires = cell["connections"]
        if cell["type"] == "SB_RAM40_4K":
            cell["parameters"] |= {
                f"INIT_{n:X}": f"{rng.getrandbits(256):0256b}" for n in range(16)
            }
        elif cell["type"] == "USRMCLK":
            cell["type"] = "flash_clock_stub"
        elif cell["type"] == "ODDRX1F":
            cell.update(type="sdram_clock_stub", parameters={})
        elif cell["type"] in PLL_PORTS:
            ratio, (source, clock) = _pll_ratio(cell), PLL_PORTS[cell["type"]]
            clock = "CLKOS" if "CLKOS" in wires else clock
            ports = {"source": wires[source], "clock": wires[clock], "locked": wires["LOCK"]}
            cell.update(type="pll_stub", parameters={}, connections=ports, port_directions={})
    return ratio


def _join_memories(top):
    """The connections of an ECP5's flash and SDRAM pads, and the board's wires for them."""
    pads = {
        wires.get("B", wires.get("O"))[0]: wires
        for wires in (cell["connections"] for cell in top["cells"].values())
        if "T" in wires
    }
    connections, lines = {}, []
    for port, details in list(top["ports"].items()):
        if not (match := MEMORY_PORT.fullmatch(port)):
            continue
        name, bits = "_".join(match.groups()), details["bits"]
        # Verilog cannot tell who drives a wire, so each pad's controls are brought out too.
        for control in "IT":
            probe = [pads[bit][control][0] for bit in bits]
            top["ports"][f"{name}_{control}"] = {"direction": "output", "bits": probe}
        connections |= {port: f"{name}_pad", f"{name}_I": f"{name}_o", f"{name}_T": f"{name}_off"}
        lines += [f"wire [{len(bits) - 1}:0] {name}_pad, {name}_off;"]
        lines += [f"assign {name}_oe = ~{name}_off;"] * (name == "flash_cs" or match[2] == "dq")
        for n in range(len(bits)) if match[2] == "dq" else ():
            lines += [f"assign {name}_pad[{n}] = {name}_off[{n}] ? {name}_i[{n}] : 1'bz;"]
    return connections, lines


class Netlist(Pcb):
    """On an ECP5, the flash and the SDRAM are attached. The bitstream's test has the iCE40's."""

    def __init__(self, design, board, folder):
        planned, platform, family = estimate(design, board), board.platform(), board.chip.family
        top = _synthesise(make_flow(planned, board.clock_mhz), family, folder)
        self.cell_types = {cell["type"] for cell in top["cells"].values()}
        clock_hz = platform.default_clk_frequency * _prepare(top)
        self.has_memories = family is Family.ECP5 and board.sdram
        pins, lines = _join_memories(top) if self.has_memories else ({}, [])

        (folder / "stubbed.json").write_text(json.dumps({"modules": {"top": top}}))
        script = (
            "read_json stubbed.json; rename -hide w:*; splitnets; write_verilog -noattr netlist.v"
        )
        toolchain.run(["yosys", "-p", script], folder / "verilog.log")
        pins |= {f"{platform.default_clk}_0__io": "clock_pad"}
        pins |= {"uart_0__rx__io": "rx_pad", "uart_0__tx__io": "tx"}
        pins |= {f"led_{number}__io": f"leds[{n}]" for n, number in enumerate(board.leds)}
        lines += ["wire clock_pad = clock, rx_pad = rx;"]
        lines += [f"top fpga({', '.join(f'.{port}({pin})' for port, pin in pins.items())});"]
        memories = dict.fromkeys(["flash", "sdram"], self.has_memories)
        super().__init__(
            folder,
            family,
            "\n".join(lines),
            STUBS,
            clock_hz=clock_hz,
            baud=planned.baud,
            **memories,
        )
