"""Designs and runs in words, for the terminal and the report."""

from itertools import groupby

from mark1.spec import Curve, Design, Rule, Training

from .progress import Progress


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def describe_design(design: Design) -> str:
    curve = design.activation.curve
    kind = "A-unit" if curve is Curve.STEP else f"{design.activation.bits}-bit {curve} A-unit"
    kind = "counting " * bool(design.counts) + kind
    return (
        f"{design.retina[0]} x {design.retina[1]} retina of {design.s_bits}-bit S-units, "
        f"{counted(len(design.stencils), 'stencil')} of {design.window[0]} x {design.window[1]}, "
        f"{counted(design.a_units, kind)}, {counted(design.r_units, 'R-unit')}, "
        f"{design.weight_bits}-bit weights"
    )


def describe_steps(training: Training) -> str:
    return " then ".join(str(step) for step, _ in groupby(training.steps))


def describe_training(training: Training) -> str:
    shift = f", shift {training.shift}" if training.rule is Rule.DELTA else ""
    shift += f", no answer below a lead of {training.reject}" * bool(training.reject)
    return (
        f"rule {training.rule}, step {describe_steps(training)}, "
        f"margin {training.margin}{shift}, at most {counted(training.epochs, 'epoch')}"
    )


def describe_ending(progress: Progress) -> str:
    if progress.stop is None:
        return f"The run is unfinished, after {counted(progress.samples, 'sample')}."
    ending = f"Stopped after {counted(len(progress.epochs), 'epoch')}: {progress.stop.reason}."
    if progress.pocket_weights is not None:
        ending += f" The pocket holds the weights of epoch {progress.kept_epoch + 1}."
    return ending
