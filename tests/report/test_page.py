import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mark1.learn import load_model
from mark1.models.progress import Progress
from mark1.report import diagnose, maps, render
from mark1.spec import design_to_toml
from mark1.spec.classic import single_layer
from tests.designs import TINY
from tests.runs import TRAIN, mark1, refusal, result_of

pytestmark = pytest.mark.usefixtures("workplace")


def trained(design=TINY, options=""):
    Path("tiny.toml").write_text(design_to_toml(design))
    return load_model(result_of(f"{TRAIN} --epochs 3 {options}")["model"])


def test_the_page_has_every_picture_and_fetches_nothing():
    model = trained(options="--validation 0.2")
    assert mark1("report stripes.mark1").out == "stripes.html\n"
    page = Path("stripes.html").read_text("utf-8")
    assert re.findall("<h2>(.*)</h2>", page) == [
        *("Learning curve", "Confusion matrix", "Worst mistakes", "Stencils", "Weight maps"),
        *("Unit activity", "Saturation", "The run"),
    ]
    assert f"{model.findings.accuracy:.2%}" in page and '<polyline class="validation"' in page
    images = len(model.findings.mistakes) + len(TINY.stencils) + 2 * TINY.r_units
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * images
    assert "<script" not in page and "url(" not in page


def test_json_gives_the_pages_path():
    trained()
    assert result_of("report stripes.mark1 --out page.html") == {"report": "page.html"}
    assert Path("page.html").is_file()


def test_the_worst_mistakes_are_mistakes_with_the_largest_lead_first():
    findings = trained().findings
    _, labels, answers, leads = findings.mistakes.T
    assert len(leads) == min(24, 60 - findings.confusion.trace()) > 0
    assert (labels != answers).all() and (np.diff(leads) <= 0).all()


def test_users_text_stays_text():
    model, markup = trained(), '"><script>{{ 7 * 191 }}'
    origin, design = replace(model.origin, data=markup), replace(model.design, name=markup)
    page = render(replace(model, labels=(markup,) * 3, origin=origin, design=design))
    assert "<script" not in page and "&lt;script&gt;{{ 7 * 191 }}" in page


def test_it_says_when_the_weights_saturate():
    assert "The weights saturate" in render(trained())
    assert not list(diagnose(trained(replace(TINY, weight_bits=12))))


@pytest.mark.parametrize(("threshold", "words"), [(3, "mostly dead"), (-2, "mostly stuck on")])
def test_it_says_when_the_a_units_do_nothing(threshold, words):
    design = replace(TINY, wiring=replace(TINY.wiring, threshold=threshold), stencils=())
    model = trained(design)
    assert words in render(model)
    assert [remark.harmful for remark in diagnose(model) if words in remark.text] == [True]


def test_a_checkpoint_gets_a_page_that_says_so():
    model = trained()
    untrained = replace(model, progress=Progress(last_weights=0 * model.weights), findings=None)
    assert "The run is unfinished" in render(untrained)


def test_a_single_layers_retina_map_is_its_weights():
    weights = np.arange(18).reshape(6, 3)
    assert np.array_equal(maps.retina_maps(single_layer(5, 3), weights)[..., 0], weights[:-1].T)


def test_by_default_it_replaces_only_an_older_report():
    trained()
    assert mark1("report stripes.mark1").status == mark1("report stripes.mark1").status == 0
    Path("stripes.html").write_text("my own page")
    assert "not an earlier output" in refusal("report stripes.mark1")
    assert "already in use" in refusal("report stripes.mark1 --out stripes.mark1")
