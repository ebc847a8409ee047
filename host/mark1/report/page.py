"""One self-contained HTML page about a model."""

from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np
from markupsafe import Markup

from mark1.models import descriptions
from mark1.models.findings import Findings
from mark1.models.model_file import Model, check_classifies, load_model
from mark1.models.progress import weights_sha256
from mark1.output.files import check_writable, write_atomically

from . import maps
from .charts import bar_chart, line_chart
from .diagnosis import diagnose, saturated_share, used_weights
from .images import grey_image, signed_image

_OPENING = b"<!doctype html>\n<!-- mark1 report -->"
_SHOWN_STENCILS = 48
_WEIGHT_BARS = 64
_ACTIVITY_EDGES = (0, 0.01, 0.05, 0.2, 0.5)
_ACTIVITY_NAMES = ("never", "≤ 1%", "≤ 5%", "≤ 20%", "≤ 50%", "> 50%", "always")


def write_report(model_path: Path, out: Path | None = None) -> Path:
    """The page goes to `out`, or else beside the model. It replaces nothing but an older report."""
    model = load_model(model_path)
    check_classifies(model, "report")
    path = out or model_path.with_suffix(".html")
    check_writable(path, inputs=(model_path,), opening=_OPENING)
    write_atomically(path, render(model).encode(errors="replace"))
    return path


def render(model: Model) -> str:
    template = jinja2.Template(
        files(__package__).joinpath("page.html").read_text("utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    findings = model.findings
    page: str = template.render(
        model=model,
        findings=findings,
        descriptions=descriptions,
        sha256=weights_sha256(model.weights),
        remarks=diagnose(model),
        saturated=saturated_share(model),
        answers=(*model.labels, "no answer"),
        **_curves(model),
        mistakes=findings and _mistakes(model, findings),
        activity_chart=findings and _activity_chart(findings),
        stencils=_stencils(model),
        r_units=_r_units(model),
        weight_chart=_weight_chart(model),
    )
    return page


def _curves(model: Model) -> dict[str, object]:
    epochs = model.progress.epochs
    if not epochs:
        return {"curves": None}
    errors = {"training": [epoch.training_error for epoch in epochs]}
    if model.recipe.validation is not None:
        errors["validation"] = [epoch.selection_error or 0 for epoch in epochs]
    if epochs[0].test_error is not None:
        errors["test"] = [epoch.test_error or 0 for epoch in epochs]
    curves = {name: [round(100 * (1 - e), 2) for e in line] for name, line in errors.items()}
    return {
        "curves": curves,
        "accuracy_chart": line_chart(curves, "epoch", "%"),
        "corrections_chart": line_chart({"training": [e.corrections for e in epochs]}, "epoch"),
    }


def _mistakes(model: Model, findings: Findings) -> list[tuple[Markup, list[int]]]:
    if model.samples is None:
        return [(Markup(), row) for row in findings.mistakes.tolist()]
    top = int(model.samples.mistake_pictures.max(initial=1))
    pairs = zip(model.samples.mistake_pictures, findings.mistakes.tolist(), strict=False)
    return [(grey_image(picture, top, 108, f"sample {row[0]}"), row) for picture, row in pairs]


def _stencils(model: Model) -> list[tuple[Markup, int]]:
    """Those with the largest weights."""
    sizes = np.abs(maps.by_cell(model.design, used_weights(model))).sum(axis=(0, 1, 2))
    patterns = maps.stencil_patterns(model.design)
    return [
        (signed_image(patterns[n], np.abs(patterns[n]).max(), 54, f"stencil {n}"), n)
        for n in np.argsort(-sizes, kind="stable")[:_SHOWN_STENCILS].tolist()
    ]


def _r_units(model: Model) -> list[tuple[str, Markup, Markup]]:
    design, weights = model.design, used_weights(model)
    names = model.labels[1:] if design.r_units == 1 else model.labels
    retinas, grids = maps.retina_maps(design, weights), maps.weight_grids(design, weights)
    retina_scale, grid_scale = map(_colour_scale, (retinas, grids))
    return [
        (
            name,
            signed_image(retina, retina_scale, 168, f"retina map of {name}"),
            signed_image(grid, grid_scale, 168, f"weights of {name}"),
        )
        for name, retina, grid in zip(names, retinas, grids, strict=False)
    ]


def _colour_scale(values: maps.Floats) -> float:
    """Short of the largest, so that a few outliers do not wash out the rest."""
    return float(np.quantile(np.abs(values[values != 0]), 0.99)) if values.any() else 1


def _activity_chart(findings: Findings) -> Markup:
    shares = findings.activity[:-1] / findings.activity[-1]
    bins = np.searchsorted(_ACTIVITY_EDGES, shares) + (shares == 1)
    counts = np.bincount(bins, minlength=len(_ACTIVITY_NAMES)).tolist()
    return bar_chart(counts, _ACTIVITY_NAMES, "share of samples", {0, len(counts) - 1})


def _weight_chart(model: Model) -> Markup:
    """Over the power-of-two range that the weights fill. Zeros would dwarf the rest."""
    weights = used_weights(model)[used_weights(model) != 0]
    half = 1 << int(np.maximum(weights, ~weights).max(initial=4)).bit_length()
    bars = min(_WEIGHT_BARS, 2 * half)
    counts = np.histogram(weights, bars, (-half, half))[0].tolist()
    names = [""] * bars
    names[0], names[bars // 2], names[-1] = f"{-half:.4g}", "0", f"{half - 1:.4g}"
    marked = {0, bars - 1} if -half == model.design.weight_range[0] else set()
    return bar_chart(counts, names, "weight", marked)
