"""`python -m bench.calibrate` fits the costs in `mark1.boards.logic` to synthesised designs.

It prints the table to paste there, and the errors on further designs that the fit never saw.
"""

import hashlib
import json
import random
from dataclasses import replace

import numpy as np
from scipy.optimize import nnls

from mark1.boards import BOARDS, Estimate, estimate
from mark1.boards.builds import make_flow
from mark1.boards.chips import CELLS
from mark1.spec import Activation, Design, Geometry, RandomWiring, Rule, Training, cached_folder

BOARD = BOARDS["ice40-hx8k"]
FITTED, HELD_OUT = (0, 1, 2, 3, 4, 5, 11), (15, 16, 17)

COUNTED = {
    "device": 1400,
    "store": 350,
    "sdram": 620,
    "packed": 210,
    "tap groups": 1,
    "adder bits": 1.3,
    "pool bits": 2,
    "maximum bits": 2,
    "tally bits": 2.1,
    "table bits": 0.3,
    "retina bits": 1.5,
    "banks": 120,
    "queue bits": 2,
    "word bits": 4,
    "bias bits": 2,
    "score bits": 1.8,
    "product bits": 3,
    "delta bits": 3,
    "memory mux bits": 0.7,
}
"""Cells for one of each, as read off the gateware. The fit leans on these where data is thin."""
LEANING = 0.03
STENCILS = ((300, 700), (16, 64), (100, 300), (100, 250), (30, 70), (8, 16))


def random_target(seed: int) -> tuple[Design, Geometry]:
    """Six kinds in turn, with random sizes: conjunctions that are many, few, or on a wide
    geometry; sums of binary and of grey S-units; and graded A-units."""
    rng, kind = random.Random(seed), seed % 6
    conjunctive = kind < 3
    s_bits = 1 if kind < 4 else rng.choice([3, 5, 8])
    window = rng.randint(4, 10 if s_bits == 1 else 5), rng.randint(4, 10 if s_bits == 1 else 5)
    retina = rng.randint(16, 32), rng.randint(16, 32) if s_bits == 1 else rng.randint(7, 9)
    excitatory, inhibitory = rng.randint(3, 4), rng.randint(2, 4)
    curve = ["identity", "sigmoid"][seed // 6 % 2]
    delta = kind in (1, 5) and rng.random() < 0.7
    design = Design(
        retina=retina,
        s_bits=s_bits,
        window=window,
        cells=(rng.randint(1, 4), rng.randint(1, 3)),
        wiring=RandomWiring(
            stencils=rng.randint(*STENCILS[kind]),
            excitatory=excitatory,
            inhibitory=inhibitory,
            threshold=excitatory if conjunctive else 1 << s_bits - 1,
        ),
        activation=Activation(curve, rng.randint(3, 6), s_bits) if kind == 5 else Activation(),
        r_units=rng.randint(2, 5 if kind == 5 else 16),
        weight_bits=rng.randint(6, 14),
        rules=tuple(Rule) if delta else (Rule.WINNER, Rule.ROSENBLATT, Rule.HEBB),
        training=Training(margin=1),
    )
    geometry = Geometry(
        positions=rng.randint(2, 3) if kind == 2 else 1,
        banks=rng.randint(2, 4) if kind == 2 else 1,
        words=rng.choice([1, 1, 2, 3]),
        queue_bits=rng.choice([16, 32, 64]),
        ram_style="block",
    )
    return design, geometry


def planned_for(seed: int) -> Estimate:
    design, geometry = random_target(seed)
    return replace(estimate(design, BOARD), geometry=geometry)


def packed_cells(planned: Estimate) -> int:
    flow = make_flow(planned, planned.clock_mhz)
    key = hashlib.sha256(flow.digest().encode()).hexdigest()[:24]

    def count(folder):
        flow.synthesise(folder / "work")
        (folder / "counts.json").write_text(json.dumps(flow.count(folder / "work")))

    return json.loads((cached_folder(f"bench/{key}", count) / "counts.json").read_text())[CELLS]


def relative_sizes(seeds: tuple[int, ...]) -> np.ndarray:
    """A row for each design, which times the right costs gives 1."""
    rows = []
    for planned in (planned_for(seed) for seed in seeds):
        sizes = planned.board.fitting(planned.design).part_sizes(planned.geometry)
        rows.append(np.array([sizes[part] for part in COUNTED]) / packed_cells(planned))
    return np.array(rows)


def main() -> None:
    counted = np.array([*COUNTED.values()])
    fitted, held_out = relative_sizes(FITTED), relative_sizes(HELD_OUT)
    equations = np.vstack([fitted * counted, LEANING * np.eye(len(counted))])
    wanted = np.concatenate([np.ones(len(fitted)), np.full(len(counted), LEANING)])
    costs = counted * nnls(equations, wanted)[0]
    for label, rows in ("Fitted", fitted), ("Held out", held_out):
        print(f"{label}:", *(f"{error:+.0%}" for error in rows @ costs - 1))
    for part, cost in zip(COUNTED, costs, strict=True):
        print(f'    "{part}": {round(cost, 2):g},')


if __name__ == "__main__":
    main()
