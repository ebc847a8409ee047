"""New images for a trained model: cropped and centred as its training images were."""

from dataclasses import replace
from itertools import chain

import numpy as np

from ..encode.framing import ink, resample
from ..encode.image import ImageEncoder
from ..inputs import Array, Images
from .image_files import read_image

_DETAILED_PIXELS = 2048 * 2048
"""A small figure in a large file is read again at up to this size, to keep its detail."""
_SAME_PROPORTIONS = 1.2


def reframed(images: Images, encoder: ImageEncoder) -> tuple[Images, tuple[str, ...]]:
    """Each image is judged by itself. Also gives notes on those that were moved or are blank."""
    placement, moved, blank, done = encoder.placement, dict[int, Array](), 0, 0
    for block in encoder.byte_blocks(images):
        filled = np.ptp(block.reshape(len(block), -1), axis=1) > 0
        blank += int((~filled).sum())
        if placement is not None:
            figures, shape = ink(block), encoder.shape or block.shape[1:3]
            squeeze = block.shape[1] / block.shape[2] / (shape[0] / shape[1])
            squeezed = max(squeeze, 1 / squeeze) > _SAME_PROPORTIONS
            for at in np.flatnonzero(placement.misplaced(figures) | (filled & squeezed)).tolist():
                figure = figures[at]
                if images.root is not None and images.files is not None:
                    file = images.files[done + at : done + at + 1]
                    pixels = read_image(images.root / file[0], _DETAILED_PIXELS)[None]
                    figure = ink(next(encoder.byte_blocks(Images(pixels, file))))[0]
                moved[done + at] = resample(placement.placed(figure, shape)[None], encoder.size)[0]
        done += len(block)
    notes = [f"{blank:,} of {len(images):,} image(s) are blank."] * bool(blank)
    other_size = not images.from_files and encoder.shape not in (None, images.pixels.shape[1:3])
    if moved or (other_size and placement is not None):
        pixels = np.empty(len(images), object)
        for at, image in enumerate(chain.from_iterable(encoder.byte_blocks(images))):
            pixels[at] = moved.get(at, image)
        # Now that they are bytes, they are read as files are.
        files = np.arange(len(images)) if images.files is None else images.files
        images = replace(images, pixels=pixels, files=files, root=None)
    if moved:
        notes.append(f"Cropped and centred {len(moved):,} image(s) as the training images were.")
    return images, tuple(notes)
