"""A LiteX SoC with a VexRiscv CPU and a mark1 core. `add_mark1` suits any other LiteX SoC too."""

import re
from pathlib import Path

from litex.build.generic_platform import Pins, Subsignal
from litex.build.io import CRG
from litex.build.sim import SimPlatform
from litex.build.sim.platform import SimFinish
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import AutoCSR
from litex.soc.interconnect.csr_eventmanager import EventManager, EventSourceLevel
from migen import ClockSignal, Constant, Instance, Module, ResetSignal, Signal

CLOCK_HZ = 50_000_000


class Mark1(Module, AutoCSR):
    """The Verilog file of `mark1 export --bus wishbone`, with its streams unused."""

    def __init__(self, verilog: Path):
        top = verilog.read_text().partition(");")[0]
        inputs = re.findall(r"input wire (?:\[(\d+):0\] )?(\w+)", top)
        widths = {name: int(highest or 0) + 1 for highest, name in inputs}
        self.size = 4 << widths["wb_adr_i"]
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        self.submodules.ev = EventManager()
        self.ev.answer = EventSourceLevel()
        self.ev.finalize()

        accepted = Signal()
        ports = {f"i_{name}": Constant(0, width) for name, width in widths.items()}
        ports.update(
            i_wb_clk_i=ClockSignal(),
            i_wb_rst_i=ResetSignal(),
            i_wb_cyc_i=bus.cyc,
            i_wb_stb_i=bus.stb,
            i_wb_we_i=bus.we,
            i_wb_adr_i=bus.adr[: widths["wb_adr_i"]],
            i_wb_sel_i=bus.sel,
            i_wb_dat_i=bus.dat_w,
            o_wb_dat_o=bus.dat_r,
            o_wb_ack_o=accepted,
            o_wb_err_o=bus.err,
            o_irq=self.ev.answer.trigger,
        )
        self.specials += Instance(verilog.stem, **ports)
        # VexRiscv waits for `ack` even after an error.
        self.comb += bus.ack.eq(accepted | bus.err)


def add_mark1(soc, verilog: Path):
    """Firmware then finds the core at MARK1_BASE, and its interrupt at MARK1_INTERRUPT."""
    soc.platform.add_source(str(verilog))
    soc.mark1 = core = Mark1(verilog)
    soc.bus.add_slave("mark1", core.bus, SoCRegion(size=core.size, cached=False))
    soc.irq.add("mark1")


class SimulatedSoC(SoCCore):
    def __init__(self, verilog: Path):
        serial = [
            Subsignal(f"{end}_{name}", Pins(bits))
            for end in ("source", "sink")
            for name, bits in (("valid", 1), ("ready", 1), ("data", 8))
        ]
        platform = SimPlatform("SIM", [("sys_clk", 0, Pins(1)), ("serial", 0, *serial)])
        self.crg = CRG(platform.request("sys_clk"))
        super().__init__(
            platform,
            CLOCK_HZ,
            cpu_type="vexriscv",
            integrated_rom_size=0x20000,
            integrated_sram_size=0x10000,
            uart_name="sim",
            timer_uptime=True,
        )
        self.sim = SimFinish()
        add_mark1(self, verilog)
