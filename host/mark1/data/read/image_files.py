"""Image files."""

import math
import warnings
from pathlib import Path

import numpy as np

from ..errors import DataError, check_folder_size
from ..inputs import Array, Images

IMAGE_SUFFIXES = frozenset(
    ".png .jpg .jpeg .jfif .bmp .gif .tif .tiff .webp .avif .pbm .pgm .ppm .pnm".split()  # noqa: SIM905
)
KEPT_PIXELS = 128 * 128
"""Larger images shrink by a whole factor as they are read; retinas are smaller still."""


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def read_images(root: Path, files: list[Path]) -> Images:
    pixels, size = np.empty(len(files), object), 0
    for number, file in enumerate(files):
        pixels[number] = read_image(root / file)
        size += pixels[number].nbytes
        check_folder_size(root, size, number + 1, len(files))
    alike = len({(image.shape, image.dtype) for image in pixels}) == 1
    names = np.array([file.as_posix() for file in files], object)
    return Images(np.stack(list(pixels)) if alike else pixels, names, root)


def read_image(path: Path, kept: int = KEPT_PIXELS) -> Array:
    """Grey, or red, green and blue, the right way up. Grey of over 8 bits keeps its values."""
    from PIL import Image, ImageOps

    # Pillow goes by content, and some formats that it knows start other programs.
    formats = ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"]
    formats += ["AVIF"] * (path.suffix.lower() == ".avif")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=formats) as opened:
            if opened.width * opened.height > kept:
                opened.draft(None, (2 * math.isqrt(kept),) * 2)
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith(("I", "F")):
                image = image.convert(image.mode[0])
            else:
                plain = "L" if image.mode in ("1", "L") else "RGB"
                image = image.convert("RGBA" if image.has_transparency_data else plain)
            factor = math.ceil(math.sqrt(image.width * image.height / kept))
            pixels = np.asarray(image.reduce(factor))
    except Image.DecompressionBombError as error:
        raise DataError(f"{path} is too large ({error}): shrink it") from error
    except PermissionError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, KeyError) as error:
        raise DataError(
            f"{path} is empty, truncated or not an image: replace or remove it"
        ) from error
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise DataError(f"{path} has pixels that are NaN or infinite: fill them in, or remove it")
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        pixels = _opaque(pixels)
    return (
        pixels[..., 0].copy() if pixels.ndim == 3 and (pixels == pixels[..., :1]).all() else pixels
    )


def _opaque(pixels: Array) -> Array:
    """Lay a figure on white, or on black if it is light itself."""
    colours, alpha = pixels[..., :3], pixels[..., 3:] / 255
    background = 0 if (colours * alpha).mean() > 200 * alpha.mean() else 255
    return np.rint(colours * alpha + background * (1 - alpha)).astype(np.uint8)
