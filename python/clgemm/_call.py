"""One call's way to its device and back."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _exit, _native, _pyopencl
from ._dtypes import BYTE, FLOAT32, DType, check_supported, name_of
from ._view import Shape, View, dense_strides, merged_axes

if TYPE_CHECKING:
    from pyopencl.array import Array

Operand: TypeAlias = "NDArray[Any] | Array | View"
Triangle: TypeAlias = Literal["lower", "upper"]

_SECONDS_BETWEEN_SIGNALS = 0.05


def as_operand(routine: str, name: str, x: Any) -> NDArray[Any] | Array:
    array = x if _pyopencl.is_array(x) else np.asarray(x)
    check_supported(routine, name, array.dtype)
    return array


def _bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


class Call:
    """Runs on the queue of the first pyopencl array among the operands, or on the default one."""

    def __init__(self, routine: str, **operands: object) -> None:
        self.routine = routine
        self._operands = {name: x for name, x in operands.items() if _pyopencl.is_array(x)}

    def __enter__(self) -> Call:
        _exit.begin_call()
        try:
            self._begin()
        except BaseException:
            _exit.end_call()
            raise
        return self

    def _begin(self) -> None:
        routine, operands = self.routine, self._operands
        self._arrays = arrays = _pyopencl.Arrays(routine, operands) if operands else None
        self.stream = _native.Stream.on(routine, arrays.queue.int_ptr if arrays else 0)
        self._buffers = {id(x): _pyopencl.buffer_of(routine, k, x) for k, x in operands.items()}
        if arrays:
            arrays.submit_events()
            for event in arrays.events:
                self.stream.wait_for(event.int_ptr)

    def __exit__(self, *error: object) -> None:
        _exit.end_call()

    # ---- To the device ----

    def view(self, x: Operand, dtype: DType | None = None) -> View:
        """The operand on the device, in that type. It is copied only if it has to be."""
        dtype = x.dtype.newbyteorder("=") if dtype is None else dtype
        if isinstance(x, np.ndarray):
            return self._upload(x, dtype)
        if isinstance(x, View):
            if x.buffer is not None and not self.stream.shares_context_with(x.buffer):
                raise ValueError(
                    f"{self.routine}: the weights are in another OpenCL context than the call's; "
                    "for pyopencl arrays, give their queue to to_device"
                )
            return self.converted(x, dtype)
        view = self.in_place(x)
        if view is None:
            view = self.empty(x.shape, x.dtype.newbyteorder("="))
            self.copy(*self._as_bytes(x, view))
        return self.converted(view, dtype)

    def in_place(self, x: Array) -> View | None:
        """None if kernels cannot load its elements: they are unaligned or big-endian."""
        size = x.dtype.itemsize
        if not x.dtype.isnative or any(place % size for place in (x.offset, *x.strides)):
            return None
        return View(
            self._buffers[id(x)],
            x.dtype,
            tuple(map(int, x.shape)),
            tuple(int(stride) // size for stride in x.strides),
            int(x.offset) // size,
            owner=x,
        )

    def _as_bytes(self, x: Array, like: View) -> tuple[View, View]:
        """Both arrays with two more axes, for the parts of an element and the bytes of a part."""
        size = x.dtype.itemsize
        part = size // 2 if x.dtype.kind == "c" else size
        shape = (*like.shape, size // part, part)
        step, first = (1, 0) if x.dtype.isnative else (-1, part - 1)
        strides = (*map(int, x.strides), part, step)
        return (
            View(self._buffers[id(x)], BYTE, shape, strides, int(x.offset) + first),
            View(like.buffer, BYTE, shape, (*(size * each for each in like.strides), part, 1)),
        )

    def _upload(self, x: NDArray[Any], dtype: DType) -> View:
        """The axes keep their order in memory, and those that are broadcast stay so."""
        if x.size == 0:
            return self.empty(x.shape, dtype)
        stored = x[(*(slice(None if stride else 1) for stride in x.strides), ...)]
        order = sorted(range(x.ndim), key=lambda axis: -abs(stored.strides[axis]))
        dense = np.asarray(stored.transpose(order), dtype, order="C")
        buffer = self.stream.upload(_bytes_of(dense))
        view = View(buffer, dtype, dense.shape, dense_strides(dense.shape))
        return view.permuted(order.index(axis) for axis in range(x.ndim)).broadcast_to(x.shape)

    # ---- On the device ----

    def empty(self, shape: Shape, dtype: DType) -> View:
        shape = tuple(map(int, shape))
        size = math.prod(shape) * dtype.itemsize
        return View(
            self.stream.allocate(size) if size else None, dtype, shape, dense_strides(shape)
        )

    def copy(self, source: View, target: View, triangle: Triangle | None = None) -> None:
        """Broadcasts and converts. With a triangle, the rest of each matrix is set to zero."""
        if source.buffer is None or target.buffer is None or target.size == 0:
            return
        source = source.broadcast_to(target.shape)
        slopes = [0] * target.ndim
        if triangle:
            slopes[-2:] = (1, -1) if triangle == "lower" else (-1, 1)
        axes = zip(target.shape, source.strides, target.strides, slopes, strict=True)
        # Neighbouring work-items then write neighbouring elements.
        merged = merged_axes(sorted(axes, key=lambda axis: -abs(axis[2])))
        if len(merged) > _native.most_copy_axes:
            for i in range(target.shape[0]):
                self.copy(source.entry((i,)), target.entry((i,)), triangle)
            return
        assert source.buffer is not None
        self.stream.copy(
            (source.buffer, name_of(source.dtype), source.offset),
            (target.buffer, name_of(target.dtype), target.offset),
            merged,
        )

    def dense(self, x: View, dtype: DType | None = None) -> View:
        """A copy in C's order."""
        copy = self.empty(x.shape, x.dtype if dtype is None else dtype)
        self.copy(x, copy)
        return copy

    def converted(self, x: View, dtype: DType) -> View:
        """In that type, and no longer quantized."""
        if x.blocks is not None:
            is_transposed = x.strides[-1] != 1
            rows = x.transposed() if is_transposed else x
            floats = self.empty(rows.shape, FLOAT32)
            for index in np.ndindex(rows.shape[:-2]):
                self.stream.dequantize(rows.entry(index).matrices(), floats.entry(index).matrices())
            x = floats.transposed() if is_transposed else floats
        return x if x.dtype == dtype else self.dense(x, dtype)

    # ---- Back to the caller ----

    def result(self, shape: Shape, dtype: DType) -> View:
        """Room for a result, which `finish` hands over."""
        if self._arrays is None:
            return self.empty(shape, dtype)
        array = self._arrays.empty(shape, dtype)
        buffer = _pyopencl.buffer_of(self.routine, "the result", array)
        return View(buffer, dtype, shape, dense_strides(shape), owner=array)

    def finish(self, result: View) -> Any:
        """A pyopencl array with the call's event, or a NumPy array."""
        if self._arrays is None:
            return self.download(result)
        self._arrays.record(self.stream.flush(), result.owner)
        return result.owner

    def finish_in(self, result: View, out: NDArray[Any] | Array) -> None:
        """The result is `out` itself, or else is in C's order."""
        if isinstance(out, np.ndarray):
            self.download(result, out)
            return
        if result.owner is not out:
            if (target := self.in_place(out)) is not None:
                self.copy(result, target)
            else:
                native = self.converted(result, out.dtype.newbyteorder("="))
                out_bytes, result_bytes = self._as_bytes(out, native)
                self.copy(result_bytes, out_bytes)
        self.finish(result._replace(owner=out))

    def from_host(self, x: NDArray[Any]) -> Any:
        """A result that the host has computed, as the kind of array that the caller expects."""
        if self._arrays is None:
            return x
        result = self.result(x.shape, x.dtype)
        self.copy(self.view(x), result)
        return self.finish(result)

    def download(self, x: View, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Waits for the device. Signal handlers run meanwhile, so Ctrl-C works."""
        out = np.empty(x.shape, x.dtype) if out is None else out
        if x.buffer is None or x.size == 0:
            return out
        if not x.is_dense:
            return self.download(self.dense(x), out)
        while not self.stream.ends_within(_SECONDS_BETWEEN_SIGNALS):
            _exit.leave_if_exiting()
        fits = out.dtype == x.dtype and out.flags.c_contiguous
        target = np.asarray(out) if fits else np.empty(x.shape, x.dtype)
        self.stream.download(x.buffer, x.offset * x.dtype.itemsize, _bytes_of(target))
        if not fits:
            np.copyto(out, target)
        return out
