"""What `--design` names."""

from dataclasses import replace
from pathlib import Path

from mark1.spec import (
    STOCK_NAMES,
    Design,
    DesignError,
    design_from_table,
    read_design,
    stock_design,
)
from mark1.spec.classic import SIZED_TO_DATA

from .archive import unpack


def load_design(name: str | Path, wiring_seed: int | None = None) -> Design:
    """A stock design, a TOML file's, or a model file's."""
    path = Path(name)
    if name in STOCK_NAMES:
        design = stock_design(str(name))
    elif path.suffix.lower() == ".toml":
        design = read_design(path)
    elif name in SIZED_TO_DATA:
        raise DesignError(
            f"design {name} is sized to the data: train with it, and give that model file instead"
        )
    elif path.exists():
        with unpack(path) as (header, _):
            design = design_from_table(header["design"])
    else:
        raise DesignError(
            f"design {str(name)!r} is neither a file nor a stock design: give a TOML file, "
            f"a model file, or one of {', '.join(STOCK_NAMES)}"
        )
    return design if wiring_seed is None else design.rewired(wiring_seed)


def names_model(name: str) -> bool:
    """Whether a name that `load_design` takes is a model file's."""
    return name not in STOCK_NAMES and Path(name).suffix.lower() != ".toml"


def design_for_training(name: str | None) -> Design | str | None:
    """The same, but a design that is sized to the data stays a name until the data is read."""
    if name is None or name in SIZED_TO_DATA:
        return name
    design = load_design(name)
    if design.training.reject and Path(name).suffix.lower() != ".toml":
        # A model's threshold was set for its own weights.
        return replace(design, training=replace(design.training, reject=0))
    return design
