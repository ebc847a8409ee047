"""What `mark1 train` prints before, during and after a run."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mark1.data import Dataset, describe
from mark1.data.errors import listed
from mark1.data.schema import Holds
from mark1.learn.adapting import Change
from mark1.learn.preparation import Prepared
from mark1.models.descriptions import describe_design, describe_ending, describe_training
from mark1.models.findings import Findings
from mark1.models.kept_samples import samples_path
from mark1.models.model_file import Model
from mark1.models.progress import Epoch, weights_sha256

from .options import place
from .terminal import say


def introduce(dataset: Dataset, prepared: Prepared, on: str) -> None:
    """Say what was understood, before any time goes into learning it."""
    design = prepared.setup.design
    held_out = "validation" if prepared.validation else "held-out"
    parts = {"training": prepared.new, held_out: prepared.calibration, "test": prepared.test}
    sizes = ", ".join(f"{len(part):,} {name}" for name, part in parts.items() if part)
    say(f"Data: {sizes} samples; {describe(dataset.inputs)}")
    if schema := dataset.inputs.schema:
        if schema.label:
            say(f"Label: the column {schema.label!r}")
        inputs = [schema.columns[at] for at in schema.inputs]
        kinds = {holds: [c.name for c in inputs if c.holds is holds] for holds in Holds}
        say("Inputs: " + "; ".join(f"{h} {listed(names)}" for h, names in kinds.items() if names))
    counts = np.bincount(dataset.labels, minlength=len(dataset.classes))
    classes = (f"{name!r} ({count:,})" for name, count in zip(dataset.classes, counts, strict=True))
    say(f"Classes: {', '.join(classes)}")
    if len(prepared.train) != len(prepared.new):
        say(f"An epoch has {len(prepared.train):,} samples, with the repeated and rehearsed ones.")
    for note in prepared.notes:
        say(note)
    say(f"Design {design.name}: {describe_design(design)}")
    say(f"Training on {place(on)}: {describe_training(design.training)}")


def describe_epoch(epoch: int, totals: Epoch, *, validating: bool) -> str:
    errors = {
        "training": totals.training_error,
        "validation" if validating else "at its end": totals.selection_error,
        "test": totals.test_error,
    }
    shown = (f"{name} {1 - error:7.2%}" for name, error in errors.items() if error is not None)
    return f"epoch {epoch + 1:>3}  {'  '.join(shown)}  {totals.corrections:>7,} corrections"


@dataclass(frozen=True)
class Outcome:
    model: Model
    path: Path
    seconds: float
    link_errors: int
    changes: dict[str, Change]
    """For an adapted model: on the new data, and on the old."""

    def as_json(self, on: str) -> dict[str, object]:
        model, progress, findings = self.model, self.model.progress, self.model.findings
        assert findings is not None
        held_out, tested = model.recipe.validation is not None, model.origin.held_out
        return {
            "test_accuracy": findings.accuracy if tested else None,
            "balanced_accuracy": findings.balanced_accuracy if tested else None,
            "unanswered": findings.unanswered if tested else None,
            "reject": model.design.training.reject,
            "adapted": {name: change._asdict() for name, change in self.changes.items()} or None,
            "classes": model.labels,
            "weights_sha256": weights_sha256(model.weights),
            "samples": progress.samples,
            "updates": progress.corrections,
            "seconds": self.seconds,
            "cycles_per_sample": progress.cycles_per_sample,
            "link_errors": self.link_errors,
            "epochs": len(progress.epochs),
            "kept_epoch": progress.kept_epoch + 1,
            "stopped": progress.stop,
            "on": on,
            "design": model.design.name,
            "model": str(self.path),
            "history": [
                {
                    "updates": epoch.corrections,
                    "training_accuracy": 1 - epoch.training_error,
                    "validation_accuracy": 1 - (epoch.selection_error or 0) if held_out else None,
                    "test_accuracy": 1 - (epoch.test_error or 0) if tested else None,
                    "cycles_per_sample": epoch.busy_cycles and epoch.busy_cycles / epoch.samples,
                }
                for epoch in progress.epochs
            ],
        }

    def __str__(self) -> str:
        progress, findings = self.model.progress, self.model.findings
        assert findings is not None
        cycles = progress.cycles_per_sample
        lines = {
            **{f"{name} data": _describe_change(change) for name, change in self.changes.items()},
            **(_test_lines(self.model, findings) if self.model.origin.held_out else {}),
            "samples": f"{progress.samples:,}, with {progress.corrections:,} corrections",
            "seconds": f"{self.seconds:.1f}",
            "cycles a sample": cycles and f"{cycles:,.1f}",
            "link errors": self.link_errors and f"{self.link_errors:,}, all recovered",
            "weights_sha256": weights_sha256(progress.weights),
            "model": self.path,
            "kept samples": f"{samples_path(self.path)} (your data; share the model without it)",
        }
        shown = (f"{name:<16}{value}" for name, value in lines.items() if value)
        return "\n".join([describe_ending(progress), *shown])


def _describe_change(change: Change) -> str:
    kind = "held-out" if change.held_out else "learned"
    before, after, samples, _ = change
    return f"{before:.2%} before, {after:.2%} after, on {samples:,} {kind} samples"


def _test_lines(model: Model, findings: Findings) -> dict[str, str]:
    confusion, recalls, labels = findings.confusion, findings.recalls, model.labels
    totals, answered = confusion.sum(1), confusion[:, :-1].sum()
    worst, commonest = min(recalls, key=recalls.__getitem__), int(totals.argmax())
    lines = {
        "test accuracy": f"{findings.accuracy:.2%} ({confusion.trace():,} of {totals.sum():,})",
        "worst class": f"{recalls[worst]:.2%} ({confusion[worst, worst]:,} of {totals[worst]:,}) "
        f"for {labels[worst]!r}",
        "always guessing": f"{totals[commonest] / totals.sum():.2%} with {labels[commonest]!r}",
    }
    if findings.unanswered:
        right = confusion.trace() / max(answered, 1)
        lines["no answer"] = f"{findings.unanswered:.2%}; of the others, {right:.2%} are right"
    return lines
