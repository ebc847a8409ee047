"""`mark1 estimate`: will it fit, and how fast?"""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING

from .export import add_encoder
from .target import add_target, read_target, usage_line
from .terminal import print_json

if TYPE_CHECKING:
    from mark1.boards import Estimate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target(parser)
    add_encoder(parser, "count the core that `mark1 export` writes with a model's input encoding")


def run(args: argparse.Namespace) -> None:
    from mark1.boards import DoesNotFit, estimate

    exported = args.encoder or args.hop is not None
    result = _with_encoder(args) if exported else estimate(*read_target(args)[:2], baud=args.baud)
    if args.json:
        print_json(_fields(result))
    else:
        print(_describe(result), flush=True)
    if not result.fits:
        raise DoesNotFit(result.reason)


def _with_encoder(args: argparse.Namespace) -> "Estimate":
    from mark1.export.plans import plan_export
    from mark1.spec import Mark1Error

    if args.microphone or args.sensor:
        raise Mark1Error("--encoder counts an exported core: leave out --microphone and --sensor")
    if args.baud is not None or args.uart:
        raise Mark1Error(
            "--encoder counts an exported core, which has no UART: leave out --baud and --uart"
        )
    fit = plan_export(
        args.design,
        wiring_seed=args.wiring_seed,
        board=args.board,
        encoder=args.encoder,
        hop=args.hop,
    ).fit
    assert fit is not None
    return fit


def _is_fed_by_uart(result: "Estimate") -> bool:
    return not (result.encoder_cycles or result.board.sensor)


def _fields(result: "Estimate") -> dict[str, object]:
    has_uart, is_fed = not result.encoder_cycles, _is_fed_by_uart(result)
    return {
        "board": result.board.name,
        "design": result.design.name,
        "fits": result.fits,
        "reason": result.reason,
        "utilization": {
            need.resource: {"used": need.used, "available": need.available, "exact": need.exact}
            for need in result.needs
        },
        "geometry": asdict(result.geometry),
        "clock_mhz": result.clock_mhz,
        "baud": result.baud if has_uart else None,
        "least_cycles_per_sample": result.least_cycles,
        "most_samples_per_second": round(result.core_rate),
        "most_uart_samples_per_second": round(result.uart_rate) if is_fed else None,
    }


def _describe(result: "Estimate") -> str:
    verdict = "fits" if result.fits else "does not fit"
    exported = ", exported with its encoder," if result.encoder_cycles else ""
    lines = [f"Design {result.design.name}{exported} {verdict} {result.board.name}:"]
    lines += [usage_line(n.resource, n.used, n.available, exact=n.exact) for n in result.needs]
    if not result.fits:
        return "\n".join(lines)
    lines += [
        f"  core         up to {result.core_rate:,.0f} "
        f"{'sweeps' if result.design.settles else 'samples'}/s: {result.least_cycles:,} cycles at "
        f"{result.clock_mhz:g} MHz"
    ]
    if not result.design.settles:
        lines += [
            f"               less with corrections, or past {result.free_active_units:,} active "
            "A-units a sample"
        ]
    if _is_fed_by_uart(result):
        lines += [f"  UART         up to {result.uart_rate:,.0f} samples/s at {result.baud:,} baud"]
        lines += ["               more where they have zero bytes"] * result.board.packed
    return "\n".join(lines)
