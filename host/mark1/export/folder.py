"""A whole `mark1 export`."""

from dataclasses import dataclass
from pathlib import Path

from mark1.gateware.export import AxiCore, Number
from mark1.gateware.export.files import MARK, core_files, hex_lines
from mark1.gateware.export.keywords import check_name
from mark1.gateware.export.weight_streams import beat_bits
from mark1.models.design_lookup import load_design
from mark1.models.model_file import Model, load_model
from mark1.output.files import check_writable, write_atomically, writing
from mark1.spec import STOCK_NAMES, Design, Geometry, Layout, Mark1Error
from mark1.spec.errors import choose

from .encoder_files import encoder_files
from .raw import RawFormat, natural_number
from .stages import encoder_stage
from .vectors import make_vectors, stream_order

_OPTIONAL_FILES = ("encoder.c", "encoder.h", "encoder.md", "weights.hex", "tb_weights.hex")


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
) -> Export:
    """`design_name` is a stock design, a TOML file or a model file. With `encoder`, the core takes
    raw inputs: as the named `Number`, or if it is True as the type that suits the model."""
    check_name(name)
    design, geometry, model = _choose(design_name, wiring_seed, board)
    if model is None and (frozen or encoder):
        raise Mark1Error(
            f"{'--frozen' if frozen else '--encoder'} needs a trained model: "
            "give --design a file that `mark1 train --out` saved"
        )
    notes, files, weights, raw = [], {}, None, None
    if model is not None:
        weights, number = model.weights, natural_number(model.encoder)
        if isinstance(encoder, str):
            number = choose("encoder", encoder, Number)
        raw = RawFormat(model.encoder, number)
        files = encoder_files(design, raw, model.labels, name, in_gateware=bool(encoder))
        files[f"{name}_weights.hex"] = hex_lines(
            stream_order(weights), beat_bits(design.weight_bits)
        )
    if weights is not None and geometry.ram_style == "huge":
        if frozen:
            raise Mark1Error(
                f"on {board} the weights are in SPRAM, which cannot be preloaded: leave out "
                "--frozen and stream them in, or leave out --board to keep them in block RAM"
            )
        weights = None
        notes.append(
            f"On {board} the weights are in SPRAM, which cannot be preloaded. After each reset, "
            f"send {name}_weights.hex on s_axis_weights."
        )
    raw = raw if encoder else None
    core = AxiCore(
        design,
        geometry,
        weights=None if weights is None else weights.tolist(),
        frozen=frozen,
        encoder=encoder_stage(design, raw) if raw else None,
    )
    vectors = make_vectors(core, Layout(design, geometry), weights, raw)
    files = {**core_files(core, name, vectors, preset=weights is not None), **files}
    _write(folder, files, stale=[f"{name}_{file}" for file in _OPTIONAL_FILES])
    return Export(design, [folder / file for file in files], notes)


def _choose(
    design_name: str | None, wiring_seed: int | None, board_name: str | None
) -> tuple[Design, Geometry, Model | None]:
    board = None
    if board_name is not None:
        from mark1.boards import find_board

        board = find_board(board_name)
    if design_name is None:
        design_name = board.default_design().name if board else "digits"
    design, model = load_design(design_name, wiring_seed), None
    if design_name not in STOCK_NAMES and Path(design_name).suffix.lower() != ".toml":
        model = load_model(design_name)
        if design.fingerprint != model.design.fingerprint:
            raise Mark1Error(
                "a model's weights mean nothing with other wiring: leave out --wiring-seed"
            )
    return design, board.geometry(design) if board else Geometry(), model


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
