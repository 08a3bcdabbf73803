"""The solvers and factorisations of numpy.linalg."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, overload

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._call import Call, Operand, as_operand
from ._dtypes import FLOAT64, INT32, DType, linalg_type
from ._parameters import parameters_of
from ._view import Shape, View

if TYPE_CHECKING:
    from pyopencl.array import Array


class QRResult(NamedTuple):
    """The factors of `qr`, as NumPy or pyopencl arrays."""

    Q: Any
    R: Any


def _check_stack(shape: Shape, square: bool) -> None:
    if len(shape) < 2:
        raise LinAlgError(
            f"{len(shape)}-dimensional array given. Array must be at least two-dimensional"
        )
    if square and shape[-1] != shape[-2]:
        raise LinAlgError(f"Last 2 dimensions of the array must be square, but it is {shape}")


def _by_columns(call: Call, x: Operand, dtype: DType) -> View:
    """A copy that can be overwritten. Its columns are adjacent, as LU and QR work down those."""
    return call.dense(call.view(x, dtype).transposed()).transposed()


@overload
def solve(a: ArrayLike, b: ArrayLike, **parameters: int) -> NDArray[Any]: ...
@overload
def solve(a: Array, b: ArrayLike | Array, **parameters: int) -> Array: ...
@overload
def solve(a: ArrayLike, b: Array, **parameters: int) -> Array: ...
def solve(a: Any, b: Any, **parameters: int) -> Any:
    """Returns the x for which a @ x = b, like `numpy.linalg.solve`.

    Args:
        a: A square matrix, or a stack of them.
        b: A vector if it has one dimension, and else a matrix or a stack of them.
        parameters: Fields of `params::Factorization`, such as `block=64`.

    Raises:
        LinAlgError: A matrix is singular or not square. The call waits for the factors to tell.
    """
    a, b = as_operand("solve", "a", a), as_operand("solve", "b", b)
    _check_stack(a.shape, square=True)
    dtype = linalg_type("solve", a.dtype, b.dtype)
    custom = parameters_of("solve", "factorization", parameters, dtype)
    order = a.shape[-1]
    if b.ndim == 0 or b.shape[-2:][0] != order:
        raise ValueError(
            f"solve: the shapes {a.shape} and {b.shape} have a mismatch in their core dimension"
        )
    try:
        stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise ValueError(
            f"solve: the stacks of {a.shape} and {b.shape} could not be broadcast"
        ) from None

    with Call("solve", a=a, b=b) as call:
        x = call.result((*stack, *b.shape[-2:]), dtype)
        if order == 0 or math.prod(stack) == 0:
            return call.finish(x)
        factors = _by_columns(call, a, dtype)
        call.copy(call.view(b, dtype), x)
        pivots = call.empty(a.shape[:-1], INT32)
        info = call.empty((math.prod(a.shape[:-2]),), INT32)
        call.stream.getrf(factors.matrices(), pivots.vectors(), info.vectors(), custom)
        if call.download(info).any():
            raise LinAlgError("Singular matrix")
        call.stream.getrs(
            factors.broadcast_to((*stack, order, order)).matrices(),
            pivots.broadcast_to((*stack, order)).vectors(),
            x.vectors() if b.ndim == 1 else x.matrices(),
        )
        return call.finish(x)


@overload
def cholesky(a: ArrayLike, /, *, upper: bool = False, **parameters: int) -> NDArray[Any]: ...
@overload
def cholesky(a: Array, /, *, upper: bool = False, **parameters: int) -> Array: ...
def cholesky(a: Any, /, *, upper: bool = False, **parameters: int) -> Any:
    """Returns the lower triangle L for which a = L @ L.conj().mT, like `numpy.linalg.cholesky`.

    Args:
        a: A Hermitian positive definite matrix, or a stack of them. Only one triangle is read.
        upper: Whether to read the upper triangle, and return L.conj().mT.
        parameters: Fields of `params::Potrf`, such as `panel=16`.

    Raises:
        LinAlgError: A matrix is not positive definite or not square. The call waits to tell.
    """
    a = as_operand("cholesky", "a", a)
    _check_stack(a.shape, square=True)
    dtype = linalg_type("cholesky", a.dtype)
    custom = parameters_of("cholesky", "potrf", parameters, dtype)

    with Call("cholesky", a=a) as call:
        factor = call.result(a.shape, dtype)
        call.copy(call.view(a, dtype), factor, "upper" if upper else "lower")
        info = call.empty((math.prod(a.shape[:-2]),), INT32)
        # The transpose of a Hermitian matrix has the transpose of its factor.
        lower = factor.transposed() if upper else factor
        call.stream.potrf(lower.matrices(), info.vectors(), custom)
        if call.download(info).any():
            raise LinAlgError("Matrix is not positive definite")
        return call.finish(factor)


@overload
def qr(
    a: ArrayLike | Array, mode: Literal["reduced", "complete"] = "reduced", **parameters: int
) -> QRResult: ...
@overload
def qr(a: ArrayLike | Array, mode: Literal["raw"], **parameters: int) -> tuple[Any, Any]: ...
@overload
def qr(a: ArrayLike | Array, mode: Literal["r"], **parameters: int) -> Any: ...
def qr(a: Any, mode: str = "reduced", **parameters: int) -> Any:
    """Factorises a = Q @ R, like `numpy.linalg.qr`. With pyopencl arrays it does not wait.

    Args:
        a: A matrix of m x n, or a stack of them.
        mode: With "reduced", Q has min(m, n) columns, and with "complete" it has m. With "r" only R
            is returned. With "raw", LAPACK's reflectors are returned transposed, and their tau.
        parameters: Fields of `params::Factorization`, such as `block=64`.
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"Unrecognized mode {mode!r}: qr takes reduced, complete, r or raw")
    a = as_operand("qr", "a", a)
    _check_stack(a.shape, square=False)
    dtype = linalg_type("qr", a.dtype)
    custom = parameters_of("qr", "factorization", parameters, dtype)
    *stack, m, n = map(int, a.shape)

    with Call("qr", a=a) as call:
        make = call.result if mode == "raw" else call.empty
        transposed, tau = make((*stack, n, m), dtype), make((*stack, min(m, n)), dtype)
        factors = transposed.transposed()
        call.copy(call.view(a, dtype), factors)
        for i in np.ndindex(*stack):
            call.stream.geqrf(factors.entry(i).matrices(), tau.entry(i).vectors(), custom)
        if mode == "raw":
            return call.finish(transposed), call.finish(tau)

        inner = m if mode == "complete" else min(m, n)
        r = call.result((*stack, inner, n), dtype)
        call.copy(factors.rows(0, inner), r, "upper")
        if mode == "r":
            return call.finish(r)
        q = call.result((*stack, m, inner), dtype)
        for i in np.ndindex(*stack):
            reflectors = factors.entry(i).matrices(), tau.entry(i).vectors()
            call.stream.ormqr(*reflectors, q.entry(i).matrices(), custom, forms=True)
        return QRResult(call.finish(q), call.finish(r))


