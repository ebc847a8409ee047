"""The gateware's version, found without importing it."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def source_hash() -> str:
    """Changes whenever the same design and geometry could give other gateware."""
    digest = hashlib.sha256(version("amaranth").encode())
    packages = Path(__file__).parent.parent
    for path in sorted([*packages.glob("gateware/**/*.py"), *packages.glob("spec/*.py")]):
        # Stock designs are data: a build's key holds its whole design anyway.
        if path.stem not in ("stock", "classic", "coupled", "wiring"):
            digest.update(path.read_bytes())
    return digest.hexdigest()
