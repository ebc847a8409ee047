"""`mark1 check`: the gateware against the golden model."""

from .verdict import Verdict, check

__all__ = ["Verdict", "check"]
