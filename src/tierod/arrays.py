"""The one kind of array that signals, tables and matrices are."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
