"""A RISC-V CPU in a LiteX SoC learns `digits` through the C driver, and then in plain C.

This simulates the whole SoC, checks the weights of both against the golden model's, and prints the
cycles that each took. It needs `pip install -e ".[frameworks]"`, and these Debian packages:

    gcc-riscv64-unknown-elf g++ make libevent-dev libjson-c-dev zlib1g-dev
"""

import argparse
import logging
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
from litex.build.sim.config import SimConfig
from litex.soc import cores, software
from litex.soc.integration import export as litex_export
from litex.soc.integration.common import get_mem_data
from soc import CLOCK_HZ, SimulatedSoC

from mark1 import data
from mark1.driver.packing import pack_samples
from mark1.export import export
from mark1.model import GoldenModel
from mark1.sim.toolchain import tool_environment

HERE = Path(__file__).absolute().parent


def c_array(declaration, values):
    braces = str(np.asarray(values).tolist()).replace("[", "{").replace("]", "}")
    return f"static const {declaration} = {braces};\n"


def samples_header(design, pictures, labels, training, raced):
    """The first `training` samples are learned. Plain C gets its S-values already unpacked."""
    packed = pack_samples(design, pictures, None, learn=False)[:, 1:]
    return (
        f"enum {{ SAMPLES = {len(labels)}, TRAINING = {training}, RACED = {raced} }};\n"
        + c_array("uint8_t pictures[SAMPLES][MARK1_CORE_PICTURE_BYTES]", packed)
        + c_array("uint8_t labels[SAMPLES]", labels)
        + c_array(
            f"uint8_t retinas[RACED][{pictures[0].size}]", pictures[:raced].reshape(raced, -1)
        )
    )


def wiring_header(design):
    """Places on the retina, for plain.c. Each stencil has three taps of +1 and two of -1."""
    columns, settings = design.retina[1], design.training.settings()
    cells = list(product(design.cell_spans(0), design.cell_spans(1)))
    windows = [y * columns + x for cell in cells for y, x in product(*cell)]
    stencils = [[*(t.dy * columns + t.dx for t in s.taps), s.threshold] for s in design.stencils]
    return (
        f"enum {{ STENCILS = {len(stencils)}, CELLS = {len(cells)}, "
        f"STEP = {settings.step}, MARGIN = {settings.margin} }};\n"
        + c_array("int8_t stencils[STENCILS][6]", stencils)
        + c_array("uint8_t windows[]", windows)
        + c_array("uint8_t cell_ends[CELLS]", np.cumsum([len(y) * len(x) for y, x in cells]))
    )


def compile_firmware(soc, folder):
    """With LiteX's start-up code and headers, but without its BIOS and C library."""
    (folder / "generated").mkdir(exist_ok=True)
    for name, text in {
        "csr.h": litex_export.get_csr_header(soc.csr_regions, soc.constants, soc.mem_map["csr"]),
        "mem.h": litex_export.get_mem_header(soc.mem_regions),
        "soc.h": litex_export.get_soc_header(soc.constants),
        "regions.ld": litex_export.get_linker_regions(soc.mem_regions),
    }.items():
        (folder / "generated" / name).write_text(text)
    cpu = Path(cores.__path__[0]) / "cpu/vexriscv"
    includes = [".", "core", cpu, Path(software.__path__[0]) / "include"]
    sources = [cpu / "crt0.S", HERE / "firmware.c", HERE / "plain.c", "core/mark1_core_driver.c"]
    flags = "-march=rv32im_zicsr -mabi=ilp32 -O2 -Wall -ffreestanding -nostdlib -o firmware.elf"
    gcc = ["riscv64-unknown-elf-gcc", *flags.split(), "-T", HERE / "firmware.ld", *sources]
    subprocess.run(gcc + [f"-I{path}" for path in includes], cwd=folder, check=True)
    objcopy = "riscv64-unknown-elf-objcopy -O binary firmware.elf firmware.bin"
    subprocess.run(objcopy.split(), cwd=folder, check=True)
    return get_mem_data(str(folder / "firmware.bin"), endianness="little")


