"""`mark1 flash`: build a bitstream, put it on the connected board, and prove that it runs."""

import argparse
import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING

from .target import add_cable, add_target, build_fields, describe_build, read_target
from .terminal import print_json, say

if TYPE_CHECKING:
    from mark1.boards import Flashed, FpgaBoard
    from mark1.check.proof import Proof
    from mark1.spec import Design

NOT_LOADED = 3
"""The exit status when the user has still to run the board's own programmer."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add = parser.add_argument
    add("--permanent", action="store_true", help="write the flash, so that it outlasts a power cut")
    add("--no-backup", action="store_true", help="do not first save what the flash holds")
    add_cable(parser)
    add("--on", metavar="PORT", help="the serial port to check it on (default: find the board's)")
    add("--no-check", action="store_true", help="do not ask the loaded design to answer")
    add(
        "--loaded", action="store_true", help="it runs this standalone design: write only the model"
    )
    add(
        "--forget", action="store_true", help="erase the samples that a standalone board was taught"
    )


def run(args: argparse.Namespace) -> int:
    from mark1.backends.finding import refuse_board_as_port
    from mark1.check.proof import prove
    from mark1.spec import Mark1Error

    if args.on in ("sim", "model"):
        raise Mark1Error("flash loads a real board: give --on its serial port, or leave it out")
    refuse_board_as_port(args.on or "board")
    design, board, model = read_target(args)
    if board.sensor or args.loaded or args.forget:
        from .flash_standalone import run_standalone

        return run_standalone(args, design, board, model)
    done = load(args, design, board)
    on = args.on or ("board" if board.bridge.usb_id else None)
    proof = None
    if on and not done.steps and not args.no_check:
        proof = prove(design, board, on, done.build.baud, say)
    if args.json:
        loaded = {"permanent": done.permanent, "backup": done.backup and str(done.backup)}
        outcome = {"loaded": not done.steps, "steps": done.steps, "proof": proof and asdict(proof)}
        print_json(build_fields(design, board, done.build) | loaded | outcome)
    else:
        print(describe_build(design, board, done.build))
        if done.steps:
            print(f"{steps_to_run(done, board)}\nThen check it with `{_doctor(board, on)}`.")
        else:
            print(_loaded(done, board, on, proof), _use(design, on or "PORT"), sep="\n")
    return NOT_LOADED if done.steps else 0


def load(args: argparse.Namespace, design: "Design", board: "FpgaBoard") -> "Flashed":
    from mark1.boards import flash

    return flash(
        design,
        board,
        permanent=args.permanent,
        backup=not args.no_backup,
        baud=args.baud,
        cable=args.cable,
        announce=say,
    )


def _doctor(board: "FpgaBoard", on: str | None) -> str:
    port = [] if on == "board" else ["--on", on or "PORT"]
    return shlex.join(["mark1", "doctor", "--board", board.name, *port])


def steps_to_run(done: "Flashed", board: "FpgaBoard") -> str:
    from mark1.boards import OwnTool

    first = board.programmer.first if isinstance(board.programmer, OwnTool) else None
    lines = ["It is not loaded yet, since this board has a programmer of its own."]
    lines += [f"{first}, then run:" if first else "Run:", *(f"  {step}" for step in done.steps)]
    if done.permanent and not done.backup:
        lines += ["That overwrites the design in the flash, of which no copy is kept."]
    lines += [f"{board.hint}."] if board.hint else []
    return "\n".join(lines)


def _loaded(done: "Flashed", board: "FpgaBoard", on: str | None, proof: "Proof | None") -> str:
    where = "the board's flash" if done.permanent else "the FPGA's RAM, until the power goes off"
    weights = ", with the model's weights" if board.preset else ""
    lines = [f"It is in {where}{weights}."]
    if proof:
        lines += [
            f"It answers on {proof.port} with fingerprint {proof.fingerprint}, and equals the "
            f"golden model on {proof.samples} samples."
        ]
    else:
        lines += [f"It has not been asked to answer: `{_doctor(board, on)}` does that."]
        lines += [f"{board.hint}."] if board.hint else []
    return "\n".join(lines)


def _use(design: "Design", on: str) -> str:
    if design.is_vector or design.regression:
        return f"Use it from Python, with on={on!r}."
    return f"Train it with `mark1 train DATA --on {shlex.quote(on)}`."