@overload
def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None, **parameters: int
) -> tuple[NDArray[Any], NDArray[Any], np.int32, NDArray[Any]]: ...
@overload
def lstsq(
    a: Array, b: ArrayLike | Array, rcond: float | None = None, **parameters: int
) -> tuple[Array, Array, np.int32, Array]: ...
@overload
def lstsq(
    a: ArrayLike, b: Array, rcond: float | None = None, **parameters: int
) -> tuple[Array, Array, np.int32, Array]: ...
def lstsq(
    a: Any, b: Any, rcond: float | None = None, **parameters: int
) -> tuple[Any, Any, np.int32, Any]:
    """Returns the shortest x that minimises the norm of b - a @ x, like `numpy.linalg.lstsq`.

    The device reduces a to a triangle by QR, and the host takes that triangle's SVD. As in NumPy
    the work is in double precision, unless the device has none.

    Args:
        a: A matrix of m x n, of any rank.
        b: A vector of m elements, or a matrix with one such column for each system.
        rcond: Singular values up to this share of the largest count as zero. The default is the
            machine's precision times max(m, n), which is also the least in single precision.
        parameters: Fields of `params::Factorization`, such as `block=64`.

    Returns:
        x, the squared norms of the residuals, a's rank and its singular values. There are no
        residuals unless the rank is n and m > n.

    Raises:
        LinAlgError: The shapes do not fit, or a is not finite.
    """
    a, b = as_operand("lstsq", "a", a), as_operand("lstsq", "b", b)
    if a.ndim != 2 or b.ndim not in (1, 2):
        wrong = a if a.ndim != 2 else b
        raise LinAlgError(f"{wrong.ndim}-dimensional array given. Array must be two-dimensional")
    if a.shape[0] != b.shape[0]:
        raise LinAlgError(f"Incompatible dimensions: a is {a.shape} and b is {b.shape}")
    dtype = linalg_type("lstsq", a.dtype, b.dtype)
    custom = parameters_of("lstsq", "factorization", parameters, dtype)
    m, n = a.shape

    with Call("lstsq", a=a, b=b) as call:
        working = np.result_type(dtype, FLOAT64) if call.stream.has_doubles() else dtype
        noise = float(np.finfo(working).eps) * max(m, n)
        if rcond is None or (np.finfo(working).bits == 32 and rcond < noise):
            rcond = noise
        matrix, sides = call.view(a, working), call.view(b, working)
        sides = sides.with_axis(-1) if b.ndim == 1 else sides
        x, residuals, rank, s = (_tall if m >= n else _wide)(call, matrix, sides, rcond, custom)

        real = np.finfo(dtype).dtype
        return (
            call.from_host((x[:, 0] if b.ndim == 1 else x).astype(dtype)),
            call.from_host(residuals.astype(real) if rank == n < m else np.empty(0, real)),
            rank,
            call.from_host(s.astype(real)),
        )


