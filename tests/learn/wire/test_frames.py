import numpy as np
import pytest

from mark1 import data
from mark1.data.image_encoder import ImageEncoder, Plane
from mark1.learn import BackEnd
from mark1.learn.wire.frames import frames_for
from mark1.spec import stock_design
from tests.data.support import dataset


@pytest.mark.parametrize(("framing", "s_bits"), [(data.Framing.INK, 3), (data.Framing.CROP, 1)])
def test_silhouettes_get_shading_unless_they_need_cropping(framing, s_bits, monkeypatch):
    design = stock_design("fashion")
    encoder = ImageEncoder(design.retina, framing, (Plane((8,)),))
    monkeypatch.setattr(data, "derive", lambda *_: (design, encoder, design.training))
    train = dataset(np.zeros((2, 28, 28), np.uint8), ["coat", "bag"])
    assert frames_for(train, BackEnd("model"))[0].s_bits == s_bits
