"""`mark1 check`."""

import argparse
from dataclasses import asdict
from pathlib import Path

from . import options
from .terminal import print_json, progress_bar, say


def _sample_range(text: str) -> range:
    first, dash, last = text.partition("-")
    last = last if dash else first
    if not (first.isdecimal() and last.isdecimal() and 1 <= int(first) <= int(last)):
        raise argparse.ArgumentTypeError(f"give a number or a range such as 3-5, not {text!r}")
    return range(int(first), int(last) + 1)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_design(parser, "the connected board's, --board's, or digits")
    options.add_back_end(parser)
    add("--samples", type=int, default=192, metavar="N", help="for each rule (default: 192)")
    add("--seed", type=int, default=0, metavar="N", help="draw other samples")
    add("--waves", type=Path, metavar="FILE.vcd", help="save a waveform from the simulator")
    add(
        "--wave-samples",
        type=_sample_range,
        metavar="FIRST[-LAST]",
        help="the waveform's samples (default: the first that differs, or the first two learned)",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from mark1.check import check

    with options.back_end(args) as back_end, progress_bar() as bar:
        verdict = check(
            back_end,
            args.design,
            wiring_seed=args.wiring_seed,
            samples=args.samples,
            seed=args.seed,
            waves=args.waves,
            wave_samples=args.wave_samples,
            meter=bar,
        )
    design, covered, difference = verdict.design, verdict.coverage, verdict.difference
    if verdict.recorded:
        say(f"Saved samples {verdict.recorded[0]}-{verdict.recorded[-1]} in {args.waves}.")
    subject = f"design {design.name} on {options.place(back_end.on)}"
    if args.json:
        print_json(
            {"passed": difference is None, "design": design.name, "rules": design.rules}
            | asdict(covered)
            | {"difference": difference and asdict(difference)}
        )
    elif difference:
        print(f"FAIL: {subject} first differs at {difference}.")
    else:
        print(f"PASS: {subject} equals the golden model.")
        print(
            f"{covered.samples:,} samples, {covered.corrections:,} corrections by "
            f"{', '.join(design.rules)}; {covered.active_a_units:,} of {design.a_units:,} A-units "
            f"active; {covered.saturated_high:,} weights saturated upwards and "
            f"{covered.saturated_low:,} downwards."
        )
    return int(difference is not None)