class _Reflectors:
    """The QR factors of a matrix that is not wide."""

    def __init__(self, call: Call, a: View, custom: _native.Parameters | None) -> None:
        self._call, self._custom = call, custom
        self._factors = _by_columns(call, a, a.dtype)
        self._tau = call.empty(a.shape[1:], a.dtype)
        call.stream.geqrf(self._factors.matrices(), self._tau.vectors(), custom)

    def r(self) -> NDArray[Any]:
        r = np.triu(self._call.download(self._factors.rows(0, self._factors.shape[1])))
        if not np.isfinite(r).all():  # on which LAPACK's SVD may never end
            raise LinAlgError("SVD did not converge in Linear Least Squares: a is not finite")
        return r

    def times(self, x: Operand, is_adjoint: bool = False) -> NDArray[Any]:
        """Q @ x, or the same with Q's adjoint."""
        product = _by_columns(self._call, x, self._factors.dtype)
        reflectors = self._factors.matrices(), self._tau.vectors()
        self._call.stream.ormqr(*reflectors, product.matrices(), self._custom, is_adjoint)
        return self._call.download(product.transposed()).T


_Solution = tuple[NDArray[Any], NDArray[Any], np.int32, NDArray[Any]]


def _tall(
    call: Call, a: View, b: View, rcond: float, custom: _native.Parameters | None
) -> _Solution:
    """Q keeps norms, so R has a's singular values, and the last rows of Q' b are the residual."""
    n = a.shape[1]
    q = _Reflectors(call, a, custom)
    rotated = q.times(b, is_adjoint=True)
    x, _, rank, s = np.linalg.lstsq(q.r(), rotated[:n], rcond)
    return x, np.sum(np.abs(rotated[n:]) ** 2, axis=0), rank, s


def _wide(
    call: Call, a: View, b: View, rcond: float, custom: _native.Parameters | None
) -> _Solution:
    """With a.T = Q R, the shortest x is conj(Q) y for the shortest y that solves R.T y = b."""
    m, n = a.shape
    q = _Reflectors(call, a.transposed(), custom)
    y, residuals, rank, s = np.linalg.lstsq(q.r().T, call.download(b), rcond)
    return q.times(np.pad(y.conj(), ((0, n - m), (0, 0)))).conj(), residuals, rank, s
