"""Each stage of the core by itself, against the golden model, with random stalls."""

import random
import re
from dataclasses import replace

import cocotb
import numpy as np
import pytest
from amaranth import Module
from amaranth.back import rtlil
from amaranth.lib import wiring
from cocotb.triggers import ClockCycles, RisingEdge

from mark1.driver.packing import unpack_answers
from mark1.gateware import Device
from mark1.gateware.a_units import AUnitArray
from mark1.gateware.fifo import CommitFifo
from mark1.gateware.queue import UnitQueue
from mark1.gateware.r_units import RUnits
from mark1.gateware.stencils import Stencils
from mark1.gateware.unpacker import Unpacker
from mark1.gateware.viewer import Viewer
from mark1.model import GoldenModel, a_values
from mark1.spec import Activation, Geometry, Layout, Stencil, Tap
from mark1.spec.packets import answer_bytes
from tests.benches import bench_arguments, pulse, receive, run_bench, send, start
from tests.designs import COUNTING, TINY, random_design, random_samples, sample_beats

UNEVEN = replace(TINY, retina=(9, 11), s_bits=3, stride=(2, 1), cells=(3, 2))


def joined(values, bits):
    return sum(int(value) << bits * at for at, value in enumerate(np.ravel(values)))


def bits_of(shape, **fields):
    return shape.const(fields).as_bits()


def run_stage(component, bench, tmp_path, layout, **arguments):
    """The bench is also given the shape of each stream's payload."""
    ports = {name: getattr(component, name) for name in component.signature.members}
    shapes = {
        name: port.payload.shape() for name, port in ports.items() if hasattr(port, "payload")
    }
    run_bench(component, bench, tmp_path, layout=layout, shapes=shapes, **arguments)


def stage_arguments():
    arguments = bench_arguments()
    layout = arguments["layout"]
    return layout, layout.design, arguments["shapes"], *random_samples(layout.design, 20)


class Chain(wiring.Component):
    """Two stages, with the ports that are not between them."""

    def __init__(self, first, second, between):
        self._parts, self._between = (first, second), between
        members = {**first.signature.members, **second.signature.members}
        super().__init__({name: member for name, member in members.items() if name != between})

    def elaborate(self, platform):
        m = Module()
        m.submodules += self._parts
        ends = [getattr(part, self._between) for part in self._parts]
        wiring.connect(m, *(end[0] if isinstance(end, list) else end for end in ends))
        for part in self._parts:
            for name in part.signature.members.keys() - {self._between}:
                if part.signature.members[name].is_port:
                    m.d.comb += getattr(part, name).eq(getattr(self, name))
                else:
                    wiring.connect(m, wiring.flipped(getattr(self, name)), getattr(part, name))
        return m


@cocotb.test(timeout_time=500, timeout_unit="us")
async def keeps_what_is_committed(dut):
    await start(dut, i_valid=0, o_ready=0, commit=0, discard=0)
    packets = [(random.randbytes(random.randint(1, 9)), random.random() < 0.6) for _ in range(80)]

    async def write():
        for packet, kept in packets:
            await send(dut, "i", packet, stall=0.1)
            await pulse(dut, dut.commit if kept else dut.discard)

    cocotb.start_soon(write())
    expected = b"".join(packet for packet, kept in packets if kept)
    assert bytes(await receive(dut, "o", len(expected), stall=0.6)) == expected


def test_the_fifo_keeps_what_is_committed(tmp_path):
    run_bench(CommitFifo(8, 16), keeps_what_is_committed, tmp_path)


@cocotb.test(timeout_time=500, timeout_unit="us")
async def unpacks(dut):
    layout, design, shapes, pictures, labels = stage_arguments()
    await start(dut, samples_valid=0, rows_ready=0, headers_ready=0)
    cocotb.start_soon(send(dut, "samples", sample_beats(layout, pictures, labels)))
    headers = cocotb.start_soon(receive(dut, "headers", len(labels), stall=0.99))
    for picture in pictures:
        rows = [shapes["rows"].from_bits(bits) for bits in await receive(dut, "rows", len(picture))]
        assert [row.s_units for row in rows] == [joined(row, design.s_bits) for row in picture]
    assert [shapes["headers"].from_bits(bits).label for bits in await headers] == labels.tolist()


