"""`mark1 export`, as its users meet it."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from amaranth.sim import Simulator

from mark1.boards import toolchain
from mark1.boards.board import FpgaBoard
from mark1.export.vectors import make_vectors
from mark1.gateware import Core
from mark1.gateware.export import AxiCore
from mark1.gateware.export.files import core_files
from mark1.gateware.export.register_map import REGISTER_MAP
from mark1.learn import load_model
from mark1.models.model_file import save_model
from mark1.models.progress import Progress
from mark1.spec import Geometry, Layout, Register, Rule, Training, design_to_toml
from mark1.spec.registers import ADAPTER_BASE, weight_address
from tests.designs import TINY, random_design
from tests.exports import lint, run_testbench, shell
from tests.runs import TRAIN, mark1


@pytest.fixture
def trained(workplace):
    assert mark1(f"{TRAIN} --epochs 1 --out tiny.model").status == 0


def exported(options):
    status, _, err = mark1(f"export --out core {options}")
    assert status == 0, err
    return Path("core")


def test_a_design_becomes_one_file_that_passes_its_testbench_and_lint(workplace):
    design = replace(TINY, name="verilator lint_on */ `x")
    Path("odd.toml").write_text(design_to_toml(design))
    folder = exported("--design odd.toml --name my_core")
    verilog = (folder / "my_core.v").read_text()
    top, *parts = re.findall(r"^\s*module (\S+)", verilog, re.MULTILINE)
    assert top == "my_core"
    assert {part.partition(".")[0] for part in parts} == {"\\my_core"}
    assert not re.search(r"\.py\b|\w/\w", verilog), "it names a file of this machine"
    assert run_testbench(folder) == "PASS"
    assert shell("iverilog -g2012 *.v && vvp a.out", folder).stdout == "PASS\n"
    lint(folder, "my_core")
    assert (exported("--design odd.toml --name my_core") / "my_core.v").read_text() == verilog


@pytest.mark.slow
def test_two_cores_share_a_project_even_if_they_are_named_as_their_parts_are(workplace):
    exported("--design tiny.toml --name core")
    folder = exported("--design digits --name axi")
    for name in ("core", "axi"):
        done = shell(f"iverilog -s {name}_tb *.v && vvp a.out", folder)
        assert (done.stdout, done.stderr) == ("PASS\n", "")
        lint(folder, name)


def test_the_ports_keep_their_order_for_those_who_connect_by_position(workplace):
    verilog = (exported("--design tiny.toml") / "mark1_core.v").read_text()
    ports = re.findall(r"put wire (?:\S+ )?(\w+)", verilog.partition(");")[0])
    assert ports[:6] == ["aclk", "aresetn"] + [
        f"s_axis_{signal}" for signal in ("tdata", "tlast", "tvalid", "tready")
    ]
    assert ports[-2:] == ["status_dropped", "irq"]


def test_only_trained_weights_have_contents_at_power_up(trained):
    def preloaded(design):
        verilog = (exported(f"--design {design}") / "mark1_core.v").read_text()
        return set(re.findall(r"(\w+)\[0\] = \d+'", verilog))

    assert preloaded("tiny.toml") == set()
    assert preloaded("tiny.model") == {"weights"}


def test_the_printed_command_tests_that_core_and_no_other_file_in_its_folder(workplace):
    (exported("--design tiny.toml --name other") / "other.v").write_text("broken")
    command = mark1("export --design tiny.toml --out core").err.splitlines()[-1]
    assert shell(command, Path()).stdout == "PASS\n"


@pytest.mark.parametrize("options", ["", "--frozen", "--encoder", "--frozen --encoder float32"])
def test_a_model_starts_trained(trained, options):
    folder = exported(f"--design tiny.model {options}")
    assert run_testbench(folder) == "PASS"
    lint(folder)
    assert ("corrector" in (folder / "mark1_core.v").read_text()) == ("--frozen" not in options)
    lines = (folder / "mark1_core_weights.hex").read_text().splitlines()[1:]
    assert [int(line, 16) for line in lines] == (
        load_model("tiny.model").weights.T % 256
    ).ravel().tolist()


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        (r"(initial weights\[\d+\] = )\S+", r"\g<1>12'd1;", "FAIL: answer"),
        (r"assign m_axis_tvalid = .*", "assign m_axis_tvalid = 1'b0;", "FAIL: the core stopped"),
        (
            r"assign m_axis_weights_tlast = .*",
            "assign m_axis_weights_tlast = 1'b0;",
            "FAIL: weight",
        ),
        (r"assign s_axi_rdata = .*", "assign s_axi_rdata = 32'd0;", "FAIL: the word"),
    ],
)
def test_the_testbench_fails_a_broken_core(trained, right, wrong, complaint):
    path = exported("--design tiny.model") / "mark1_core.v"
    broken, changes = re.subn(right, wrong, path.read_text())
    assert changes
    path.write_text(broken)
    printed = run_testbench(path.parent)
    assert printed.startswith(complaint)
    assert "PASS" not in printed


@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 21))]
)
def test_any_design_in_any_geometry_passes_its_testbench_and_lint(seed, tmp_path):
    layout = Layout(*random_design(seed))
    core = AxiCore(layout.design, layout.geometry)
    vectors = make_vectors(core, layout, None, None)
    for name, text in core_files(core, "mark1_core", vectors, preset=False).items():
        (tmp_path / name).write_text(text)
    assert run_testbench(tmp_path) == "PASS"
    assert shell("iverilog -g2012 *.v && vvp a.out", tmp_path).stdout == "PASS\n"
    lint(tmp_path)


def test_the_c_header_agrees_with_the_spec(workplace):
    folder = exported("--design tiny.toml --name p")
    expected = {f"P_REG_{entry.name}": 4 * entry.word for entry in REGISTER_MAP} | {
        "P_REG_WEIGHT(1 + 1, 3 + 2)": 4 * weight_address(TINY, 2, 5),
        "P_REG_BIAS(0)": 4 * weight_address(TINY, 0, TINY.a_units),
        "P_REG_OUTPUT_HIGH(1)": 4 * 0x83,
        "P_FINGERPRINT >> 32": TINY.fingerprint >> 32,
        "P_PACKET_BYTES": 5,
        "p_answer_class(answer)": 2,
        "p_answer_corrected(answer)": 1,
        "p_answer_lead(answer)": -300,
    }
    prints = "".join(f'printf("%lld\\n", (long long)({name}));' for name in expected)
    (folder / "main.c").write_text(
        '#include <stdio.h>\n#include "p.h"\n'
        f"int main(void) {{ uint8_t answer[] = {{0x82, 0xd4, 0xfe, 0xff}}; {prints} }}\n"
    )
    done = shell("cc -std=c99 -Wall -Wextra -Wpedantic -Werror main.c && ./a.out", folder)
    assert done.stdout.split() == [*map(str, expected.values())], done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--name 9lives", "no Verilog identifier"),
        ("--name ../up", "no Verilog identifier"),
        ("--name logic", "is a Verilog keyword"),
        ("--design tiny.toml --frozen", "--frozen needs a trained model"),
        ("--design tiny.toml --encoder", "--encoder needs a trained model"),
        ("--design tiny.model --encoder int3", "must be one of uint8"),
        ("--design tiny.model --wiring-seed 5", "mean nothing with other wiring"),
        ("--design nothing", "neither a file nor a stock design"),
        ("--design tiny.toml --out tiny.toml", "cannot write"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(trained, options, message):
    status, _, err = mark1(f"export --out core {options}")
    assert status == 1
    assert message in err
    assert not Path("core").exists()


def test_a_checkpoint_is_refused_with_a_command_that_finishes_it(trained):
    model = load_model("tiny.model")
    save_model(
        replace(model, progress=Progress(last_weights=0 * model.weights), findings=None),
        Path("cut.model"),
    )
    status, _, err = mark1("export --out core --design cut.model --frozen")
    assert status == 1
    assert not Path("core").exists()
    command = re.search("`mark1 (.*)`", " ".join(err.split()))[1]
    assert command == "train stripes --resume cut.model"
    assert mark1(f"{command} --on model").status == 0
    exported("--design cut.model --frozen")
    assert (load_model("cut.model").weights == model.weights).all()


def after_reset(core, register):
    words = []

    async def read(ctx):
        ctx.set(core.bus.address, register)
        ctx.set(core.bus.valid, 1)
        words.extend(await ctx.tick().sample(core.bus.read_data).until(core.bus.ready))

    simulator = Simulator(core)
    simulator.add_clock(1e-6)
    simulator.add_testbench(read)
    simulator.run()
    return words[0]


@pytest.mark.parametrize(
    ("rule", "epochs", "register", "first", "last"),
    [
        ("winner", 2, Register.STEP, 4, 2),
        ("winner", 4, Register.STEP, 4, 1),
        ("delta", 2, Register.SHIFT, 4, 5),
    ],
)
def test_a_trained_core_goes_on_with_the_step_that_its_run_ended_on(
    workplace, rule, epochs, register, first, last
):
    training = Training(rule=rule, steps=(4, 2, 1), margin=20, shift=6)
    design = replace(TINY, rules=(Rule(rule),), training=training)
    Path("tiny.toml").write_text(design_to_toml(design))
    assert mark1(f"{TRAIN} --epochs {epochs} --out tiny.model").status == 0
    model = load_model("tiny.model")
    assert after_reset(Core(model.design, weights=model.weights.tolist()), register) == last
    assert after_reset(Core(model.design), register) == first
    folder = exported("--design tiny.model")
    assert f"{register.name} = {last} " in (folder / "mark1_core.md").read_text()
    assert run_testbench(folder) == "PASS"


def test_an_export_replaces_an_earlier_one_and_nothing_else(trained):
    folder = exported("--design tiny.model")
    (folder / "mark1_core_encoder.h").write_text("mine")
    exported("--design tiny.toml")
    assert not (folder / "mark1_core_encoder.c").exists()
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, _, err = mark1("export --out core --design tiny.model")
    assert status == 1
    assert "mark1 did not write it" in err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.fixture
def deep(workplace):
    """Yosys prefers LUTs for small memories, so these weights fill more than a block RAM."""
    wiring = replace(TINY.wiring, stencils=96)
    design = replace(TINY, wiring=wiring, stencils=(), cells=(4, 3), weight_bits=8)
    Path("deep.toml").write_text(design_to_toml(design))
    assert mark1("train stripes --design deep.toml --on model --out deep.model").status == 0


def memory_of_the_weights(folder, family):
    script = f"read_verilog mark1_core.v; synth_{family} -run :map_ffram"
    toolchain.run(["yosys", "-p", script], folder / "yosys.log")
    log = (folder / "yosys.log").read_text()
    return re.search(r"mapping memory \S+bank_0\.weights via (\S+)", log)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "options", "block_ram"),
    [
        ("ice40", "deep.toml", "RAM4K"),
        ("ice40", "deep.model --frozen", "RAM4K"),
        ("ecp5", "deep.model", "16KD"),
        ("xilinx", "deep.model", "BLOCKRAM"),
    ],
)
def test_weights_infer_as_block_ram(deep, family, options, block_ram):
    assert block_ram in memory_of_the_weights(exported(f"--design {options}"), family)


@pytest.mark.slow
def test_weights_in_spram_are_not_preloaded(deep, monkeypatch):
    monkeypatch.setattr(FpgaBoard, "geometry", lambda *_: Geometry(ram_style="huge"))
    options = "export --out core --design deep.model --board icebreaker"
    assert "cannot be preloaded: leave out --frozen" in mark1(f"{options} --frozen").err
    assert "send mark1_core_weights.hex on s_axis_weights" in mark1(options).err
    assert "SPRAM" in memory_of_the_weights(Path("core"), "ice40")


def test_the_manual_lists_every_register():
    docs = Path(__file__).parents[2] / "docs"
    embedding, protocol = ((docs / f"{p}.md").read_text("utf-8") for p in ("embedding", "protocol"))
    for entry in REGISTER_MAP:
        if entry.word < ADAPTER_BASE:
            name = re.sub("_(LOW|HIGH)$", "", entry.name)
            assert re.search(rf"`0x{entry.word:02x}`[^|]*\| {name} \|", protocol)
        else:
            assert f"| `0x{entry.offset:03x}` | {entry.name} | {entry.access} |" in embedding
