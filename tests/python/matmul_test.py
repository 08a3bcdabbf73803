"""matmul against NumPy's, on both kinds of array."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from support import (
    PLAIN_TYPES,
    assert_close,
    assert_equal,
    big_endian,
    fetch,
    normal,
    relaid,
    unaligned,
    whole_numbers,
)

import clgemm

A, B = whole_numbers((5, 7)), whole_numbers((7, 6), seed=1)


def product_shapes(min_side):
    return mutually_broadcastable_shapes(
        signature=np.matmul.signature, min_side=min_side, max_side=5, max_dims=3
    )


@given(shapes=product_shapes(1) | product_shapes(2) | product_shapes(0), data=st.data())
def test_any_shapes_and_strides(place, shapes, data):
    a, b = (data.draw(relaid(whole_numbers(x, seed=i))) for i, x in enumerate(shapes.input_shapes))
    result = clgemm.matmul(place(a), place(b))
    assert_equal(result, a @ b)
    assert type(result) is (type(a @ b) if place(a) is a else type(place(a)))


@given(shapes=product_shapes(1) | product_shapes(2), data=st.data())
def test_out_of_any_strides(place, shapes, data):
    a, b = (whole_numbers(x, seed=i) for i, x in enumerate(shapes.input_shapes))
    expected = data.draw(relaid(np.full(shapes.result_shape, np.nan, "float32")))
    out = place(expected)
    assert clgemm.matmul(place(a), place(b), out=out) is out
    result = fetch(out).copy()
    around = np.frombuffer(fetch(out).base.ravel("K").tobytes(), "float32")
    assert_equal(result, np.asarray(a @ b))
    assert np.sum(around == 99) - np.sum(result == 99) == around.size - result.size


@pytest.mark.parametrize("dtype", [*PLAIN_TYPES, "float16"])
def test_precisions(place, dtype):
    a, b = normal((70, 130), dtype), normal((130, 90), dtype, seed=1)
    expected = (a.astype(np.result_type(a, "float64")) @ b).astype(dtype)
    assert_close(clgemm.matmul(place(a), place(b)), expected, 1 if dtype == "float16" else 20)


def test_bfloat16_is_summed_in_float32(place, bfloat16):
    a, b = whole_numbers((5, 900), bfloat16), whole_numbers((900, 6), bfloat16, seed=1)
    assert_equal(clgemm.matmul(place(a), place(b)), (a.astype("f4") @ b).astype(bfloat16))


@pytest.mark.parametrize(
    "types",
    [
        *[
            (integer, "float32")
            for integer in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
        ],
        ("float16", "int8"),
        ("float16", "float32"),
        ("float32", "float16"),
        ("float32", "float64"),
        ("float16", "complex64"),
        ("float64", "complex64"),
    ],
    ids="-".join,
)
def test_promotion(place, types):
    a, b = whole_numbers((5, 7), types[0]), whole_numbers((7, 6), types[1], seed=1)
    assert_equal(clgemm.matmul(place(a), place(b)), a @ b)


@pytest.mark.parametrize("other", ["float16", "float32", "int64"])
def test_promotion_of_bfloat16(place, bfloat16, other):
    a, b = A.astype(bfloat16), B.astype(other)
    assert_equal(clgemm.matmul(place(a), place(b)), a @ b)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i4", "i8"])
def test_integers_wrap_round_as_in_numpy(dtype):
    a, b = (A * 40).astype("i8").astype(dtype), (B * 30).astype("i8").astype(dtype)
    assert_equal(clgemm.matmul(a, b), a @ b)
    assert_equal(clgemm.matmul(a, b, out=np.empty((5, 6))), (a @ b).astype(float))


def test_integers_are_exact_or_refused():
    assert_equal(clgemm.matmul([[2**26 + 1, 1]], [2**25 + 1, 1]), np.array([2**51 + 3 * 2**25 + 2]))
    with pytest.raises(TypeError, match="int64.*cannot be exact"):
        clgemm.matmul([2**27 + 1], [2**27 + 1])
    with pytest.raises(TypeError, match="needs floats"):
        clgemm.matmul([1], [1], activation="relu")


def test_lists():
    assert_equal(clgemm.matmul([[1, 2], [3, 4]], [0.5, 1]), np.array([2.5, 5.5]))
    assert repr(clgemm.matmul([1, 2], [3, 4])) == repr(np.int64(11))


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize("awkward", [unaligned, big_endian])
def test_awkward_memory(place, awkward, dtype):
    a, b = whole_numbers((5, 7), dtype), whole_numbers((7, 6), dtype, seed=1)
    out = place(awkward(np.zeros((5, 6), dtype)))
    assert_equal(clgemm.matmul(place(awkward(a)), place(awkward(b))), a @ b)
    clgemm.matmul(place(a), place(b), out=out)
    assert np.array_equal(fetch(out), a @ b)


def test_zero_strides_and_read_only_inputs(place):
    a, b = np.broadcast_to(A[0], (3, 5, 7)), np.broadcast_to(B[:, :1], (7, 6))
    assert not a.flags.writeable
    assert_equal(clgemm.matmul(place(a), place(b)), a @ b)


def test_many_axes_that_do_not_merge(place):
    a = whole_numbers((3,) * 8)[(slice(None, None, -2),) * 8]
    assert_equal(clgemm.matmul(place(a), place(a)), a @ a)


def test_an_empty_sum_leaves_the_bias(place):
    a, b = np.ones((5, 0), "float32"), np.ones((0, 6), "float32")
    result = clgemm.matmul(place(a), place(b), bias=place(B[0]), activation="relu")
    assert_equal(result, np.maximum(a @ b + B[0], 0))


def test_nan_and_infinity_spread(place):
    a = A.copy()
    a[0, 0], a[1, 1] = np.nan, np.inf
    with np.errstate(invalid="ignore"):
        assert_equal(clgemm.matmul(place(a), place(B)), (a[:, :, None] * B).sum(axis=1))


def test_out_may_overlap_the_inputs(place):
    x = whole_numbers((41, 40))
    whole = place(x.copy())
    clgemm.matmul(whole[:40], whole[1:], out=whole[1:], bias=whole[3])
    assert_equal(whole, np.vstack([x[:1], x[:40] @ x[1:] + x[3]]))


@pytest.mark.parametrize("dtype", ["float16", "float64", "complex64"])
def test_out_of_another_type(place, dtype):
    out = place(np.zeros((5, 6), dtype))
    assert_equal(clgemm.matmul(place(A), place(B), out), (A @ B).astype(dtype))


def test_doubles_are_rounded_once_for_out(place):
    a, out = np.array([[1 + 2.0**-11 + 2.0**-40]]), np.zeros((1, 1), "float16")
    result = clgemm.matmul(place(a), place(np.ones((1, 1))), place(out))
    assert_equal(result, np.full((1, 1), 1 + 2.0**-10, "float16"))


def test_inputs_broadcast_to_out(place):
    out = np.zeros((3, 5, 6), "float32")
    assert_equal(clgemm.matmul(place(A), place(B), place(out.copy())), np.matmul(A, B, out))


@given(shapes=product_shapes(1) | product_shapes(2), data=st.data())
def test_a_bias_broadcasts(place, shapes, data):
    a, b = (whole_numbers(x, seed=i) for i, x in enumerate(shapes.input_shapes))
    sizes = shapes.result_shape[data.draw(st.integers(0, len(shapes.result_shape))) :]
    shape = [data.draw(st.sampled_from([size, 1])) for size in sizes]
    bias = data.draw(relaid(whole_numbers(shape, seed=2)))
    assert_equal(clgemm.matmul(place(a), place(b), bias=place(bias)), a @ b + bias)


@pytest.mark.parametrize(
    ("dtype", "bias_type"), [("float32", "int64"), ("float16", "float32"), ("complex64",) * 2]
)
def test_a_bias_keeps_the_type(place, dtype, bias_type):
    a, b, bias = A.astype(dtype), B.astype(dtype), whole_numbers(6, bias_type)
    result = clgemm.matmul(place(a), place(b), bias=place(bias))
    assert_equal(result, (a @ b + bias).astype(dtype))


ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2,
    "silu": lambda x: x / (1 + np.exp(-x)),
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "hard_swish": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    ("leaky_relu", 0.25): lambda x: np.where(x < 0, x / 4, x),
    ("clamp", -1, 0.5): lambda x: np.clip(x, -1, 0.5),
}


@pytest.mark.parametrize("activation", ACTIVATIONS, ids=str)
def test_activations(activation):
    expected = ACTIVATIONS[activation](A / 8 @ B.astype(float) + B[0]).astype("float32")
    assert_close(clgemm.matmul(A / 8, B, bias=B[0], activation=activation), expected, 16)


def test_an_activation_follows_a_whole_matrix_of_bias():
    bias = whole_numbers((5, 6), seed=2)
    assert_equal(clgemm.matmul(A, B, bias=bias, activation="relu"), np.maximum(A @ B + bias, 0))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((A, A), ValueError, "size 5 is different from 7"),
        ((A, 2.0), ValueError, "b is a scalar"),
        ((np.ones((2, 5, 7)), np.ones((3, 7, 6))), ValueError, "could not be broadcast"),
        ((A, B, np.ones((6, 5))), ValueError, r"out has the shape \(6, 5\)"),
        ((A[:1], B, np.ones((5, 6))), ValueError, r"the product has \(1, 6\)"),
        ((A, B, np.ones((5, 6), int)), TypeError, "from float32 to out's int64"),
        ((A, B, np.broadcast_to(1.0, (5, 6))), ValueError, "read-only"),
        ((A, B, [[0.0] * 6] * 5), TypeError, "not list"),
        ((A.astype(str), B), TypeError, "a has the dtype <U"),
    ],
)
def test_errors_are_of_numpys_kinds(arguments, error, words):
    with pytest.raises(error):
        np.matmul(*arguments)
    with pytest.raises(error, match=words):
        clgemm.matmul(*arguments)


@pytest.mark.parametrize(
    ("b", "keywords", "error", "words"),
    [
        (B.astype(object), {}, TypeError, "b has the dtype object"),
        (B, {"bias": A[0]}, ValueError, r"bias of shape \(7,\)"),
        (B, {"bias": 1j}, TypeError, "bias of complex128"),
        (B, {"activation": "swish"}, ValueError, "'swish' is none of .*silu"),
        (B, {"activation": "clamp"}, ValueError, "takes 2 numbers"),
        (B, {"activation": ("clamp", 1, 0)}, ValueError, "matmul: clamp needs a low bound"),
        (B, {"activation": np.tanh}, TypeError, "must be a name"),
        (B * 1j, {"activation": "relu"}, TypeError, "needs real numbers"),
    ],
)
def test_other_errors(b, keywords, error, words):
    with pytest.raises(error, match=words):
        clgemm.matmul(A, b, **keywords)


def test_a_result_too_large_for_the_device():
    x = np.ones(2**22, "float32")
    with pytest.raises(MemoryError):
        clgemm.matmul(x[:, None], x[None])