@pytest.mark.parametrize("design", [TINY, UNEVEN], ids=["rows under a byte", "rows over a byte"])
@pytest.mark.parametrize("sample_bytes", [1, 2, 7])
def test_the_unpacker_gives_rows_and_headers(design, sample_bytes, tmp_path):
    layout = Layout(design, Geometry(sample_bytes=sample_bytes))
    run_stage(Unpacker(layout), unpacks, tmp_path, layout)


def cells_in_scan_order(design):
    for column, xs in enumerate(design.cell_spans(1)):
        for row, ys in enumerate(design.cell_spans(0)):
            yield row * design.cells[1] + column, [(y, x) for y in ys for x in xs]


def window_at(design, picture, y, x):
    return picture[y * design.stride[0] :, x * design.stride[1] :][
        : design.window[0], : design.window[1]
    ]


@cocotb.test(timeout_time=500, timeout_unit="us")
async def scans(dut):
    layout, design, shapes, pictures, _ = stage_arguments()
    await start(dut, rows_valid=0, views_ready=0)
    rows = [
        bits_of(shapes["rows"], s_units=joined(row, design.s_bits), index=y, last=y == len(p) - 1)
        for p in pictures
        for y, row in enumerate(p)
    ]
    cocotb.start_soon(send(dut, "rows", rows))
    for picture in pictures:
        for cell, positions in cells_in_scan_order(design):
            windows, closed = [], False
            while not closed:
                view = shapes["views"].from_bits(*await receive(dut, "views", 1))
                s_units = np.array([list(row) for row in view.s_units])
                lanes = [lane for lane in range(layout.positions) if view.inside >> lane & 1]
                windows += [window_at(design, s_units, 0, lane).tolist() for lane in lanes]
                closed = view.place.closes
            assert view.place.cell == cell
            assert view.place.last == (cell == design.cell_count - 1)
            assert windows == [window_at(design, picture, *at).tolist() for at in positions]


@pytest.mark.parametrize(
    ("positions", "columns", "strips"), [(1, 2, 1), (3, 2, 1), (1, 2, 2), (2, 5, 2), (3, 4, 3)]
)
def test_the_viewer_shows_each_window_of_each_cell(positions, columns, strips, tmp_path):
    design = replace(UNEVEN, cells=(3, columns))
    layout = Layout(design, Geometry(positions=positions, strips=strips))
    run_stage(Viewer(layout), scans, tmp_path, layout)


@cocotb.test(timeout_time=500, timeout_unit="us")
async def weighs(dut):
    design, delay = (bench_arguments()[name] for name in ("design", "delay"))
    windows = np.arange(2**8, dtype=np.uint8).reshape(-1, 1, 1)
    await start(dut, enabled=1, window=0)
    found = []
    for window in [*windows, *windows[:delay]]:
        dut.window.value = joined(window, design.s_bits)
        await RisingEdge(dut.clk)
        found.append(dut.values.value)
    expected = [joined(values, design.activation.bits) for values in a_values(design, windows)]
    assert len(set(expected)) > 2
    assert [int(values) for values in found[delay:]] == expected


@pytest.mark.parametrize(
    "activation",
    [
        ("step",),
        ("identity", 6, 1),
        ("piecewise-linear", 4, 7),
        ("sigmoid", 8, 4),
        ("gaussian", 3, 5),
    ],
    ids=lambda activation: activation[0],
)
def test_the_stencils_follow_each_curve_at_every_drive(activation, tmp_path):
    stencils = (Stencil((Tap(0, 0, 1),), 100), Stencil((Tap(0, 0, -5), Tap(0, 0, 2)), -400))
    design = replace(
        TINY, retina=(1, 1), s_bits=8, window=(1, 1), cells=(1, 1), wiring=None, stencils=stencils,
        activation=Activation(*activation),
    )  # fmt: skip
    component = Stencils(design)
    run_bench(component, weighs, tmp_path, design=design, delay=component.delay)


