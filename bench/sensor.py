"""A sensor's model on the iCEBreaker: the exported core with its encoder, placed and routed."""

import hashlib
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mark1.boards import BOARDS
from mark1.boards.chips import BLOCK_RAMS, CELLS, SPRAMS
from mark1.boards.flow import Flow
from mark1.boards.platforms import oscillator_mhz
from mark1.boards.pll import fastest_pll
from mark1.export import encoder_stage
from mark1.export.plans import Plan, plan_export
from mark1.gateware.export import AxiCore
from mark1.gateware.pipeline import registered
from mark1.gateware.ports import STATUS
from mark1.learn import PerceptronClassifier
from mark1.spec import cached_folder

from .common import table

BOARD = "icebreaker"
CLOCK_MHZ = 30
NUMBER = "float32"


class OnTwoPins(wiring.Component):
    """A core has more ports than the chip has pins. So that synthesis keeps all of it, a shift
    register drives every input, and every output goes into one parity bit."""

    rx: In(1)
    tx: Out(1)
    status: Out(STATUS)

    def __init__(self, core: AxiCore) -> None:
        self._core = core
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = core = self._core
        ports = [
            (member.flow, Value.cast(port)) for _, member, port in core.signature.flatten(core)
        ]
        inputs, outputs = (Cat(port for own, port in ports if own is flow) for flow in (In, Out))
        shifted = Signal(len(inputs), reset_less=True)
        m.d.sync += shifted.eq(Cat(self.rx, shifted))
        m.d.comb += inputs.eq(shifted)
        while len(outputs) > 1:
            fours = Cat(outputs[at:][:4].xor() for at in range(0, len(outputs), 4))
            outputs = registered(m, fours, "parity")
        m.d.comb += self.tx.eq(outputs)
        return m


def routed(core: AxiCore) -> dict[str, Any]:
    """What the core takes of the chip, and the highest clock that it then meets."""
    board = type("Bare", (type(BOARDS[BOARD]),), {"store": False})()
    pll = fastest_pll(board.chip.family, oscillator_mhz(board), CLOCK_MHZ)
    flow = Flow(OnTwoPins(core), board, pll)

    def route(folder: Path) -> None:
        flow.synthesise(folder / "work")
        routing = flow.route(folder / "work", seed=1, announce=print)
        if routing.error:
            raise routing.error
        (folder / "routed.json").write_text(json.dumps(routing.used | {"fmax": routing.fmax_mhz}))

    key = hashlib.sha256(flow.digest().encode()).hexdigest()[:24]
    return json.loads((cached_folder(f"bench/{key}", route) / "routed.json").read_text())


def sensor_core(path: Path) -> tuple[float, Plan, AxiCore]:
    """The test accuracy of the model that fits the board, and that model as it is exported."""
    with np.load(path) as file, tempfile.TemporaryDirectory() as folder:
        classifier = PerceptronClassifier(on="model", board=BOARD, random_state=0)
        classifier.fit(file["x_train"], file["y_train"]).save(saved := Path(folder, "sensor.mark1"))
        plan = plan_export(str(saved), board=BOARD, encoder=NUMBER, hop=1)
        score = classifier.score(file["x_test"], file["y_test"])
    stage = encoder_stage(plan.design, plan.raw)
    return score, plan, AxiCore(plan.design, plan.fit.geometry, encoder=stage)


def measure_sensor(path: Path) -> str:
    score, plan, core = sensor_core(path)
    used, room = routed(core), {need.resource: need.available for need in plan.fit.needs}
    if used["fmax"] < CLOCK_MHZ:
        raise SystemExit(f"the sensor's core does not close timing at {CLOCK_MHZ} MHz")
    cells = {
        "Tests, A-units": f"{len(plan.raw.encoder.tests)}, {plan.design.a_units:,}",
        "Test accuracy": f"{score:.1%}",
        **{
            kind[0].upper() + kind[1:]: f"{used[kind]:,} / {room[kind]:,}"
            for kind in (CELLS, BLOCK_RAMS, SPRAMS)
        },
        "Clock, and the highest, MHz": f"{CLOCK_MHZ}, {used['fmax']:.1f}",
        "Windows a second, at least": int(CLOCK_MHZ * 1e6 / core.encoder.cycles),
    }
    return f"""
This is {path.stem} with `--board {BOARD}`, exported with `--encoder {NUMBER} --hop 1`, and
placed and routed: the sliding window, the encoder and the core that learns, together. The counts
include a shift register and a parity tree that bring its ports to two pins. The rate is the clock
divided by the encoder's bound on its cycles.

{table(cells, [cells.values()])}
"""