def simulate(soc, folder):
    """The numbers that the firmware prints, by name."""
    config = SimConfig()
    config.add_clocker("sys_clk", freq_hz=CLOCK_HZ)
    config.add_module("serial2console", "serial")
    soc.build(build_dir=str(folder), sim_config=config, opt_level="O1", jobs=1, run=False)
    # The system's compiler finds the system's libevent, which that of mark1's Verilator would not.
    environment = {**tool_environment("verilator"), "MAKEFLAGS": "CXX=c++ LINK=c++"}
    environment["MAKEFLAGS"] += " VM_PARALLEL_BUILDS=0"  # One large file compiles sooner.
    with (folder / "build.log").open("w") as log:
        built = subprocess.run(
            ["bash", "build_sim.sh"], cwd=folder, env=environment, stdout=log, stderr=log
        )
    if built.returncode:
        sys.exit(f"LiteX could not compile its simulation: see {log.name}")
    # LiteX's console needs an input that stays open.
    with subprocess.Popen(
        ["obj_dir/Vsim"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as simulation:
        console = simulation.stdout.read()
    found = {name: int(word, 16) for name, word in re.findall(r"(\w+) = (\w{8})", console)}
    return found if "done" in found else sys.exit(f"The firmware did not finish:\n{console}")


def digest(weights):
    """As firmware.c's: FNV-1a of the weights' bytes, R-unit by R-unit."""
    value = 0x811C9DC5
    for byte in weights.T.astype(np.int8).tobytes():
        value = (value ^ byte) * 0x01000193 % 2**32
    return value


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--out", type=Path, default=Path("litex-build"), help="where to build")
    parser.add_argument("--board", default="ulx3s-85f", help="whose geometry the core gets")
    args, raced = parser.parse_args(), 24
    folder = args.out.absolute()
    logging.disable(logging.INFO)

    train, test = data.split(data.load("digits"))
    design, encoder, _ = data.derive(train, "digits")
    pictures, unseen = encoder.encode(train.inputs), encoder.encode(test.inputs)
    export("digits", folder / "core", bus="wishbone", board=args.board)
    every = np.concatenate([pictures, unseen]), np.concatenate([train.labels, test.labels])
    (folder / "samples.h").write_text(samples_header(design, *every, len(train), raced))
    (folder / "wiring.h").write_text(wiring_header(design))

    soc = SimulatedSoC(folder / "core/mark1_core.v")
    # LiteX always compiles the code for waveforms, which would take most of the time.
    (folder / "untraced.vlt").write_text('`verilator_config\ntracing_off -file "*"\n')
    soc.platform.add_source(str(folder / "untraced.vlt"), language="verilog")
    soc.finalize()
    soc.init_rom("rom", compile_firmware(soc, folder))
    print("Compiling and simulating the SoC, which takes about a minute.")
    found = simulate(soc, folder / "gateware")

    model = GoldenModel(design)
    model.learn(pictures[:raced], train.labels[:raced])
    expected = {"plain_weights": digest(model.read_weights())}
    model.learn(pictures[raced:], train.labels[raced:])
    expected["core_weights"] = digest(model.read_weights())
    expected["right"] = (model.classify(unseen).classes == test.labels).sum()
    if wrong := [name for name, value in expected.items() if found[name] != value]:
        sys.exit(f"These differ from the golden model's: {', '.join(wrong)}")

    plain, core = found["plain_cycles"], found["core_cycles"]
    epoch = (core + found["later_cycles"]) / len(train)
    print(f"CPU cycles for each of the first {raced} samples:")
    print(f"  in plain C     {plain / raced:9,.0f}")
    print(f"  with the core  {core / raced:9,.0f}, which is {plain / core:.0f} times fewer")
    print(f"The core learned all {len(train):,} samples once, at {epoch:,.0f} cycles each.")
    print(f"It then classified {found['right']} of {len(test)} unseen digits rightly.")
    print("Both ended with the golden model's weights.")


if __name__ == "__main__":
    main()