@cocotb.test(timeout_time=900, timeout_unit="us")
async def lists_active_units(dut):
    _, design, shapes, pictures, _ = stage_arguments()
    await start(dut, views_valid=0, units_ready=0, replay=0, release=0)
    views = [
        bits_of(
            shapes["views"],
            s_units=window_at(design, picture, *at).tolist(),
            inside=1,
            place={
                "cell": cell,
                "closes": at == positions[-1],
                "last": cell == design.cell_count - 1,
            },
        )
        for picture in pictures
        for cell, positions in cells_in_scan_order(design)
        for at in positions
    ]
    cocotb.start_soon(send(dut, "views", views, stall=0.05))
    await ClockCycles(dut.clk, 600)  # The queue fills, and must hold the array back.
    for values in a_values(design, pictures):
        for then in [dut.replay] * random.randrange(3) + [dut.release]:
            units = []
            while not (unit := shapes["units"].from_bits(*await receive(dut, "units", 1))).end:
                units.append(unit.unit)
            assert sorted(units) == np.flatnonzero(values).tolist()
            await pulse(dut, then)


@pytest.mark.parametrize("queue_bits", [2, 64])
@pytest.mark.parametrize("design", [TINY, COUNTING], ids=["maximum", "counting"])
def test_the_array_and_queue_list_each_active_unit_as_often_as_asked(design, queue_bits, tmp_path):
    layout = Layout(design, Geometry(queue_bits=queue_bits))
    chain = Chain(AUnitArray(layout), UnitQueue(layout, 0), "chunks")
    run_stage(chain, lists_active_units, tmp_path, layout)


@cocotb.test(timeout_time=900, timeout_unit="us")
async def decides_and_corrects(dut):
    _, design, shapes, pictures, labels = stage_arguments()
    idle = dict.fromkeys(["hold", "visit", "access", "word", "lane"], 0)
    await start(
        dut, units_0_valid=0, headers_valid=0, answers_ready=0,
        settings=bench_arguments()["settings"],
        **{f"weight_port_{name}": value for name, value in idle.items()},
    )  # fmt: skip

    async def act_as_the_queue():
        for values in a_values(design, pictures):
            units = [bits_of(shapes["units_0"], unit=int(unit)) for unit in np.flatnonzero(values)]
            while True:
                await send(dut, "units_0", [*units, bits_of(shapes["units_0"], end=1)])
                while not (dut.replay.value or dut.release.value):
                    await RisingEdge(dut.clk)
                if dut.release.value:
                    break

    async def act_as_the_unpacker():
        await send(
            dut, "headers", [bits_of(shapes["headers"], label=int(n), learn=1) for n in labels]
        )

    cocotb.start_soon(act_as_the_queue())
    cocotb.start_soon(act_as_the_unpacker())
    answers = await receive(dut, "answers", len(labels))
    found = unpack_answers(
        design, b"".join(a.to_bytes(answer_bytes(design), "little") for a in answers)
    )
    for ours, models in zip(found, GoldenModel(design).learn(pictures, labels), strict=True):
        assert ours.tolist() == models.tolist()
    assert found.leads.any()


def test_the_r_units_decide_and_correct(tmp_path):
    layout = Layout(TINY, Geometry(words=2))
    r_units = RUnits(layout, [[0] * TINY.r_units] * (TINY.a_units + 1), frozen=False)
    settings = bits_of(r_units.settings.shape(), mode=1, step=2, margin=TINY.training.margin)
    run_stage(r_units, decides_and_corrects, tmp_path, layout, settings=settings)


@pytest.mark.parametrize("seed", range(12))
def test_the_layout_lists_the_devices_memories(seed):
    design, geometry = random_design(seed)
    text = rtlil.convert(Device(design, geometry))
    built = re.findall(r"memory width (\d+) size (\d+) \\(\w+)", text)
    sizes = [
        (int(width), int(depth)) for width, depth, name in built if not name.endswith("_table")
    ]
    assert sorted(sizes) == sorted(memory[1:] for memory in Layout(design, geometry).memories())
