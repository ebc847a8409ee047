"""The optimiser."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_MOMENTUM = 0.9
_MEMORY = 0.99


class Adam:
    """Kingma and Ba's method, on one array, in place.

    With `by_row`, a row shares one scale, so that its entries keep their relative gradients.
    """

    def __init__(self, values: Floats, *, by_row: bool = False) -> None:
        self._values, self._by_row = values, by_row
        self._mean = np.zeros_like(values)
        self._power = np.zeros_like(values[:, :1] if by_row else values)
        self._steps = 0

    def descend(self, gradient: Floats, rate: float) -> None:
        self._steps += 1
        power = np.square(gradient)
        if self._by_row:
            power = power.mean(1, keepdims=True)
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._power += (1 - _MEMORY) * (power - self._power)
        scale = np.sqrt(self._power / (1 - _MEMORY**self._steps)) + 1e-9
        self._values -= rate * self._mean / scale
