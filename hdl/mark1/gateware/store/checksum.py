"""Check a span of the flash on the chip, so that its bytes need not cross the line."""

from typing import Any

from amaranth import Cat, Module, Mux
from amaranth.lib import wiring
from amaranth.lib.crc.catalog import CRC32_ISO_HDLC
from amaranth.lib.wiring import In, Out

from ..pipeline import register

_REFLECTED_POLYNOMIAL = int(f"{CRC32_ISO_HDLC.polynomial:032b}"[::-1], 2)


class Checksum(wiring.Component):
    """The CRC-32 of the nibbles that `step` in while `scanning`, and whether all were erased.

    Any other step shifts the CRC out through `low`, and shifts in ones if all were erased and zeros
    if not. After `restart`, eight such steps therefore give the CRC its starting value, and it
    needs neither a reset nor a multiplexer.
    """

    nibble: In(4)
    step: In(1)
    scanning: In(1)
    restart: In(1)
    low: Out(4)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        crc, blank = register(32, "crc"), register(1, "blank")
        feedback = Mux(self.scanning, crc[:4] ^ self.nibble, 0)
        following = Cat(crc[4:], (blank & ~self.scanning).replicate(4))
        for place, bit in enumerate(feedback):
            term = 1 << place
            for _ in range(4):
                term = term >> 1 ^ _REFLECTED_POLYNOMIAL * (term & 1)
            following ^= Mux(bit, term, 0)
        m.d.comb += self.low.eq(crc[:4])
        with m.If(self.step):
            m.d.sync += crc.eq(following)
        spoilt = self.step & self.scanning & ~self.nibble.all()
        m.d.sync += blank.eq(blank & ~spoilt | self.restart)
        return m
