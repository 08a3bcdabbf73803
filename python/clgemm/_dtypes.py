"""Element types, and NumPy's rules for promoting them."""

import functools
from typing import Any, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]

BYTE: DType = np.dtype(np.uint8)
INT32: DType = np.dtype(np.int32)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)

_FLOATS = {"float16", "bfloat16", "float32", "float64", "complex64", "complex128"}


@functools.cache
def name_of(dtype: DType) -> str:
    """NumPy takes microseconds to work a name out. Names also spare importing ml_dtypes."""
    return dtype.name


def is_float(dtype: DType) -> bool:
    """Whether devices compute in that real or complex type."""
    return name_of(dtype) in _FLOATS


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "biu"


def is_16_bit_float(dtype: DType) -> bool:
    return is_float(dtype) and dtype.itemsize == 2


def check_supported(routine: str, name: str, dtype: DType) -> None:
    if not is_float(dtype) and not is_integer(dtype):
        raise TypeError(f"{routine}: {name} has the dtype {dtype}, which no OpenCL kernel takes")


def promoted(x: DType, y: DType) -> DType:
    """As in np.matmul, bfloat16 counts as float32 beside a type that it has no rule for."""
    try:
        return np.result_type(x, y).newbyteorder("=")
    except TypeError:
        return np.result_type(*(FLOAT32 if is_16_bit_float(each) else each for each in (x, y)))


def linalg_type(routine: str, *dtypes: DType) -> DType:
    """The type of numpy.linalg's results."""
    for dtype in dtypes:
        if is_16_bit_float(dtype):
            raise TypeError(f"{routine}: array type {dtype} is unsupported in linalg")
    return np.result_type(*(FLOAT64 if is_integer(each) else each for each in dtypes), FLOAT32)
