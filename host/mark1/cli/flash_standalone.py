"""`mark1 flash --microphone` and `--sensor`: load the bitstream, and then the model."""

import argparse
from contextlib import closing

from mark1.backends.standalone import connect_standalone
from mark1.boards import FpgaBoard
from mark1.check.proof import wait_for_design
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.learn.adapting import CANNOT_REHEARSE
from mark1.learn.standalone import checked_replay, start_from
from mark1.models.kept_samples import Kept
from mark1.models.model_file import Model
from mark1.spec import Design, Mark1Error

from .flash import NOT_LOADED, load
from .target import build_fields, describe_build
from .terminal import print_json, say


def run_standalone(
    args: argparse.Namespace, design: Design, board: FpgaBoard, model: Model | None
) -> int:
    if not board.sensor:
        raise Mark1Error("--loaded goes with --microphone or --sensor: add one, or leave it out")
    if not (on := args.on or ("board" if board.bridge.usb_id else None)):
        raise Mark1Error("the model goes to the board over its serial port: name that with --on")
    start = start_from(model or design)
    if model and not model.can_rehearse:
        say(f"warning: {CANNOT_REHEARSE}")
    fields: dict[str, object] = {"board": board.name, "design": design.name, "loaded": True}
    lines, baud = [], args.baud or board.bridge.baud
    if not args.loaded:
        done = load(args, design, board)
        fields |= build_fields(design, board, done.build) | {
            "permanent": done.permanent,
            "backup": done.backup and str(done.backup),
            "loaded": not done.steps,
            "steps": done.steps,
        }
        lines, baud = [describe_build(design, board, done.build)], done.build.baud
        if done.steps:
            lines += ["It is not loaded yet. Run this, and then this command again with --loaded:"]
            _report(args, fields, [*lines, *(f"  {step}" for step in done.steps)])
            return NOT_LOADED
        if not done.permanent:
            lines += ["It is in the FPGA's RAM. Add --permanent for it to outlast a power cut."]

    port, link = wait_for_design(connect_standalone, design, board, on, baud, say)
    with closing(link):
        say("Writing the model into the flash" if model else "Preparing the flash")
        saved = StandaloneFlash(link).install(start, say)
        link.release()
        if not args.no_check:
            say("Checking its weights against the golden model")
            checked_replay(link, start, Kept(*StandaloneFlash(link).log(design)))
    known = len(model.labels) if model else 0
    fields |= {"port": port, "classes": known, "data_backup": saved and str(saved)}
    lines += [
        f"It works alone, with {known} classes from the model and {design.classes - known} spare. "
        "`mark1 watch` prints its answers."
    ]
    _report(args, fields, lines)
    return 0


def _report(args: argparse.Namespace, fields: dict[str, object], lines: list[str]) -> None:
    if args.json:
        print_json(fields)
    else:
        print("\n".join(lines))
