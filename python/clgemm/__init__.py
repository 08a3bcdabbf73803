"""Matrix products and solvers on any OpenCL device, with NumPy's meanings.

NumPy arrays go to the default device, which the environment variable CLGEMM_DEVICE can name, and
the result comes back. If any operand is a pyopencl array, the call runs on that array's queue, and
its results are pyopencl arrays.
"""

from numpy.linalg import LinAlgError

from . import _native
from ._errors import DeviceError, OpenClError
from ._linalg import QRResult, cholesky, lstsq, qr, solve
from ._matmul import matmul
from ._quantized import Quantized

__version__: str = _native.version

__all__ = [
    "DeviceError",
    "LinAlgError",
    "OpenClError",
    "QRResult",
    "Quantized",
    "cholesky",
    "lstsq",
    "matmul",
    "qr",
    "solve",
]
