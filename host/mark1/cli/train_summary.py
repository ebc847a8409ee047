"""What `mark1 train` prints before, during and after a run."""

from dataclasses import dataclass
from pathlib import Path

from mark1.learn.preparation import Prepared
from mark1.models.descriptions import describe_design, describe_ending, describe_training
from mark1.models.model_file import Model
from mark1.models.progress import Epoch, weights_sha256

from .options import place
from .terminal import say


def introduce(prepared: Prepared, on: str) -> None:
    design = prepared.setup.design
    for note in prepared.notes:
        say(note)
    parts = {"training": prepared.train, "validation": prepared.validation, "test": prepared.test}
    sizes = ", ".join(f"{len(part):,} {name}" for name, part in parts.items() if part)
    say(f"Data: {sizes} samples; {len(prepared.learned_from.classes)} classes")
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
                }
                for epoch in progress.epochs
            ],
        }

    def __str__(self) -> str:
        progress, findings = self.model.progress, self.model.findings
        assert findings is not None
        confusion, cycles = findings.confusion, progress.cycles_per_sample
        lines = {
            "test accuracy": f"{findings.accuracy:.2%} "
            f"({confusion.trace():,} of {confusion.sum():,})",
            "samples": f"{progress.samples:,}, with {progress.corrections:,} corrections",
            "seconds": f"{self.seconds:.1f}",
            "cycles a sample": cycles and f"{cycles:,.1f}",
            "link errors": self.link_errors and f"{self.link_errors:,}, all recovered",
            "weights_sha256": weights_sha256(progress.weights),
            "model": self.path,
        }
        shown = (f"{name:<16}{value}" for name, value in lines.items() if value)
        return "\n".join([describe_ending(progress), *shown])
