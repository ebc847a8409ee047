"""`python -m bench.calibrate_export` fits the costs of an exported core's logic to Yosys's.

It prints what to paste into `mark1.boards.exported`, and the error on each encoder and core.
"""

import hashlib
import re
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import lsq_linear
from sklearn.datasets import load_digits, load_wine

from mark1 import data
from mark1.backends import BackEnd
from mark1.boards import BOARDS, toolchain
from mark1.boards.chips import BLOCK_RAMS, CELLS, Family
from mark1.boards.exported import ENCODER_COSTS, estimate_core
from mark1.export import RawFormat, encoder_stage
from mark1.export.plans import measure
from mark1.gateware.export import AxiCore, Number
from mark1.gateware.export.packet_filter import buffer_depth
from mark1.gateware.verilog import to_verilog
from mark1.spec import Design, Stencil, Tap, cached_folder, stock_design
from mark1.spec.packets import sample_bytes

FITTED = (
    ("digits", "uint8"),
    ("wine", "float32"),
    ("gestures", "int16"),
    ("levels", "int16"),
    ("figures", "uint8"),
    ("wine", "float64"),
    ("gestures", "float64"),
    ("colours", "uint8"),
    ("digits", "float64"),
    ("cropped figures", "uint8"),
)
HELD_OUT = (
    ("cropped digits", "int16"),
    ("figures", "uint16"),
    ("wine", "int16"),
    ("gestures", "float32"),
    ("levels", "float32"),
)
COUNTED = {
    "register bits": 0.7,
    "sum bits": 1,
    "choice bits": 0.4,
    "lookup bits": 0.1,
    "multiplier bits": 2,
    "memory bits": 1.5,
    "ROM bits": 0.1,
}
"""Cells for one of each, by rule of thumb. The fit leans on these where data is thin."""
LEANING = 0.15


@cache
def fitted(source):
    """The design and the encoder that mark1 derives for a small data set."""
    if source.startswith("cropped "):
        design, encoder = fitted(source.removeprefix("cropped "))
        return design, replace(encoder, framing=data.Framing.CROP)
    rng = np.random.default_rng(0)
    images, labels = load_digits().images[:150], load_digits().target[:150]
    if source == "wine":
        rows, labels = load_wine(return_X_y=True)
        names = tuple(data.schema.Column(f"x{n}") for n in range(rows.shape[1]))
        inputs = data.Table(data.Schema(names), tuple(rows.T))
    elif source == "gestures":
        labels = rng.integers(3, size=150)
        phases = np.arange(48) * (labels[:, None, None] + 1) / 4 + rng.random((150, 2, 1)) * 6
        inputs = data.Signals(np.rint(900 * np.sin(phases) + rng.normal(0, 300, phases.shape)))
    elif source == "figures":
        inputs = data.Images(np.kron(images * 15, np.ones((5, 5))).astype(np.uint8))
    elif source == "colours":
        tints = rng.random((10, 1, 1, 3))[labels] * 200 + rng.random((150, 16, 16, 3)) * 55
        inputs = data.Images(tints.astype(np.uint8))
    else:
        inputs = data.Images(images)
    if source == "levels":
        design = Design(
            retina=(8, 8),
            s_bits=4,
            window=(1, 1),
            stencils=(Stencil((Tap(0, 0, 1),), 1),),
            r_units=10,
        )
        return design, data.LevelEncoder.fit(inputs, design.retina, design.s_bits)
    # Only a signal's full design is too large for the chip that whole cores are measured on.
    fits = BackEnd("model", board="icebreaker").fits if source == "gestures" else None
    design, encoder, _ = data.derive(data.labels.labelled(inputs, labels), fits=fits)
    return design, encoder


def synthesised(component):
    """The logic cells and block RAMs that it takes on an iCE40, after packing."""
    verilog = to_verilog(component, "top")

    def count(folder):
        (folder / "top.v").write_text(verilog)
        script = "read_verilog top.v; synth_ice40 -top top -json top.json"
        toolchain.run(["yosys", "-p", script], folder / "yosys.log")
        pack = "nextpnr-ice40 --up5k --package sg48 --pack-only --json top.json"
        toolchain.run(pack.split(), folder / "pack.log")
        (folder / "top.json").unlink()

    key = hashlib.sha256((toolchain.version("yosys") + verilog).encode()).hexdigest()[:24]
    log = (cached_folder(f"bench/{key}", count) / "pack.log").read_text()
    used = dict(re.findall(r"ICESTORM_(\w+): +(\d+)/", log))
    return {CELLS: int(used["LC"]), BLOCK_RAMS: int(used["RAM"])}


def stage_for(source, number):
    design, encoder = fitted(source)
    return encoder_stage(design, RawFormat(encoder, Number(number)))


def encoder_counts(source, number):
    """What is estimated for an encoder alone, and what it takes."""
    estimated = measure(stage_for(source, number)).uses(Family.ICE40)
    return estimated, synthesised(stage_for(source, number))


def core_counts(source, number=None, frozen=False):
    """The same for a whole core, of a data set's design or of a stock one."""
    design = stock_design(source) if source.startswith("mnist") else fitted(source)[0]
    stage = stage_for(source, number) if number else None
    fit = estimate_core(
        design,
        BOARDS["ice40-hx8k" if frozen else "icebreaker"],
        buffer_depth=buffer_depth(stage.packet_bytes if stage else sample_bytes(design)),
        frozen=frozen,
        encoding=measure(stage) if stage else None,
    )
    shape = design.a_units + 1, design.r_units
    weights = np.random.default_rng(0).integers(*design.weight_range, shape).tolist()
    core = AxiCore(
        design,
        fit.geometry,
        weights=weights if frozen else None,
        frozen=frozen,
        encoder=stage_for(source, number) if number else None,
    )
    return {need.resource: need.used for need in fit.needs}, synthesised(core)


CORES = (
    ("mnist-tiny", None, False),
    ("mnist-tiny", None, True),
    ("wine", None, True),
    ("wine", "float32", False),
    ("gestures", "int16", False),
)


def main() -> None:
    rows = []
    for case in FITTED:
        sizes = measure(stage_for(*case)).part_sizes(Family.ICE40)
        cells = synthesised(stage_for(*case))[CELLS]
        rows.append([sizes[part] * COUNTED[part] / cells for part in ENCODER_COSTS])
    equations = np.vstack([rows, LEANING * np.eye(len(COUNTED))])
    wanted = np.concatenate([np.ones(len(rows)), np.full(len(COUNTED), LEANING)])
    factors = lsq_linear(equations, wanted, bounds=(0.1, 4)).x
    for part, factor in zip(ENCODER_COSTS, factors, strict=True):
        ENCODER_COSTS[part] = round(factor * COUNTED[part], 2)
        print(f'    "{part}": {ENCODER_COSTS[part]:g},')
    for label, counts, cases in (
        ("Fitted", encoder_counts, FITTED),
        ("Held out", encoder_counts, HELD_OUT),
        ("Whole core", core_counts, CORES),
    ):
        for case in cases:
            estimated, real = counts(*case)
            print(
                f"{label} {case}: {real[CELLS]} cells, {estimated[CELLS] / real[CELLS] - 1:+.0%}; "
                f"{real[BLOCK_RAMS]} block RAMs, {estimated[BLOCK_RAMS] - real[BLOCK_RAMS]:+}",
                flush=True,
            )


if __name__ == "__main__":
    main()
