"""`mark1 flash --microphone` and `--sensor`: load the bitstream, and then the model."""

import argparse
import shlex
from contextlib import closing, suppress

from mark1.backends.learner import ignore
from mark1.backends.standalone import connect_standalone
from mark1.boards import FpgaBoard
from mark1.check.proof import RELOAD, wait_for_design
from mark1.driver import LinkError
from mark1.driver.lean_link import LeanLink
from mark1.driver.standalone_flash import StandaloneFlash
from mark1.driver.standalone_image import Start
from mark1.learn.adapting import CANNOT_REHEARSE
from mark1.learn.standalone import checked_replay, start_from
from mark1.models.kept_samples import Kept
from mark1.models.model_file import Model
from mark1.spec import Design, Mark1Error

from .flash import NOT_LOADED, load, steps_to_run
from .target import build_fields, describe_build
from .terminal import print_json, say


def run_standalone(
    args: argparse.Namespace, design: Design, board: FpgaBoard, model: Model | None
) -> int:
    if not board.sensor:
        raise Mark1Error("--loaded and --forget go with --microphone or --sensor: add one of those")
    if args.loaded and (args.permanent or args.cable):
        raise Mark1Error("--loaded loads no bitstream: leave out --permanent and --cable")
    if not (on := args.on or ("board" if board.bridge.usb_id else None)):
        raise Mark1Error("the model goes to the board over its serial port: name that with --on")
    start = start_from(model or design)
    if model and not model.can_rehearse:
        say(f"warning: {CANNOT_REHEARSE}")
    fields: dict[str, object] = {"board": board.name, "design": design.name, "loaded": True}
    lines, baud = [], args.baud or board.bridge.baud
    if not args.loaded:
        if not args.forget:
            _ask_before_loading(start, on, board)
        done = load(args, design, board)
        fields |= build_fields(design, board, done.build) | {
            "permanent": done.permanent,
            "backup": done.backup and str(done.backup),
            "loaded": not done.steps,
            "steps": done.steps,
        }
        lines, baud = [describe_build(design, board, done.build)], done.build.baud
        if done.steps:
            lines += [steps_to_run(done, board), "Then run this command again with --loaded."]
            _report(args, fields, lines)
            return NOT_LOADED
        if not done.permanent:
            lines += ["It is in the FPGA's RAM. Add --permanent for it to outlast a power cut."]

    remedy = "leave out --loaded" if args.loaded else RELOAD
    port, link = wait_for_design(connect_standalone, design, board, on, baud, say, remedy)
    with closing(link):
        if not args.forget:
            _refuse_to_forget(link, start)
        say("Writing the model into the flash" if model else "Preparing the flash")
        saved = StandaloneFlash(link).install(start, say)
        link.release()
        if not args.no_check:
            say("Checking its weights against the golden model")
            checked_replay(link, start, Kept(*StandaloneFlash(link).log(design)))
    known = len(model.labels) if model else 0
    fields |= {"port": port, "classes": known, "data_backup": saved and str(saved)}
    watch = shlex.join(["mark1", "watch", *["--on", on] * (on != "board")])
    lines += [
        f"It works alone, with {known} classes from the model and {design.classes - known} spare. "
        f"`{watch}` prints its answers."
    ]
    _report(args, fields, lines)
    return 0


def _ask_before_loading(start: Start, on: str, board: FpgaBoard) -> None:
    """While the design that was taught still runs, its samples are one `mark1 pull` away."""
    link = None
    with suppress(LinkError):
        _, link = connect_standalone(on, None, board, ignore, rounds=1)
    if link:
        with closing(link):
            _refuse_to_forget(link, start)


def _refuse_to_forget(link: LeanLink, start: Start) -> None:
    try:
        StandaloneFlash(link).refuse_to_forget(start)
    finally:
        link.release()


def _report(args: argparse.Namespace, fields: dict[str, object], lines: list[str]) -> None:
    if args.json:
        print_json(fields)
    else:
        print("\n".join(lines))
