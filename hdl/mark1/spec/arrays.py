"""Names for the arrays that every learner takes and gives."""

import numpy as np
from numpy.typing import NDArray

Pictures = NDArray[np.uint8]
"""S-values, as (samples, rows, columns)."""
Vector = NDArray[np.int64]
Weights = NDArray[np.int64]
"""A row for each A-unit and then the biases, and a column for each R-unit."""
