"""Turns a checked product of arrays into one call of GEMM, with as few copies as it can."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from . import _native, _pyopencl
from ._call import Call
from ._dtypes import FLOAT32, DType, is_16_bit_float
from ._quantized import Quantized
from ._view import Shape, View, merged_axes

if TYPE_CHECKING:
    from pyopencl.array import Array

Factor: TypeAlias = "NDArray[Any] | Array | Quantized"


class Epilogue(NamedTuple):
    bias: NDArray[Any] | Array | None
    activation: str | None
    numbers: list[float]  # the two that the kernels give an activation


def multiply(
    a: Factor,
    b: Factor,
    out: NDArray[Any] | Array | None,
    shape: Shape,
    dtype: DType,
    epilogue: Epilogue,
    custom: _native.Parameters | None,
) -> Any:
    """Returns `out`, or else a new array of that shape and type."""

    def as_matrices(c: View) -> View:
        c = c.with_axis(-1) if b.ndim == 1 else c
        return c.with_axis(-2) if a.ndim == 1 else c

    with Call("matmul", out=out, a=_data_of(a), b=_data_of(b), bias=epilogue.bias) as call:
        x, y = _inputs(call, a, b, dtype)
        bias = None if epilogue.bias is None else _bias(call, epilogue.bias, dtype)

        target = call.in_place(out) if _pyopencl.is_array(out) else None
        if (
            target is None
            or target.dtype != dtype
            or as_matrices(target).layout() is None
            or any(each is not None and target.may_overlap(each) for each in (x, y, bias))
        ):
            target = call.result(shape, dtype) if out is None else call.empty(shape, dtype)
        c = as_matrices(target)

        beta, by_column = 0, None
        if bias is not None and c.size > 0:
            bias = as_matrices(bias.broadcast_to(shape))
            by_column = _as_one_row(call, bias)
            if by_column is None:  # then GEMM adds to it
                call.copy(bias, c)
                beta = 1
        left, right, product = (each.matrices() for each in _stacked(x, y, c))
        call.stream.gemm(
            left, right, beta, product, by_column, epilogue.activation, epilogue.numbers, custom
        )

        if out is None:
            return call.finish(target)
        call.finish_in(target, out)
        return out


def _data_of(x: Factor) -> object:
    return x._data if isinstance(x, Quantized) else x


def _inputs(call: Call, a: Factor, b: Factor, dtype: DType) -> tuple[View, View]:
    """Both as matrices that GEMM can read. One of them may stay narrower than the product."""
    views: list[View] = []
    may_be_narrow = True
    for x, missing_axis in (b, -1), (a, -2):
        if isinstance(x, Quantized):
            view = x._view(call)
        else:
            is_narrow = may_be_narrow and dtype == FLOAT32 and is_16_bit_float(x.dtype)
            view = call.view(x, None if is_narrow else dtype)
        view = view.with_axis(missing_axis) if x.ndim == 1 else view
        if may_be_narrow and _suits_as_weights(view, dtype):
            may_be_narrow = False
        else:
            view = call.converted(view, dtype)
        views.append(view if view.layout() else call.dense(view))
    return views[1], views[0]


def _suits_as_weights(x: View, dtype: DType) -> bool:
    if x.blocks is not None:
        return dtype == FLOAT32 or is_16_bit_float(dtype)
    return dtype == FLOAT32 and is_16_bit_float(x.dtype)


def _bias(call: Call, x: NDArray[Any] | Array, dtype: DType) -> View:
    """16-bit products are summed in float32, so a wider bias need not be rounded first."""
    return call.view(x, FLOAT32 if is_16_bit_float(dtype) and x.dtype != dtype else dtype)


def _as_one_row(call: Call, bias: View) -> _native.Matrices | None:
    """The vector for an epilogue, if the bias is real and the same in every row."""
    if bias.dtype.kind == "c" or not _repeats(bias, bias.ndim - 1):
        return None
    row = bias.entry((0,) * (bias.ndim - 1))
    return (row if row.strides[0] > 0 else call.dense(row)).vectors()


def _repeats(x: View, axes: int) -> bool:
    """Whether it is the same all along so many of its first axes."""
    return all(x.shape[axis] == 1 or x.strides[axis] == 0 for axis in range(axes))


def _stacked(a: View, b: View, c: View) -> tuple[View, View, View]:
    """All with c's stack, or as one tall product, which reads a shared b only once."""
    stack = c.shape[:-2]
    a, b = a.broadcast_to((*stack, *a.shape[-2:])), b.broadcast_to((*stack, *b.shape[-2:]))
    if stack and c.size > 0 and _repeats(b, len(stack)):
        tall_a, tall_c = _as_one_matrix(a), _as_one_matrix(c)
        if tall_a is not None and tall_c is not None:
            return tall_a, b.entry((0,) * len(stack)), tall_c
    return a, b, c


def _as_one_matrix(x: View) -> View | None:
    """A stack's rows, if they are evenly spaced."""
    rows = merged_axes(zip(x.shape[:-1], x.strides[:-1], strict=True))
    if len(rows) != 1:
        return None
    [(count, stride)] = rows
    matrix = x._replace(shape=(count, x.shape[-1]), strides=(stride, x.strides[-1]))
    return matrix if matrix.layout() else None
