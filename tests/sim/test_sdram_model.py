"""The SDRAM's model, given commands by hand, and a controller that was built for another clock."""

import pytest
from amaranth.sim import Simulator

from mark1.gateware.store.sdram import SdramPort
from mark1.sim.attached import Attached
from mark1.sim.sdram_model import SdramModel
from mark1.sim.virtual_sdram import Misuse

CLOCK_HZ = 100e6
ACTIVATE, REFRESH, READ = {"ras": 1}, {"ras": 1, "cas": 1}, {"cas": 1}
WRITE = {"cas": 1, "we": 1, "dq_oe": 1}
PRECHARGE = {"ras": 1, "we": 1, "address": 1 << 10}
MODE = {"ras": 1, "cas": 1, "we": 1, "address": 0x30}
POWER_UP = [20_000]
START = [*POWER_UP, PRECHARGE, 1, *[REFRESH, 6] * 8, MODE, 1]
"""A number stands for that many cycles without a command. Each wait here is the shortest."""
SOUND = [*START, ACTIVATE, 1, READ, 4, WRITE, 1, PRECHARGE, 1, ACTIVATE, 4, PRECHARGE, 1, REFRESH]

MISUSES = [
    (Misuse.NONE, [*SOUND, 780, REFRESH]),
    (Misuse.COMMAND_DURING_POWER_UP, [19_990, PRECHARGE]),
    (Misuse.NOT_INITIALISED, [*POWER_UP, REFRESH]),
    (Misuse.NOT_INITIALISED, [*START[:-2], ACTIVATE]),
    (Misuse.NOT_INITIALISED, [*START[:-4], MODE, 1, ACTIVATE]),
    (Misuse.UNMODELLED_MODE, [*START, MODE | {"address": 0x20}]),
    (Misuse.UNMODELLED_MODE, [*START, ACTIVATE, 1, READ | {"address": 1 << 10}]),
    (Misuse.BANK_ALREADY_OPEN, [*START, ACTIVATE, 9, ACTIVATE]),
    (Misuse.BANK_ALREADY_OPEN, [*START, ACTIVATE, 9, REFRESH]),
    (Misuse.BANK_NOT_OPEN, [*START, ACTIVATE, 1, READ | {"bank": 1}]),
    (Misuse.TOO_SOON_AFTER_PRECHARGE, [*START, ACTIVATE, 9, PRECHARGE, ACTIVATE]),
    (Misuse.TOO_SOON_AFTER_REFRESH, [*START, REFRESH, 5, ACTIVATE]),
    (Misuse.TOO_SOON_AFTER_MODE, [*START[:-1], ACTIVATE]),
    (Misuse.ACTIVATE_TOO_SOON, [*START, ACTIVATE, ACTIVATE | {"bank": 1}]),
    (Misuse.ACCESS_TOO_SOON, [*START, ACTIVATE, READ]),
    (Misuse.PRECHARGE_TOO_SOON, [*START, ACTIVATE, 3, PRECHARGE]),
    (Misuse.PRECHARGE_TOO_SOON_AFTER_WRITE, [*START, ACTIVATE, 9, WRITE, PRECHARGE]),
    (Misuse.REFRESH_MISSED, [*SOUND, 782, REFRESH]),
    (Misuse.BUS_CONTENTION, [*START, ACTIVATE, 1, READ, 3, WRITE]),
    (Misuse.FLOATING_INPUT, [*START, ACTIVATE, 1, WRITE | {"dq_oe": 0}]),
    (Misuse.DATA_MASKED, [*START, ACTIVATE, 1, WRITE | {"mask": 1}]),
]


def simulate(component, bench):
    simulator = Simulator(component)
    simulator.add_clock(1 / CLOCK_HZ)
    simulator.add_testbench(bench)
    simulator.run()


def test_every_misuse_is_shown():
    assert {misuse for misuse, _ in MISUSES} == set(Misuse)


@pytest.mark.parametrize(("misuse", "steps"), MISUSES, ids=[misuse.name for misuse, _ in MISUSES])
def test_a_misuse_is_latched(misuse, steps):
    model = SdramModel(CLOCK_HZ)

    async def bench(sim):
        for number, step in enumerate([*steps, 3]):
            levels = dict.fromkeys(("ras", "cas", "we", "bank", "address", "dq_oe"), 0)
            levels |= {"mask": number == 0} | (step if isinstance(step, dict) else {})
            for pin, level in levels.items():
                sim.set(getattr(model.pins, pin), level)
            await sim.tick().repeat(1 if isinstance(step, dict) else step)
        assert Misuse(sim.get(model.misuse)) is misuse

    simulate(model, bench)


@pytest.mark.parametrize(
    ("built_for", "misuse"),
    [(20e6, Misuse.NONE), (19e6, Misuse.COMMAND_DURING_POWER_UP), (24e6, Misuse.REFRESH_MISSED)],
)
def test_a_controller_for_another_clock_is_caught(built_for, misuse):
    joined = Attached(SdramPort(50, built_for), "sdram", SdramModel(20e6), resets=True)

    async def bench(sim):
        await sim.tick().repeat(6000)
        assert Misuse(sim.get(joined.misuse)) is misuse

    simulate(joined, bench)
