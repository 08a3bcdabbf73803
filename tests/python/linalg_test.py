"""The solvers against numpy.linalg's, on both kinds of array."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, mutually_broadcastable_shapes
from numpy.linalg import LinAlgError
from support import PLAIN_TYPES, assert_close, assert_equal, fetch, normal, relaid, whole_numbers

import clgemm

sizes = st.integers(0, 7)
stacks = array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3)


def regular(shape, dtype="float32"):
    """Well conditioned, but in need of pivoting."""
    return normal(shape, dtype) + (3 * shape[-1] * np.eye(shape[-1])[::-1]).astype(dtype)


def positive_definite(shape, dtype="float32"):
    x = normal(shape, dtype)
    return x @ x.conj().mT + shape[-1] * np.eye(shape[-1], dtype=dtype)


def assert_all_close(results, expected, ulps=500):
    for result, wanted in zip(results, expected, strict=True):
        assert_close(result, wanted, ulps)


def assert_same_solution(result, expected, ulps=5000):
    assert result[2] == expected[2]
    assert_all_close([result[i] for i in (0, 1, 3)], [expected[i] for i in (0, 1, 3)], ulps)


@given(
    shapes=mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0, max_side=3),
    n=sizes,
    sides=st.none() | sizes,
    data=st.data(),
)
def test_solve(place, shapes, n, sides, data):
    a = data.draw(relaid(regular((*shapes.input_shapes[0], n, n))))
    b = data.draw(relaid(normal(n if sides is None else (*shapes.input_shapes[1], n, sides))))
    assert_close(clgemm.solve(place(a), place(b)), np.linalg.solve(a, b))


@given(stack=stacks, n=sizes, upper=st.booleans(), data=st.data())
def test_cholesky_reads_one_triangle(place, stack, n, upper, data):
    a = positive_definite((*stack, n, n))
    unused = np.tri(n, k=-1, dtype=bool)
    half = data.draw(relaid(np.where(unused if upper else unused.T, np.float32("nan"), a)))
    factor = fetch(clgemm.cholesky(place(half), upper=upper))
    assert_close(factor, np.linalg.cholesky(a, upper=upper))
    assert_equal(factor, np.triu(factor) if upper else np.tril(factor))


@given(
    stack=stacks,
    m=sizes,
    n=sizes,
    mode=st.sampled_from(["reduced", "complete", "r", "raw"]),
    data=st.data(),
)
def test_qr(place, stack, m, n, mode, data):
    a = data.draw(relaid(normal((*stack, m, n))))
    result, expected = clgemm.qr(place(a), mode), np.linalg.qr(a, mode)
    if mode == "r":
        result, expected = [result], [expected]
    assert_all_close(result, expected)
    assert getattr(result, "_fields", None) == getattr(expected, "_fields", None)


@given(m=sizes, n=sizes, rank=sizes, sides=st.none() | sizes, data=st.data())
def test_lstsq_at_any_rank(place, m, n, rank, sides, data):
    a = data.draw(relaid(whole_numbers((m, rank)) @ whole_numbers((rank, n), seed=1)))
    b = data.draw(relaid(normal(m if sides is None else (m, sides))))
    result = clgemm.lstsq(place(a), place(b), 1e-5)
    assert_same_solution(result, np.linalg.lstsq(a, b, 1e-5))
    assert type(result[0]) is type(place(a))


@pytest.mark.parametrize("dtype", PLAIN_TYPES)
def test_larger_matrices_in_each_precision(dtype):
    a, b, square = normal((150, 70), dtype), normal((150, 3), dtype, 1), regular((150, 150), dtype)
    assert_close(clgemm.solve(square, b), np.linalg.solve(square, b))
    assert_all_close(clgemm.qr(a), np.linalg.qr(a))
    assert_same_solution(clgemm.lstsq(a, b), np.linalg.lstsq(a, b))
    assert_same_solution(clgemm.lstsq(a.T, b[:70]), np.linalg.lstsq(a.T, b[:70]))
    gram = positive_definite((150, 150), dtype)
    for upper in False, True:
        assert_close(clgemm.cholesky(gram, upper=upper), np.linalg.cholesky(gram, upper=upper))


def test_stacks_of_larger_matrices():
    a, b = regular((2, 1, 40, 40)), normal((3, 40, 2))
    assert_close(clgemm.solve(a, b), np.linalg.solve(a, b))
    gram = positive_definite((2, 40, 40))
    assert_close(clgemm.cholesky(gram), np.linalg.cholesky(gram))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(60, 9), (9, 60)])
def test_lstsq_finds_a_lost_rank_by_default(dtype, shape):
    a = whole_numbers((shape[0], 4), dtype) @ whole_numbers((4, shape[1]), dtype, seed=1)
    b = normal(shape[0], dtype)
    result = clgemm.lstsq(a, b)
    assert result[2] == 4
    assert_same_solution(result, np.linalg.lstsq(a, b))


@pytest.mark.parametrize(("rcond", "rank"), [(None, 3), (-1, 3), (1e-6, 2), (1e-2, 1)])
def test_rcond(rcond, rank):
    a, b = np.eye(5, 3) * [1, 1e-4, 1e-9], np.ones(5)
    result = clgemm.lstsq(a, b, rcond=rcond)
    assert result[2] == rank
    assert_same_solution(result, np.linalg.lstsq(a, b, rcond=rcond))


@pytest.mark.parametrize("shape", [(4, 4), (6, 1), (1, 6)])
@pytest.mark.parametrize("wild", [np.nan, np.inf])
def test_lstsq_refuses_what_is_not_finite(shape, wild):
    a = np.eye(*shape)
    a[-1, -1] = wild
    with pytest.raises(LinAlgError, match="a is not finite"):
        clgemm.lstsq(a, np.ones(len(a)))


def test_lstsq_works_in_doubles_like_numpy():
    a, b = (np.eye(5, 2) * [1, 1e-9]).astype("float32"), np.ones(5, "float32")
    result = clgemm.lstsq(a, b)
    clgemm.matmul([1.0], [1.0])  # which skips this test on a device without doubles
    assert result[2] == 2
    assert_same_solution(result, np.linalg.lstsq(a, b))


def test_integers_count_as_doubles(place):
    a, b = np.array([[4, 1], [1, 3]], "int8"), np.array([1, 2], "float32")
    assert_close(clgemm.solve(place(a), place(b)), np.linalg.solve(a, b))
    assert_close(clgemm.cholesky(place(a)), np.linalg.cholesky(a))
    assert_all_close(clgemm.qr(a.tolist()), np.linalg.qr(a))


def test_the_operands_are_left_alone(place):
    a, b = positive_definite((6, 6)), normal((6, 2))
    x, y = place(a.copy()), place(b.copy())
    clgemm.solve(x, y), clgemm.cholesky(x), clgemm.qr(x, "raw"), clgemm.lstsq(x, y)
    assert_equal(x, a)
    assert_equal(y, b)


def test_one_bad_matrix_in_a_stack(place):
    a = positive_definite((3, 4, 4))
    a[2, 1] = a[2, :, 1] = 0
    with pytest.raises(LinAlgError, match="^Singular matrix$"):
        clgemm.solve(place(a), place(normal(4)))
    with pytest.raises(LinAlgError, match="^Matrix is not positive definite$"):
        clgemm.cholesky(place(a))


@pytest.mark.parametrize(
    ("name", "arguments", "error", "words"),
    [
        ("solve", (np.ones(3), np.ones(3)), LinAlgError, "at least two-dimensional"),
        ("solve", (np.ones((2, 3)), np.ones(2)), LinAlgError, "must be square"),
        ("solve", (np.eye(3), np.ones(2)), ValueError, "mismatch"),
        ("solve", (np.eye(3), 1), ValueError, "mismatch"),
        ("solve", (np.ones((2, 3, 3)), np.ones((2, 3))), ValueError, "mismatch"),
        ("solve", (np.ones((2, 3, 3)), np.ones((4, 3, 1))), ValueError, "could not be broadcast"),
        ("solve", (np.eye(3, dtype="f2"), np.ones(3)), TypeError, "float16 is unsupported"),
        ("cholesky", (np.ones((2, 3)),), LinAlgError, "must be square"),
        ("qr", (np.ones(3),), LinAlgError, "at least two-dimensional"),
        ("qr", (np.eye(3), "thin"), ValueError, "Unrecognized mode 'thin'"),
        ("lstsq", (np.ones((2, 3, 3)), np.ones(3)), LinAlgError, "must be two-dimensional"),
        ("lstsq", (np.eye(3), np.ones(2)), LinAlgError, "Incompatible dimensions"),
    ],
)
def test_errors_are_of_numpys_kinds(name, arguments, error, words):
    for module, match in (np.linalg, None), (clgemm, words):
        with pytest.raises(error, match=match) as raised:
            getattr(module, name)(*arguments)
        assert raised.type is error
