"""matmul's arguments, and NumPy's rules for them."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _pyopencl
from ._call import as_operand
from ._dtypes import (
    FLOAT32,
    FLOAT64,
    DType,
    check_supported,
    is_16_bit_float,
    is_integer,
    promoted,
)
from ._parameters import parameters_of
from ._product import Epilogue, Factor, multiply
from ._quantized import Quantized, is_gguf_tensor
from ._view import Shape

if TYPE_CHECKING:
    from gguf import ReaderTensor
    from pyopencl.array import Array

Activation: TypeAlias = str | tuple[str, float] | tuple[str, float, float]


@overload
def matmul(
    a: ArrayLike,
    b: ArrayLike,
    /,
    out: NDArray[Any] | None = None,
    *,
    bias: ArrayLike | None = None,
    activation: Activation | None = None,
    **parameters: int,
) -> NDArray[Any]: ...
@overload
def matmul(
    a: Array,
    b: ArrayLike | Array | Quantized,
    /,
    out: Array | None = None,
    *,
    bias: ArrayLike | Array | None = None,
    activation: Activation | None = None,
    **parameters: int,
) -> Array: ...
@overload
def matmul(
    a: ArrayLike | Array | Quantized | ReaderTensor,
    b: ArrayLike | Array | Quantized | ReaderTensor,
    /,
    out: NDArray[Any] | Array | None = None,
    *,
    bias: ArrayLike | Array | None = None,
    activation: Activation | None = None,
    **parameters: int,
) -> Any: ...
def matmul(
    a: Any,
    b: Any,
    /,
    out: Any = None,
    *,
    bias: Any = None,
    activation: Activation | None = None,
    **parameters: int,
) -> Any:
    """Returns activation(a @ b + bias), with the shapes and promotion of `numpy.matmul`.

    With pyopencl arrays it does not wait for the device, and the result carries the call's event.

    Args:
        a, b: Vectors, matrices or stacks of them. Either may be `Quantized`, or a tensor of a
            `gguf.GGUFReader`. A 16-bit array beside such weights gives a result of its own type.
        out: Receives the result, and is returned. It may overlap the other operands.
        bias: Is added as by `+=`, so it broadcasts to the result and does not change its type.
        activation: "relu", "gelu", "silu", "logistic", "tanh", "hard_swish",
            ("leaky_relu", slope) or ("clamp", low, high). The result must be real.
        parameters: Fields of one of GEMM's parameter structs, such as `tile_n=128`.

    Raises:
        ValueError: The shapes do not fit, or the parameters break a rule.
        TypeError: A dtype or a keyword is not supported.
        DeviceError: The device cannot run this precision or these parameters.
    """
    a, b = _factor("a", a), _factor("b", b)
    dtype = _product_type(a, b)
    if out is not None:
        _check_out(out, dtype)
    shape = _product_shape(a.shape, b.shape, None if out is None else out.shape)
    if is_integer(dtype):
        if bias is not None or activation is not None:
            raise TypeError(f"matmul: a bias or an activation needs floats, but a @ b is {dtype}")
        return _integer_product(a, b, out, dtype, parameters)

    custom = parameters_of("matmul", "gemm", parameters, dtype)
    function = _checked_activation(activation, dtype)
    if bias is not None:
        bias = _checked_bias(bias, shape, dtype)
    result = multiply(a, b, out, shape, dtype, Epilogue(bias, *function), custom)
    return result[()] if out is None and isinstance(result, np.ndarray) and not shape else result


# ---- Types and shapes ----


def _factor(name: str, x: Any) -> Factor:
    if isinstance(x, Quantized):
        return x
    return Quantized(x) if is_gguf_tensor(x) else as_operand("matmul", name, x)


def _product_type(a: Factor, b: Factor) -> DType:
    for weights, other in (a, b), (b, a):
        is_beside_weights = isinstance(weights, Quantized) and not isinstance(other, Quantized)
        if is_beside_weights and is_16_bit_float(other.dtype):
            return other.dtype.newbyteorder("=")
    return promoted(a.dtype, b.dtype)


def _product_shape(a: Shape, b: Shape, out: Shape | None) -> Shape:
    if not a or not b:
        raise ValueError(f"matmul: {'b' if a else 'a'} is a scalar, but needs at least 1 dimension")
    depth = b[-2] if len(b) > 1 else b[0]
    if a[-1] != depth:
        raise ValueError(
            f"matmul: the shapes {a} and {b} have a mismatch in their core dimension "
            f"(size {depth} is different from {a[-1]})"
        )
    try:
        stack = a[:-2] if a[:-2] == b[:-2] else np.broadcast_shapes(a[:-2], b[:-2])
    except ValueError:
        raise ValueError(f"matmul: the stacks of {a} and {b} could not be broadcast") from None
    core = (*a[-2:-1], *(b[-1:] if len(b) > 1 else ()))
    shape = (*stack, *core)
    if out is not None and not (_broadcasts(shape, out) and out[len(out) - len(core) :] == core):
        raise ValueError(f"matmul: out has the shape {out}, but the product has {shape}")
    return tuple(map(int, shape if out is None else out))


def _broadcasts(shape: Shape, to: Shape) -> bool:
    pairs = zip(reversed(shape), reversed(to), strict=False)
    return len(shape) <= len(to) and all(size in (1, wanted) for size, wanted in pairs)


def _check_out(out: Any, dtype: DType) -> None:
    if isinstance(out, np.ndarray):
        if not out.flags.writeable:
            raise ValueError("matmul: out is read-only")
    elif _pyopencl.is_array(out):
        check_supported("matmul", "out", out.dtype)
        if out.size and any(n > 1 and not s for n, s in zip(out.shape, out.strides, strict=True)):
            raise ValueError("matmul: out has a stride of zero, so its elements overlap")
    else:
        raise TypeError(f"matmul: out must be a NumPy or pyopencl array, not {type(out).__name__}")
    if not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"matmul: cannot cast the product from {dtype} to out's {out.dtype}")


def _integer_product(a: Any, b: Any, out: Any, dtype: DType, parameters: Mapping[str, Any]) -> Any:
    """NumPy's is exact, so this takes a floating-point type in which no sum can be rounded."""
    if any(_pyopencl.is_array(x) for x in (a, b, out)):
        raise TypeError(
            f"matmul: a @ b is {dtype}, and integers on a device cannot be multiplied exactly; "
            "convert one operand to a floating-point type"
        )
    most_a, most_b = (max(int(x.max(initial=0)), -int(x.min(initial=0))) for x in (a, b))
    largest_sum = most_a * most_b * a.shape[-1]
    if largest_sum > 2**53:
        raise TypeError(
            f"matmul: a @ b is {dtype}, and its sums may pass 2**53, so they cannot be exact; "
            "convert one operand to a floating-point type"
        )
    exact = FLOAT32 if largest_sum <= 2**24 else FLOAT64
    floats = matmul(a.astype(exact), b.astype(exact), **parameters)
    product = floats.astype(np.int64).astype(dtype)  # which wraps round as NumPy's sums do
    if out is None:
        return product
    np.copyto(out, product)
    return out


