"""The compiled module. pyopencl's objects pass as their `int_ptr`, and types by their names."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

version: str
most_copy_axes: int
block_formats: dict[str, tuple[int, int]]  # the weights and the bytes in a block
activations: dict[str, int]  # how many numbers each takes

class Parameters:
    """A parameter struct whose rules hold."""

def structs_of(family: str) -> list[tuple[str, list[str]]]: ...
def checked_parameters(name: str, fields: Mapping[str, int], precision: str) -> Parameters: ...

class Buffer:
    """A reference to an OpenCL buffer."""

    @staticmethod
    def from_int_ptr(address: int) -> Buffer: ...
    def place(self) -> tuple[int, int]:
        """Its address space, and its first byte within that."""

class Matrices:
    """A batch as the engines take it. Its places count elements, from `base_bytes` on."""

    def __init__(
        self,
        buffer: Buffer | None,
        format: str,
        rows: int,
        cols: int,
        ld: int,
        offset: int,
        row_major: bool,
        base_bytes: int,
        count: int,
        stride: int,
        offsets: NDArray[np.int64] | None,
    ) -> None: ...

class Stream:
    """Commands that run one after another. A vector is a matrix of one column."""

    @staticmethod
    def on(routine: str, queue: int) -> Stream:
        """A queue of 0 is the default one."""

    def has_doubles(self) -> bool: ...
    def shares_context_with(self, buffer: Buffer) -> bool: ...
    def wait_for(self, event: int) -> None: ...
    def flush(self) -> int:
        """Returns an event for all commands so far, which the stream owns."""

    def ends_within(self, seconds: float) -> bool: ...
    def allocate(self, size: int) -> Buffer: ...
    def upload(self, source: NDArray[np.uint8]) -> Buffer: ...
    def download(self, buffer: Buffer, offset: int, target: NDArray[np.uint8]) -> None: ...
    def copy(
        self,
        source: tuple[Buffer, str, int],
        target: tuple[Buffer, str, int],
        axes: Sequence[Sequence[int]],
    ) -> None:
        """A place has a type and an offset. An axis has a size, two strides and a slope."""

    def gemm(
        self,
        a: Matrices,
        b: Matrices,
        beta: float,
        c: Matrices,
        bias: Matrices | None,
        activation: str | None,
        numbers: Sequence[float],
        custom: Parameters | None,
    ) -> None: ...
    def dequantize(self, a: Matrices, b: Matrices) -> None: ...
    def potrf(self, a: Matrices, info: Matrices, custom: Parameters | None) -> None:
        """Of the lower triangle."""

    def getrf(
        self, a: Matrices, pivots: Matrices, info: Matrices, custom: Parameters | None
    ) -> None: ...
    def getrs(self, a: Matrices, pivots: Matrices, b: Matrices) -> None: ...
    def geqrf(self, a: Matrices, tau: Matrices, custom: Parameters | None) -> None: ...
    def ormqr(
        self,
        a: Matrices,
        tau: Matrices,
        c: Matrices,
        custom: Parameters | None,
        is_adjoint: bool = False,
        forms: bool = False,
    ) -> None:
        """C = Q * C. If it `forms` Q, C counts as the first columns of the identity."""
