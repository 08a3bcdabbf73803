"""Weights in GGUF's blocks."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native, _pyopencl
from ._call import Call, Operand, as_operand
from ._dtypes import BYTE, FLOAT32, DType
from ._view import Shape, View

if TYPE_CHECKING:
    from pyopencl import CommandQueue

# A model's file mixes these with its quantized tensors.
_PLAIN_TYPES = {"f32": "float32", "f16": "float16", "bf16": "bfloat16"}


def is_gguf_tensor(x: object) -> bool:
    return hasattr(x, "tensor_type") and hasattr(x, "data")


class Quantized:
    """A matrix of quantized weights, or a stack of them, which `matmul` and `@` take.

    `data` is a tensor of a `gguf.GGUFReader`. Or it is a NumPy or pyopencl array of bytes whose
    rows are whole blocks, as from `gguf.quants.quantize`, and `tensor_type` is their
    `gguf.GGMLQuantizationType` or its name. The bytes are not copied.

    The types are Q4_0, Q5_0, Q8_0, Q4_K, Q5_K, Q6_K and MXFP4, and also F32, F16 and BF16.
    """

    __module__ = "clgemm"
    __array_ufunc__ = None  # so that NumPy leaves `x @ w` to this class

    def __init__(self, data: Any, tensor_type: Any = None) -> None:
        if is_gguf_tensor(data):
            data, tensor_type = data.data, data.tensor_type if tensor_type is None else tensor_type
        name = getattr(tensor_type, "name", tensor_type)
        if not isinstance(name, str):
            raise TypeError(
                "Quantized: tensor_type must be a gguf.GGMLQuantizationType or its name, "
                f"not {tensor_type!r}"
            )
        self._format = name.lower()
        self._is_transposed = False
        array = as_operand("Quantized", "data", data)
        if array.ndim == 0:
            raise ValueError("Quantized: data must have at least one dimension")
        self._data: Operand = (
            self._plain(array) if self._format in _PLAIN_TYPES else self._blocks(array)
        )

    def _plain(self, array: Any) -> Any:
        if self._format == "bf16":
            import ml_dtypes  # noqa: F401, which gives NumPy that type
        dtype = np.dtype(_PLAIN_TYPES[self._format])
        if array.dtype == BYTE:
            return array.view(dtype)
        if array.dtype.newbyteorder("=") != dtype:
            raise TypeError(f"Quantized: data of {self.tensor_type} cannot be {array.dtype}")
        return array

    def _blocks(self, array: Any) -> Any:
        if self._format not in _native.block_formats:
            known = ", ".join([*_native.block_formats, *_PLAIN_TYPES]).upper()
            raise ValueError(f"Quantized: {self.tensor_type} is none of the types {known}")
        if array.dtype != BYTE:
            raise TypeError(f"Quantized: blocks must be an array of uint8, not {array.dtype}")
        _, size = _native.block_formats[self._format]
        if array.shape[-1] % size:
            raise ValueError(
                f"Quantized: rows of {array.shape[-1]} bytes are not whole blocks of "
                f"{self.tensor_type}, which have {size}"
            )
        return array

    @property
    def tensor_type(self) -> str:
        """GGUF's name for the type, such as "Q4_K"."""
        return self._format.upper()

    @property
    def dtype(self) -> DType:
        """The type that holds the weights exactly."""
        return self._data.dtype if self._format in _PLAIN_TYPES else FLOAT32

    @property
    def shape(self) -> Shape:
        """In weights, like that of the dequantized array."""
        count, size = _native.block_formats.get(self._format, (1, 1))
        shape = (*self._data.shape[:-1], self._data.shape[-1] // size * count)
        return (*shape[:-2], shape[-1], shape[-2]) if self._is_transposed else shape

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return self._data.ndim

    @property
    def mT(self) -> Quantized:
        """The same weights with each matrix transposed."""
        if self.ndim < 2:
            raise ValueError("Quantized: a matrix transpose needs at least two dimensions")
        transposed = copy.copy(self)
        transposed._is_transposed = not self._is_transposed
        return transposed

    @property
    def T(self) -> Quantized:
        """The same weights, transposed. For a stack, use `mT`."""
        if self.ndim > 2:
            raise ValueError("Quantized: T would reverse all axes of a stack; use mT")
        return self.mT if self.ndim == 2 else self

    def to_device(self, queue: CommandQueue | None = None) -> Quantized:
        """A copy that stays on a device, so that products need not send the weights again.

        It is for NumPy arrays on the default device, or else for the pyopencl arrays of `queue`.
        """
        moved = copy.copy(self)
        if not isinstance(self._data, np.ndarray):
            raise ValueError("Quantized: the weights are on a device already")
        dense = np.ascontiguousarray(self._data)
        if queue is None:
            with Call("to_device") as call:
                moved._data = call.view(dense)
        else:
            moved._data = _pyopencl.to_device(queue, dense)
        return moved

    def _view(self, call: Call) -> View:
        view = call.view(self._data)
        if self._format not in _PLAIN_TYPES:
            view = self._in_weights(call, view)
        return view.transposed() if self._is_transposed else view

    def _in_weights(self, call: Call, x: View) -> View:
        """The engines need whole rows of blocks that are apart, at an even address."""
        count, size = _native.block_formats[self._format]
        shape = (*x.shape[:-1], x.shape[-1] // size * count)
        if x.size == 0:
            return call.empty(shape, FLOAT32)
        steps = [step if n > 1 else 0 for n, step in zip(x.shape, x.strides, strict=True)]
        has_rows = steps[-1] == 1 and (x.ndim == 1 or x.shape[-2] == 1 or steps[-2] >= x.shape[-1])
        has_blocks = all(step >= 0 and step % size == 0 for step in steps[:-1])
        if not has_rows or not has_blocks or (size % 2 == 0 and x.offset % 2 != 0):
            x = call.dense(x)
        strides = (*(step // size * count for step in x.strides[:-1]), 1)
        return View(x.buffer, FLOAT32, shape, strides, 0, self._format, x.offset)

    def __matmul__(self, other: Any) -> Any:
        from ._matmul import matmul

        return matmul(self, other)

    def __rmatmul__(self, other: Any) -> Any:
        from ._matmul import matmul

        return matmul(other, self)

    def __repr__(self) -> str:
        return f"Quantized({self.tensor_type}, shape={self.shape})"