# ---- The epilogue ----


def _checked_activation(
    activation: Activation | None, dtype: DType
) -> tuple[str | None, list[float]]:
    """Its name, and the two numbers that the kernels take."""
    if activation is None:
        return None, [0, 0]
    name, *given = activation if isinstance(activation, tuple) and activation else (activation,)
    if not isinstance(name, str) or not all(isinstance(each, Real) for each in given):
        raise TypeError(
            f"matmul: activation must be a name, or a tuple of one and numbers, not {activation!r}"
        )
    if name not in _native.activations:
        known = ", ".join(_native.activations)
        raise ValueError(f"matmul: the activation {name!r} is none of {known}")
    if len(given) != _native.activations[name]:
        raise ValueError(
            f"matmul: the activation {name!r} takes {_native.activations[name]} numbers after its "
            f"name, in a tuple, but has {len(given)}"
        )
    if dtype.kind == "c":
        raise TypeError(f"matmul: an activation needs real numbers, but a @ b is {dtype}")
    return name, [*map(float, given), 0, 0][:2]


def _checked_bias(given: Any, shape: Shape, dtype: DType) -> NDArray[Any] | Array:
    bias = as_operand("matmul", "bias", given)
    if bias.dtype.kind == "c" and dtype.kind != "c":
        raise TypeError(f"matmul: cannot add a bias of {bias.dtype} to a product of {dtype}")
    if not _broadcasts(bias.shape, shape):
        raise ValueError(f"matmul: a bias of shape {bias.shape} cannot be broadcast to {shape}")
    return bias
