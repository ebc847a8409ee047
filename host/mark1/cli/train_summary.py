"""What `mark1 train` prints before, during and after a run."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mark1.data import Dataset, describe
from mark1.data.errors import listed
from mark1.data.schema import Holds
from mark1.learn.preparation import Prepared
from mark1.models.descriptions import describe_design, describe_ending, describe_training
from mark1.models.model_file import Model
from mark1.models.progress import Epoch, weights_sha256

from .options import place
from .terminal import say


def introduce(dataset: Dataset, prepared: Prepared, on: str) -> None:
    """Say what was understood, before any time goes into learning it."""
    design = prepared.setup.design
    parts = {"training": prepared.train, "validation": prepared.validation, "test": prepared.test}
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

    def as_json(self, on: str) -> dict[str, object]:
        model, progress, findings = self.model, self.model.progress, self.model.findings
        assert findings is not None
        held_out = model.recipe.validation is not None
        return {
            "test_accuracy": findings.accuracy,
            "balanced_accuracy": findings.balanced_accuracy,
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
                    "test_accuracy": 1 - (epoch.test_error or 0),
                    "cycles_per_sample": epoch.busy_cycles and epoch.busy_cycles / epoch.samples,
                }
                for epoch in progress.epochs
            ],
        }

    def __str__(self) -> str:
        progress, findings = self.model.progress, self.model.findings
        assert findings is not None
        confusion, cycles = findings.confusion, progress.cycles_per_sample
        recalls, totals, labels = findings.recalls, confusion.sum(1), self.model.labels
        worst, commonest = min(recalls, key=recalls.__getitem__), int(totals.argmax())
        lines = {
            "test accuracy": f"{findings.accuracy:.2%} "
            f"({confusion.trace():,} of {confusion.sum():,})",
            "worst class": f"{recalls[worst]:.2%} "
            f"({confusion[worst, worst]:,} of {totals[worst]:,}) for {labels[worst]!r}",
            "always guessing": f"{totals[commonest] / totals.sum():.2%} with {labels[commonest]!r}",
            "samples": f"{progress.samples:,}, with {progress.corrections:,} corrections",
            "seconds": f"{self.seconds:.1f}",
            "cycles a sample": cycles and f"{cycles:,.1f}",
            "link errors": self.link_errors and f"{self.link_errors:,}, all recovered",
            "weights_sha256": weights_sha256(progress.weights),
            "model": self.path,
        }
        shown = (f"{name:<16}{value}" for name, value in lines.items() if value)
        return "\n".join([describe_ending(progress), *shown])
