"""Whether an exported core fits its board."""

from pathlib import Path

import numpy as np
import pytest

from bench.calibrate_export import CORES, FITTED, HELD_OUT, core_counts, encoder_counts
from mark1.boards.chips import BLOCK_RAMS, CELLS
from mark1.export.plans import plan_export
from tests.runs import mark1, refusal, result_of


@pytest.fixture
def photos(workplace):
    """Small enough for an iCEBreaker, if each pixel is a byte."""
    pixels = np.random.default_rng(0).integers(256, size=(60, 48, 48), dtype=np.uint8)
    np.savez("photos.npz", x=pixels, y=np.arange(60) % 2)
    line = "train photos.npz --design tiny.toml --on model --epochs 1 --out m.model"
    assert mark1(line).status == 0
    return "--design m.model --board icebreaker"


def test_an_encoder_that_does_not_fit_is_refused_with_a_type_that_does(photos):
    said = " ".join(refusal(f"export {photos} --encoder float64 --out core").split())
    assert "block RAMs and there are 30, so lower the inputs' width with --encoder uint8" in said
    assert not Path("core").exists()
    assert mark1(f"estimate {photos} --encoder float64").status == 1
    assert mark1(f"export {photos} --encoder uint8 --out core").status == 0


def test_the_estimate_counts_the_encoder_and_no_uart(photos):
    plain = {
        need.resource: need.used for need in plan_export("m.model", board="icebreaker").fit.needs
    }
    result = result_of(f"estimate {photos} --encoder")
    assert result["utilization"][CELLS]["used"] > plain[CELLS] + 500
    # The packet's buffer and the stored image each hold 48 x 48 bytes.
    assert result["utilization"][BLOCK_RAMS]["used"] >= plain[BLOCK_RAMS] + 10
    assert result["least_cycles_per_sample"] > 48 * 48
    assert result["baud"] is None
    assert "UART" not in mark1(f"estimate {photos} --encoder").out
    assert "needs a trained model" in refusal("estimate --board icebreaker --encoder")


def test_a_core_without_an_encoder_is_checked_too(workplace):
    assert "does not fit ice40-hx8k" in refusal("export --design mnist --board ice40-hx8k --out c")
    assert not Path("c").exists()


@pytest.mark.slow
@pytest.mark.parametrize("case", FITTED + HELD_OUT, ids="-".join)
def test_an_encoder_takes_what_is_estimated(case):
    estimated, real = encoder_counts(*case)
    assert estimated[BLOCK_RAMS] == real[BLOCK_RAMS]
    assert estimated[CELLS] == pytest.approx(real[CELLS], rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("case", CORES, ids=str)
def test_a_whole_core_takes_what_is_estimated(case):
    estimated, real = core_counts(*case)
    assert estimated[BLOCK_RAMS] == real[BLOCK_RAMS]
    assert estimated[CELLS] == pytest.approx(real[CELLS], rel=0.1)
