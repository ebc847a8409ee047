"""Whether a saved run can go on with the options and data that the user gives now."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mark1.data.derivation.room import with_room
from mark1.data.derivation.rules import with_rule
from mark1.models.descriptions import describe_steps
from mark1.models.model_file import Model
from mark1.models.progress import weights_sha256
from mark1.models.recipe import Recipe
from mark1.spec import Design, Mark1Error
from mark1.spec.classic import ADALINE, is_linear


def resumed_recipe(
    saved: Model, given: Mapping[str, Any], named: Design | str | None, base: Model | None
) -> Recipe:
    """Options may be `given` again, and the design `named` again. Only the epochs may change."""
    if saved.origin.parent != (weights_sha256(base.weights) if base else None):
        began = "went on from another model" if saved.origin.parent else "had no --from"
        raise Mark1Error(f"the run that is resumed {began}: give the same --from as then")
    design, training = saved.design, saved.design.training
    had = vars(saved.recipe) | {
        "rule": training.rule,
        "margin": training.margin,
        "step": describe_steps(training),
    }
    for name, new in given.items():
        # The data's hash shows whether the same columns are in use.
        if name not in ("epochs", "ignore", "use") and str(new) != str(had[name]):
            was = f"no {name}" if had[name] is None else f"{name} {had[name]}"
            raise Mark1Error(
                f"the run was started with {was}, not {new}, and a resumed run may change only "
                "--epochs: leave that option out, or start afresh without --resume"
            )
    if isinstance(named, Design):
        seed = saved.recipe.wiring_seed
        named = named if seed is None else named.rewired(seed)
        named = with_room(named, design.classes) if saved.recipe.spare_classes else named
        same = (
            saved.recipe.built_into(with_rule(named, training.rule)).fingerprint
            == design.fingerprint
        )
    else:
        same = named is None or (is_linear(design) and design.input.scale == (named == ADALINE))
    if not same:
        raise Mark1Error(
            "the run was started on another design: leave --design out, or start afresh without "
            "--resume"
        )
    return replace(saved.recipe, **{n: given[n] for n in ("epochs", "ignore", "use") if n in given})


def carried_on(saved: Model, untrained: Model) -> Model:
    """The newly prepared model with the saved one's progress, if their data is the same."""
    first, now = saved.origin, untrained.origin
    if now.separate_test != first.separate_test:
        had = "had" if first.separate_test else "had no"
        raise Mark1Error(f"the run that is resumed {had} --test: give the same data as then")
    if now.data_sha256 != first.data_sha256:
        raise Mark1Error(
            f"this is not the data that the run started with ({first.data}), or it has changed "
            "since, or an earlier mark1 read or split it differently: "
            "give that data, or start afresh without --resume"
        )
    return replace(untrained, progress=saved.progress)
