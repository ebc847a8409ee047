"""Image files, and folders of them with a folder for each class."""

import math
import os
import warnings
from pathlib import Path

import numpy as np

from ..errors import DataError, check_size, listed
from ..inputs import Array, Images

IMAGE_SUFFIXES = frozenset(
    ".png .jpg .jpeg .jfif .bmp .gif .tif .tiff .webp .avif .pbm .pgm .ppm .pnm".split()  # noqa: SIM905
)
MAX_FILES = 1_000_000
KEPT_PIXELS = 128 * 128
"""Larger images shrink by a whole factor as they are read; retinas are smaller still."""
_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")
_TRAIN, _TEST = ("train", "training"), ("test", "testing", "val", "valid", "validation")


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _visible(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _CLUTTER


def part_folders(root: Path) -> list[Path]:
    """The training folder and the test folder, if the root is laid out so; else the root."""
    folders = {child.name.lower(): child for child in root.iterdir() if child.is_dir()}
    train, test = ([folders[n] for n in names if n in folders][:1] for names in (_TRAIN, _TEST))
    # Trains can be a class, too.
    nested = train and any(c.is_dir() and _visible(c.name) for c in train[0].iterdir())
    return train + test if nested else [root]


def read_folder(root: Path, *, labelled: bool) -> tuple[Images, Array | None, tuple[str, ...]]:
    """Every image under a folder in the order of their paths, their classes, and notes."""
    files = _files(root)
    images = [file for file in files if is_image(file) and (len(file.parts) > 1 or not labelled)]
    if not images:
        raise DataError(
            f"{root} holds no {'folders of images, ' if labelled else 'images '}and no IDX files: "
            + ("put each class's images in a folder of its name" if labelled else "check the path")
            + f" (mark1 reads {' '.join(sorted(IMAGE_SUFFIXES))})"
        )
    others = sorted(set(files) - set(images))
    what = "are not images in a class's folder" if labelled else "are not images"
    notes = (f"Left out {len(others)} file(s) that {what} ({listed(others, 3)}).",) * bool(others)
    labels = np.array([file.parts[0] for file in images], object) if labelled else None
    return read_images(root, images), labels, notes


def _files(root: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    files: list[Path] = []
    visited = set()
    for folder, folders, names in os.walk(root, onerror=fail, followlinks=True):
        # A link may lead back up the tree.
        if (real := Path(folder).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_visible, folders))
        inside = Path(folder).relative_to(root)
        files += [inside / name for name in names if _visible(name)]
        if len(files) > MAX_FILES:
            raise DataError(f"{root} holds over {MAX_FILES:,} files, the limit: use a part of it")
    return sorted(files)


def read_images(root: Path, files: list[Path]) -> Images:
    pixels, size = np.empty(len(files), object), 0
    for number, file in enumerate(files):
        pixels[number] = _read_image(root / file)
        size += pixels[number].size
        # The first hundred foretell the whole, so that too large a folder is refused early.
        check_size(root, size * len(files) // (number + 1) if number >= 100 else size)
    alike = len({image.shape for image in pixels}) == 1
    names = np.array([file.as_posix() for file in files], object)
    return Images(np.stack(list(pixels)) if alike else pixels, names)


def _read_image(path: Path) -> Array:
    """Bytes of grey, or of red, green and blue, the right way up."""
    from PIL import Image, ImageOps

    # Pillow goes by content, and some formats that it knows start other programs.
    formats = ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"]
    formats += ["AVIF"] * (path.suffix.lower() == ".avif")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=formats) as opened:
            if opened.width * opened.height > KEPT_PIXELS:
                opened.draft(None, (2 * math.isqrt(KEPT_PIXELS),) * 2)
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith(("I", "F")):
                deep = np.asarray(image, np.float32)
                white = 65535 if image.mode.startswith("I") else max(1, deep.max())
                image = Image.fromarray(np.rint(deep.clip(0, white) * 255 / white).astype(np.uint8))
            grey = image.mode in ("1", "L")
            image = image.convert("RGBA" if image.has_transparency_data else "L" if grey else "RGB")
            factor = math.ceil(math.sqrt(image.width * image.height / KEPT_PIXELS))
            pixels = np.asarray(image.reduce(factor))
    except Image.DecompressionBombError as error:
        raise DataError(f"{path} is too large ({error}): shrink it") from error
    except PermissionError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, KeyError) as error:
        raise DataError(
            f"{path} is empty, truncated or not an image: replace or remove it"
        ) from error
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
