"""Compiling exported C, for this machine and for a simulated ATmega328P."""

import re
import shutil

import pytest

from mark1.export import RawFormat
from mark1.export.encoder_files import encoder_files
from mark1.gateware.export import AxiCore, Number
from mark1.gateware.export.files import Vectors, core_files
from tests.exports import AWKWARD_TEXT, design_for, succeed

STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
AVR = f"-mmcu=atmega328p -Os -ffunction-sections -fdata-sections -Wl,--gc-sections {STRICT}"
"""As Arduino builds for an Uno."""

NARROW_FORMS = [
    ("table", Number.INT16),
    ("table", Number.FLOAT32),
    ("levels", Number.UINT16),
    ("levels", Number.FLOAT32),
    ("signal", Number.FLOAT32),
    ("signal-stretched", Number.INT32),
    ("shrunk", Number.FLOAT32),
    ("polarity", Number.INT16),
]


def needs(*programs, packages):
    missing = not all(map(shutil.which, programs))
    return pytest.mark.skipif(missing, reason=f"install Debian's {packages}")


needs_avr = needs("avr-gcc", "simavr", packages="gcc-avr, avr-libc and simavr")


def write_encoder(folder, design, encoder, numbers):
    """The files of an encoder named x."""
    files = encoder_files(design, [RawFormat(encoder, n) for n in numbers], AWKWARD_TEXT, "x")
    # Only the header is wanted of the core, so it may as well be a small one.
    small = design_for(encoder, design.s_bits)
    files["x.h"] = core_files(AxiCore(small), "x", Vectors(), preset=False)["x.h"]
    for name, text in files.items():
        (folder / name).write_text(text)


def run_on_avr(folder, sources):
    """The numbers that the program prints, as lines of `=` and hexadecimal digits."""
    succeed(f"avr-gcc -std=gnu99 {AVR} {sources} -o avr.elf", folder)
    said = succeed("timeout 300 simavr -m atmega328p -f 16000000 avr.elf", folder)
    return [int(digits, 16) for digits in re.findall(r"=([0-9a-f]+)", said)]
