"""A whole `mark1 export`."""

from dataclasses import dataclass
from pathlib import Path

from mark1.boards import DoesNotFit, Estimate
from mark1.gateware.export import AxiCore, Bus
from mark1.gateware.export.files import MARK, core_files, hex_lines
from mark1.gateware.export.keywords import check_name
from mark1.gateware.export.weight_streams import beat_bits
from mark1.output.files import check_writable, write_atomically, writing
from mark1.spec import Design, Geometry, Layout, Mark1Error
from mark1.spec.errors import choose

from .driver_files import driver_files, weight_initialiser
from .encoder_files import encoder_files
from .number_choice import c_numbers
from .plans import plan_export
from .raw import RawFormat
from .stages import encoder_stage
from .vectors import make_vectors, stream_order

_OPTIONAL_FILES = (
    "encoder.c",
    "encoder.h",
    "encoder.md",
    "weights.hex",
    "weights.inc",
    "tb_weights.hex",
)
_CLOSE = 0.85


@dataclass(frozen=True)
class Export:
    design: Design
    files: list[Path]
    notes: list[str]


def export(
    design_name: str | None,
    folder: Path,
    *,
    name: str = "mark1_core",
    wiring_seed: int | None = None,
    board: str | None = None,
    frozen: bool = False,
    encoder: str | bool = False,
    hop: int | None = None,
    bus: str = Bus.AXI,
) -> Export:
    """`design_name` is a stock design, a TOML file or a model file. With `encoder`, the core takes
    raw inputs: as the named `Number`, or if it is True as the type that suits the model.
    With `hop`, a signal comes a time step at a time, and gets an answer every so many steps.
    With `board`, a core that does not fit that board's chip is refused. `bus` is a `Bus`."""
    check_name(name)
    bus = choose("bus", bus, Bus)
    plan = plan_export(
        design_name, wiring_seed=wiring_seed, board=board, frozen=frozen, encoder=encoder, hop=hop
    )
    design, model, raw = plan.design, plan.model, plan.raw
    geometry = plan.fit.geometry if plan.fit else Geometry()
    notes, files, weights = _check_fit(plan.fit) if plan.fit else [], {}, None
    if model is not None:
        weights = model.weights
        forms = [RawFormat(model.encoder, number) for number in c_numbers(model)]
        files = encoder_files(design, forms, model.labels, name, in_gateware=raw)
        in_order = stream_order(weights)
        files[f"{name}_weights.hex"] = hex_lines(in_order, beat_bits(design.weight_bits))
        files[f"{name}_weights.inc"] = weight_initialiser(in_order)
    if weights is not None and geometry.ram_style == "huge":
        if frozen:
            raise Mark1Error(
                f"on {board} the weights are in SPRAM, which cannot be preloaded: leave out "
                "--frozen and stream them in, or leave out --board to keep them in block RAM"
            )
        weights = None
        notes.append(
            f"On {board} the weights are in SPRAM, which cannot be preloaded. After each reset, "
            f"send {name}_weights.hex on s_axis_weights, or load {name}_weights.inc from C."
        )
    core = AxiCore(
        design,
        geometry,
        weights=None if weights is None else weights.tolist(),
        frozen=frozen,
        encoder=encoder_stage(design, raw) if raw else None,
        bus=bus,
    )
    vectors = make_vectors(core, Layout(design, geometry), weights, raw)
    verilog = core_files(core, name, vectors, preset=weights is not None)
    files = {**verilog, **driver_files(core, name), **files}
    _write(folder, files, stale=[f"{name}_{file}" for file in _OPTIONAL_FILES])
    return Export(design, [folder / file for file in files], notes)


def _check_fit(fit: Estimate) -> list[str]:
    """Refuse a core that does not fit. Gives a note if the estimate is too close to be sure."""
    if not fit.fits:
        raise DoesNotFit(f"{fit.reason}. For a larger chip, give another --board or none")
    return [
        f"The core takes about {need.used / need.available:.0%} of the {need.resource} on "
        f"{fit.board.name}. That is an estimate, so synthesise it to be sure that it fits."
        for need in fit.needs
        if not need.exact and need.used > _CLOSE * need.available
    ]


def _is_generated(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK.encode() in file.readline(200)


def _write(folder: Path, files: dict[str, str], stale: list[str]) -> None:
    """Replace an earlier export, but never a file of the user's."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in (folder / name for name in files):
            check_writable(path)
            if path.exists() and not _is_generated(path):
                raise Mark1Error(
                    f"{path} exists, and mark1 did not write it: move it, or choose another "
                    "--out or --name"
                )
        for name, text in files.items():
            write_atomically(folder / name, text.encode(errors="replace"))
        for path in (folder / name for name in stale if name not in files):
            if path.is_file() and _is_generated(path):
                path.unlink()
