"""What can go wrong between the host and a device."""

from mark1.spec import Mark1Error


class LinkError(Mark1Error):
    """The device cannot be reached, or is not the one that the run began with."""


class Silence(LinkError):
    """Nothing came back."""


class Noise(LinkError):
    """Bytes came back, but no reply."""


class StoreError(Mark1Error):
    """The sample store, or the memory behind it, cannot do what was asked."""


class NoBoard(LinkError):
    """No port has the USB identity of a known board."""
