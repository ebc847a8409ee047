"""Where a run's checkpoints and its model go.

Checkpoints go to the model's own path, unless a model is already there. That one stays whole
until the run has finished, and the checkpoints go beside it, to MODEL.partial.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from time import monotonic

from mark1.output.files import check_writable, writing
from mark1.spec import Mark1Error

from .archive import is_model_file
from .kept_samples import check_samples_path, samples_path
from .model_file import Model, load_model, save_model

CHECKPOINT_SECONDS = 5.0
_TRAINING_PER_CHECKPOINT = 30
"""Where reading the weights is slow, checkpoints are spaced to take a thirtieth of the time."""
_SUFFIX = ".mark1"
_PARTIAL = ".partial"


def _partial(path: Path) -> Path:
    return Path(f"{path}{_PARTIAL}")


def holds_model(path: Path) -> bool:
    """Whether a model is at `path`. Any other file that is not empty is refused."""
    check_writable(path)
    with writing(path):
        if not path.exists() or not path.stat().st_size:
            return False
        if not is_model_file(path):
            raise Mark1Error(
                f"{path} exists and is not a mark1 model, so it is left alone: "
                "choose another path, or remove it"
            )
    return True


class Checkpoints:
    """Saves a run as it goes, and its model at the end.

    Parameters
    ----------
    path : Path or None
        Where the model goes. None takes the resumed model's path, or else a new file that is named
        after `data_name`.
    resume : Path or None
        A model or checkpoint to carry on from. It is loaded as `resumed`.
    keep : tuple of Path
        Files that must not be replaced.
    """

    def __init__(
        self,
        path: Path | None,
        data_name: str,
        resume: Path | None = None,
        keep: tuple[Path | None, ...] = (),
    ) -> None:
        self.resumed: Model | None = None
        self.saved_samples: int | None = None
        self._due = 0.0
        unfinished = None
        if resume is not None:
            path = path or (resume.with_suffix("") if resume.suffix == _PARTIAL else resume)
            latest = _partial(resume) if os.path.isfile(_partial(resume)) else resume  # noqa: PTH113
            self.resumed = load_model(latest)
            unfinished = latest if self.resumed.findings is None else None
        self.path = path or Path(f"{Path(data_name).stem or 'model'}{_SUFFIX}")
        self._needs_name = path is None
        self._beside = False
        if path is None:
            check_writable(self._free_name())
        else:
            for written in (path, _partial(path), samples_path(path)):
                check_writable(written, inputs=keep)
            self._beside = holds_model(path) and not (unfinished and path.samefile(unfinished))
            holds_model(_partial(path))
            check_samples_path(path)

    @property
    def is_due(self) -> bool:
        return monotonic() >= self._due

    def save(self, model: Model, started: float) -> None:
        """`started` is when the caller began to fetch the weights, on the monotonic clock."""
        self._save(model, beside=self._beside)
        self.saved_samples, now = model.progress.samples, monotonic()
        self._due = now + max(CHECKPOINT_SECONDS, (now - started) * _TRAINING_PER_CHECKPOINT)

    def finish(self, model: Model) -> None:
        self._save(model, beside=False)

    @contextmanager
    def advising_to_resume(self) -> Iterator[None]:
        """Tell the user how to carry on, if the run is cut off."""
        try:
            yield
        except (Mark1Error, KeyboardInterrupt) as error:
            if self.saved_samples is not None:
                error.add_note(
                    f"The first {self.saved_samples:,} samples of the run are saved. To carry on, "
                    f"repeat the command with: --resume {shlex.quote(str(self.path))}"
                )
            raise

    def _save(self, model: Model, beside: bool) -> None:
        with writing(self.path):
            while self._needs_name:
                # Another run in this folder may take the name first.
                with suppress(FileExistsError):
                    (name := self._free_name()).touch(exist_ok=False)
                    self.path, self._needs_name = name, False
            save_model(model, _partial(self.path) if beside else self.path)
            if not beside:
                _partial(self.path).unlink(missing_ok=True)

    def _free_name(self) -> Path:
        stem = self.path.stem
        names = (self.path.with_stem(stem if n == 1 else f"{stem}-{n}") for n in count(1))
        return next(
            name
            for name in names
            if not any(map(os.path.lexists, (name, _partial(name), samples_path(name))))
        )
