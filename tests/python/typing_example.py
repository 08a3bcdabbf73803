"""Not run: mypy checks that a user's code gets these types."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray
from pyopencl.array import Array

import clgemm


def with_numpy(a: NDArray[np.float32], w: clgemm.Quantized) -> None:
    assert_type(clgemm.matmul(a, [1.0], activation=("clamp", 0, 6), tile_n=128), NDArray[Any])
    assert_type(clgemm.solve(a, a), NDArray[Any])
    assert_type(clgemm.cholesky(a, upper=True), NDArray[Any])
    assert_type(clgemm.qr(a), clgemm.QRResult)
    assert_type(clgemm.lstsq(a, a)[0], NDArray[Any])
    assert_type(w.to_device().T, clgemm.Quantized)
    clgemm.matmul(a, w.T)
    clgemm.matmul(a, a, tile_n=1.5)  # type: ignore[call-overload]
    clgemm.qr(a, "thin")  # type: ignore[call-overload]


def with_pyopencl(a: Array) -> None:
    assert_type(clgemm.matmul(a, a, out=a), Array)
    assert_type(clgemm.solve(a, [1.0]), Array)
    assert_type(clgemm.cholesky(a), Array)
    assert_type(clgemm.lstsq(a, a)[0], Array)
