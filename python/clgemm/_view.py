"""Arrays on a device, and how they become the engines' batches of matrices."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._dtypes import DType, name_of

Shape: TypeAlias = tuple[int, ...]


def dense_strides(shape: Shape) -> Shape:
    """In C's order."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def merged_axes(axes: Iterable[Shape]) -> list[Shape]:
    """Joins neighbours that are spaced like one axis. An axis is a size and some strides."""
    merged: list[Shape] = []
    for size, *strides in axes:
        if size == 1:
            continue
        if merged and merged[-1][1:] == tuple(size * stride for stride in strides):
            size *= merged.pop()[0]
        merged.append((size, *strides))
    return merged


class View(NamedTuple):
    """An array in an OpenCL buffer. Its strides and its offset count elements."""

    buffer: _native.Buffer | None  # an empty array needs none
    dtype: DType
    shape: Shape
    strides: Shape
    offset: int = 0
    blocks: str | None = None  # the format of quantized weights
    base_bytes: int = 0  # before those weights
    owner: Any = None  # the pyopencl array that has the same elements

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_dense(self) -> bool:
        axes = merged_axes(zip(self.shape, self.strides, strict=True))
        return axes in ([], [(self.size, 1)])

    def permuted(self, axes: Iterable[int]) -> View:
        order = list(axes)
        return self._replace(
            shape=tuple(self.shape[axis] for axis in order),
            strides=tuple(self.strides[axis] for axis in order),
        )

    def transposed(self) -> View:
        """With the last two axes exchanged."""
        return self.permuted([*range(self.ndim - 2), -1, -2])

    def with_axis(self, axis: int) -> View:
        """With a new axis of size 1, at that place from the end: -1 or -2."""
        place = self.ndim + 1 + axis
        return self._replace(
            shape=(*self.shape[:place], 1, *self.shape[place:]),
            strides=(*self.strides[:place], 0, *self.strides[place:]),
        )

    def broadcast_to(self, shape: Shape) -> View:
        if shape == self.shape:
            return self
        kept = (0 if n == 1 else step for n, step in zip(self.shape, self.strides, strict=True))
        return self._replace(shape=shape, strides=(*(0,) * (len(shape) - self.ndim), *kept))

    def entry(self, index: Shape) -> View:
        """The part with those first indices."""
        return self._replace(
            shape=self.shape[len(index) :],
            strides=self.strides[len(index) :],
            offset=self.offset + sum(i * self.strides[axis] for axis, i in enumerate(index)),
        )

    def rows(self, first: int, end: int) -> View:
        return self._replace(
            shape=(*self.shape[:-2], end - first, self.shape[-1]),
            offset=self.offset + first * self.strides[-2],
        )

    def may_overlap(self, other: View) -> bool:
        if self.buffer is None or other.buffer is None:
            return False
        space, first, end = self._bounds(self.buffer)
        other_space, other_first, other_end = other._bounds(other.buffer)
        return space == other_space and first < other_end and other_first < end

    def _bounds(self, buffer: _native.Buffer) -> tuple[int, int, int]:
        """Its address space, and the range of its bytes."""
        spans = [(n - 1) * step for n, step in zip(self.shape, self.strides, strict=True)]
        first = self.offset + sum(span for span in spans if span < 0)
        end = self.offset + sum(span for span in spans if span > 0) + 1
        count, size = (
            _native.block_formats[self.blocks] if self.blocks else (1, self.dtype.itemsize)
        )
        space, base = buffer.place()
        base += self.base_bytes
        return space, base + first // count * size, base + end // count * size

    def layout(self) -> tuple[bool, int] | None:
        """Whether its matrices are row-major, and their ld. None if BLAS has no such layout."""
        (rows, cols), (down, across) = self.shape[-2:], self.strides[-2:]
        if rows * cols <= 1:
            return True, max(cols, 1)
        if across == 1 and cols > 1 and (rows == 1 or down >= cols):
            return True, down if rows > 1 else cols
        if down == 1 and rows > 1 and (cols == 1 or across >= rows):
            return False, across if cols > 1 else rows
        if cols == 1 and down > 0:
            return True, down
        if rows == 1 and across > 0:
            return False, across
        return None

    def matrices(self) -> _native.Matrices:
        """It must have a `layout`. Entries that one stride cannot reach get a list of offsets."""
        layout = self.layout()
        assert layout is not None
        row_major, ld = layout
        batch = merged_axes(zip(self.shape[:-2], self.strides[:-2], strict=True))
        offset, stride, offsets = self.offset, 0, None
        if self.size == 0:
            offset = 0
        elif len(batch) == 1 and batch[0][1] >= 0:
            stride = batch[0][1]
        elif batch:
            places = np.array(offset, np.int64)
            for size, step in batch:
                places = np.add.outer(places, np.arange(size, dtype=np.int64) * step)
            offset, offsets = 0, places.ravel()
        rows, cols = self.shape[-2:]
        return _native.Matrices(
            self.buffer,
            self.blocks or name_of(self.dtype),
            rows,
            cols,
            ld,
            offset,
            row_major,
            self.base_bytes,
            math.prod(self.shape[:-2]),
            stride,
            offsets,
        )

    def vectors(self) -> _native.Matrices:
        return self.with_axis(-1).matrices()
