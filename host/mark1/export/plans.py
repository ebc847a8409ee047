"""What an export's options come to: the design, the model, the encoder's type and the fit."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from mark1.boards import Estimate, FpgaBoard, find_board
from mark1.boards.exported import Encoding, estimate_core
from mark1.data import SignalEncoder
from mark1.gateware.export import EncoderStage, Number
from mark1.gateware.export.census import take_census
from mark1.gateware.export.packet_filter import buffer_depth
from mark1.models.design_lookup import load_design
from mark1.models.model_file import Model, check_classifies, load_model
from mark1.spec import STOCK_NAMES, Design, Mark1Error
from mark1.spec.errors import check_int, choose
from mark1.spec.packets import sample_bytes

from .number_choice import check_number, narrowest_number, natural_number
from .raw import RawFormat
from .stages import encoder_stage

MAX_HOP = 1 << 16


@dataclass(frozen=True)
class Plan:
    design: Design
    model: Model | None
    raw: RawFormat | None
    """What the core takes, if it has an encoder."""
    fit: Estimate | None
    """What the core needs of the board, if one was named."""


def plan_export(
    design_name: str | None,
    *,
    wiring_seed: int | None = None,
    board: str | None = None,
    frozen: bool = False,
    encoder: str | bool = False,
    hop: int | None = None,
) -> Plan:
    """The parameters are those of `export`."""
    target = None if board is None else find_board(board)
    if design_name is None:
        design_name = target.default_design().name if target else "digits"
    design, model, raw = load_design(design_name, wiring_seed), None, None
    if design.is_vector:
        raise Mark1Error(
            f"design {design.name} answers with a bit for each R-unit, which the exported buses "
            "and their driver do not carry: embed mark1.gateware.Core from Amaranth"
        )
    if design_name not in STOCK_NAMES and Path(design_name).suffix.lower() != ".toml":
        model = _finished_model(design_name)
        if design.fingerprint != model.design.fingerprint:
            raise Mark1Error(
                "a model's weights mean nothing with other wiring: leave out --wiring-seed"
            )
        # With weights that are streamed in after a reset, too, it goes on as its run ended.
        design = replace(model.design, training=model.last_training)
    elif frozen or encoder:
        raise Mark1Error(
            f"{'--frozen' if frozen else '--encoder'} needs a trained model: "
            "give --design a file that `mark1 train --out` saved"
        )
    if model and encoder:
        number = natural_number(model) if encoder is True else choose("encoder", encoder, Number)
        check_number(model, number)
        raw = RawFormat(model.encoder, number, hop)
    if hop is not None:
        _check_hop(hop, raw)
    return Plan(design, model, raw, _fit(design, target, frozen, model, raw) if target else None)


def _check_hop(hop: int, raw: RawFormat | None) -> None:
    if raw is None or not isinstance(raw.encoder, SignalEncoder):
        raise Mark1Error(
            "--hop slides a window along a signal in the core: give it with --encoder and a model "
            "of signals, or leave it out"
        )
    check_int("--hop", hop, 1, MAX_HOP)


def _finished_model(path: str) -> Model:
    model = load_model(path)
    check_classifies(model, "export")
    if model.findings is None:
        test = " --test TEST" * model.origin.separate_test
        raise Mark1Error(
            f"{path} is a checkpoint of a run that has not finished: finish it with "
            f"`mark1 train {shlex.quote(model.origin.data)}{test} --resume {shlex.quote(path)}`"
        )
    return model


def _fit(
    design: Design, board: FpgaBoard, frozen: bool, model: Model | None, raw: RawFormat | None
) -> Estimate:
    depth, encoding = buffer_depth(sample_bytes(design)), None
    if model and raw:
        stage, narrowest = encoder_stage(design, raw), narrowest_number(model)
        remedy = "the design's size, or leave out --encoder and use the exported C"
        if isinstance(raw.encoder, SignalEncoder):
            remedy = f"the window's length, or {remedy}"
            remedy = remedy if raw.hop else f"the packets' length with --hop, or {remedy}"
        if narrowest.bits < raw.number.bits:
            remedy = f"the inputs' width with --encoder {narrowest}, or {remedy}"
        depth, encoding = buffer_depth(stage.packet_bytes, stage.streams), measure(stage, remedy)
    return estimate_core(design, board, buffer_depth=depth, frozen=frozen, encoding=encoding)


def measure(stage: EncoderStage, remedy: str = "") -> Encoding:
    return Encoding(*take_census(stage), stage.slowest_cycles, remedy)
