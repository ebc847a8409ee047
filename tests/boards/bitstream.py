"""An iCEBreaker that runs a bitstream, which IceStorm's tools turn back into Verilog.

Nothing but the bitstream is read: no netlist, constraint or name from the build. The board's wires
go to the package's pins as its schematic has them.
"""

import io
import re
import runpy
import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import patch

from mark1.boards import toolchain
from tests.boards.pcb import Pcb

ICEBOX_VLOG = shutil.which("icebox_vlog")
OSCILLATOR_MHZ = 12
# icebreaker-fpga/icebreaker, hardware/v1.1a
CLOCK, RX, TX, PSRAM_SELECT, LEDS = 35, 6, 9, 37, (11, 27, 26)
FLASH_PINS = {"cs": [16], "clk": [15], "dq": [14, 17, 12, 13]}

PLL = """
module pad_pll_stub #(parameter FEEDBACK_PATH = 0, DELAY_ADJUSTMENT_MODE_FEEDBACK = 0,
    DELAY_ADJUSTMENT_MODE_RELATIVE = 0, PLLOUT_SELECT = 0, SHIFTREG_DIV_MODE = 0, FDA_FEEDBACK = 0,
    FDA_RELATIVE = 0, DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0, ENABLE_ICEGATE = 0,
    TEST_MODE = 0)
  (input PACKAGEPIN, EXTFEEDBACK, BYPASS, RESETB, LATCHINPUTVALUE, SDI, SCLK,
   input [7:0] DYNAMICDELAY, output PLLOUTCORE, PLLOUTGLOBAL, LOCK, SDO);
  wire locked;
  pll_stub stub(PACKAGEPIN, PLLOUTGLOBAL, locked);
  assign PLLOUTCORE = PLLOUTGLOBAL, LOCK = locked && RESETB && !BYPASS;
endmodule
"""
SPRAM_PORTS = {"ADDRESS": 14, "DATAIN": 16, "DATAOUT": 16, "MASKWREN": 4}
SPRAM_CONTROLS = ("WREN", "CHIPSELECT", "CLOCK", "STANDBY", "SLEEP", "POWEROFF")


def _decompile(asc):
    """icebox_vlog's Verilog, and its variables, from which what it leaves out can be added."""
    script = Path(ICEBOX_VLOG).resolve()
    with (
        patch.object(sys, "argv", [str(script), "-S", "-l", "-d", "sg48", str(asc)]),
        patch.object(sys, "path", [str(script.parent), *sys.path]),
        redirect_stdout(io.StringIO()) as text,
    ):
        variables = runpy.run_path(str(script))
    return text.getvalue(), variables


def _sprams(icebox, chip, nets):
    """An instance for each SPRAM that the bitstream turns on. An unrouted input is low."""
    for number, wires in enumerate(icebox.spram_db["5k"].values()):
        x, y, enable = wires["SPRAM_EN"]
        [bits] = (entry[0] for entry in chip.tile_db(x, y) if entry[1:] == ["IpConfig", enable])
        if not icebox.tileconfig(chip.tile(x, y)).match(bits):
            continue

        def net(name, wires=wires, number=number):
            unused = f"unused_{number}[{name[8:]}]" if name.startswith("DATAOUT") else "1'b0"
            return nets.get(wires[name], unused)

        ports = {name: net(name) for name in SPRAM_CONTROLS}
        for name, width in SPRAM_PORTS.items():
            ports[name] = f"{{{', '.join(net(f'{name}_{n}') for n in reversed(range(width)))}}}"
        joined = ", ".join(f".{name}({wire})" for name, wire in ports.items())
        yield f"wire [15:0] unused_{number};\nSB_SPRAM256KA spram_{number}({joined});\n"


def _pll_mhz(text):
    """By the data sheet's formula, for a configuration that the data sheet permits."""
    settings = re.search(r"(?s)SB_PLL40_PAD #\((.*?)\) PLL", text)[1]
    p = {name: int(bits, 2) for name, bits in re.findall(r"\.(\w+)\(\d+'b([01]+)\)", settings)}
    assert '.FEEDBACK_PATH("SIMPLE")' in settings and '.PLLOUT_SELECT("GENCLK")' in settings
    detector = OSCILLATOR_MHZ / (p["DIVR"] + 1)
    vco = detector * (p["DIVF"] + 1)
    assert 10 <= detector < 17 and p["FILTER_RANGE"] == 1 and 533 <= vco <= 1066
    assert 1 <= p["DIVQ"] <= 6 and not p["ENABLE_ICEGATE"] and not p["TEST_MODE"]
    return vco / 2 ** p["DIVQ"]


class Bitstream(Pcb):
    def __init__(self, bitstream, baud, folder):
        self.flashed = shutil.copy(bitstream, folder / "top.bin").read_bytes()
        toolchain.run(["iceunpack", "top.bin", "top.asc"], folder / "unpack.log")
        text, found = _decompile(folder / "top.asc")
        icebox, chip = found["icebox"], found["ic"]
        sprams = list(_sprams(icebox, chip, found["seg2net"]))
        self.sprams, self.clock_mhz = len(sprams), _pll_mhz(text)

        # icebox_vlog gives the PLL's pad no port.
        [pad] = (icebox.pllinfo_db[pll]["PLLOUT_A"] for pll in chip.pll_list())
        [pin] = (entry[0] for entry in chip.pinloc_db("sg48") if entry[1:] == pad)
        text = re.sub(r"\.PACKAGEPIN\(\w+\)", f".PACKAGEPIN(pin_{pin})", text)
        text = text.replace("module chip (", f"module chip (input pin_{pin}, ")
        text = text.replace("SB_PLL40_PAD", "pad_pll_stub")
        text = re.sub(r"(?m)^wire pin_\d+;$", "", text)
        (folder / "netlist.v").write_text(text.replace("endmodule", f"{''.join(sprams)}endmodule"))

        pins = set(map(int, re.findall(r"(?:input|output|inout) pin_(\d+)", text)))
        drivers = re.findall(r"assign pin_(\d+) = (\w+) \? (\w+) : 1'bz;", text)
        enables = {int(pin): (f"fpga.{oe}", f"fpga.{level}") for pin, oe, level in drivers}
        lines = [f"tri1 pin_{pin};" for pin in range(1, 49)]
        lines += [f"assign pin_{CLOCK} = clock, pin_{RX} = rx;"]
        lines += [f"assign leds[{n}] = pin_{pin};" for n, pin in enumerate(LEDS)]
        for name, numbers in FLASH_PINS.items():
            for n, pin in enumerate(numbers):
                oe, level = enables.get(pin, ("1'b0", "1'b1"))
                bit = f"[{n}]" * (name == "dq")
                lines += [f"assign flash_{name}_oe{bit} = {oe}, flash_{name}_o{bit} = {level};"]
        # A selected PSRAM would answer on the same lines, and spoil what the flash sends.
        for n, pin in enumerate(FLASH_PINS["dq"]):
            level = f"flash_dq_i[{n}] && pin_{PSRAM_SELECT}"
            lines += [f"assign pin_{pin} = flash_dq_oe[{n}] ? 1'bz : {level};"]
        lines += [f"assign tx = pin_{TX};"]
        lines += [f"chip fpga({', '.join(f'.pin_{pin}(pin_{pin})' for pin in sorted(pins))});"]
        clock_hz = self.clock_mhz * 1e6
        fpga = "\n".join(lines).replace(f"tri1 pin_{CLOCK};", f"wire pin_{CLOCK};")
        super().__init__(folder, "ice40", fpga, PLL, clock_hz=clock_hz, baud=baud, flash=True)
