"""Products with GGUF's blocks, against the gguf package's dequantized weights."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from support import assert_close, assert_equal, fetch, mirror, normal, relaid

import clgemm

gguf = pytest.importorskip("gguf")
Type = gguf.GGMLQuantizationType

# gguf cannot make these, so their blocks are random but for the halves at these bytes.
SCALES = {Type.Q4_K: [0, 2], Type.Q5_K: [0, 2], Type.Q6_K: [208]}


def weights(shape, kind=Type.Q8_0):
    """The blocks, and the numbers that they stand for."""
    if kind in SCALES:
        count, size = gguf.GGML_QUANT_SIZES[kind]
        blocks = np.random.default_rng(0).integers(0, 256, (np.prod(shape) // count, size), "uint8")
        for place in SCALES[kind]:
            blocks[:, place : place + 2] = (normal((len(blocks), 1), "float16") / 64).view("uint8")
        blocks = blocks.reshape(*shape[:-1], -1)
    else:
        blocks = gguf.quants.quantize(normal(shape), kind)
    return blocks, gguf.quants.dequantize(blocks, kind)


X = normal((3, 256), seed=1)
BLOCKS, DENSE = weights((12, 256))


@pytest.mark.parametrize(
    "name", ["Q4_0", "Q5_0", "Q8_0", "Q4_K", "Q5_K", "Q6_K", "MXFP4", "F32", "F16", "BF16"]
)
def test_tensors_of_a_file(tmp_path, name):
    if name == "BF16":
        pytest.importorskip("ml_dtypes")
    blocks, dense = weights((12, 256), Type[name])
    writer = gguf.GGUFWriter(tmp_path / "model.gguf", "test")
    writer.add_tensor("w", blocks, raw_dtype=Type[name])
    writer.write_header_to_file(), writer.write_kv_data_to_file(), writer.write_tensors_to_file()
    writer.close()
    [tensor] = gguf.GGUFReader(tmp_path / "model.gguf").tensors

    w = clgemm.Quantized(tensor)
    assert (w.shape, w.T.shape, w.tensor_type) == ((12, 256), (256, 12), name)
    assert_close(X @ w.T, X @ dense.T)
    assert_close(X @ w.to_device().T, X @ dense.T)
    assert_close(clgemm.matmul(tensor, X.T), dense @ X.T)


def test_either_side_and_either_way_round(place):
    w, y = clgemm.Quantized(place(BLOCKS), Type.Q8_0), normal((3, 12))
    assert_close(place(X) @ w.T, X @ DENSE.T)
    assert_close(place(y) @ w, y @ DENSE)
    assert_close(w @ place(X.T), DENSE @ X.T)
    assert_close(w.T @ place(y.T), DENSE.T @ y.T)
    assert_close(w @ place(X[0]), DENSE @ X[0])
    assert_close(w @ w.T, DENSE @ DENSE.T)
    assert_close(place(X) @ clgemm.Quantized(place(BLOCKS[0]), "q8_0"), X @ DENSE[0])


def test_many_tokens_with_an_epilogue_and_out(place):
    x, bias, out = normal((4, 80, 256)), normal(12), place(np.zeros((4, 80, 12), "float32"))
    w = clgemm.Quantized(place(BLOCKS), Type.Q8_0)
    clgemm.matmul(place(x), w.T, out=out, bias=bias, activation="relu")
    assert_close(out, np.maximum(x @ DENSE.T + bias, 0))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_stacks_of_weights(place, dtype):
    blocks, dense = weights((4, 12, 256))
    x = normal((2, 1, 3, 256), dtype)
    assert_close(place(x) @ clgemm.Quantized(place(blocks), "Q8_0").mT, x @ dense.mT)


@pytest.mark.parametrize(
    "part",
    [np.s_[2:9], np.s_[::3], np.s_[::-1], np.s_[:, 34:102], np.s_[4:5], np.s_[:0], np.s_[:, :0]],
    ids=str,
)
def test_parts_of_the_blocks(place, part):
    blocks = BLOCKS[part]
    w = clgemm.Quantized(place(blocks), Type.Q8_0)
    dense = gguf.quants.dequantize(blocks, Type.Q8_0) if blocks.size else np.ones(w.shape, "f4")
    x = X[:, : dense.shape[1]]
    assert_close(place(x) @ w.T, x @ dense.T)


@pytest.mark.parametrize(("first", "end"), [(1, 274), (0, 273), (0, 272)])
def test_blocks_at_odd_places(place, first, end):
    room = np.zeros((12, end), "uint8", order="F" if end == 272 else "C")
    room[:, first : first + 272] = BLOCKS
    w = clgemm.Quantized(place(room[:, first : first + 272]), Type.Q8_0)
    assert_close(place(X) @ w.T, X @ DENSE.T)


@pytest.mark.parametrize("dtype", ["float16", "float64", "complex64", "int8"])
def test_other_activations(dtype):
    x = X.astype(dtype)
    expected = (x @ DENSE.T).astype(dtype) if dtype == "float16" else x @ DENSE.T
    assert_close(
        x @ clgemm.Quantized(BLOCKS, Type.Q8_0).T, expected, 4 if dtype == "float16" else 50
    )


def test_bfloat16_activations(bfloat16):
    x = X.astype(bfloat16)
    result = x @ clgemm.Quantized(BLOCKS, Type.Q8_0).T
    assert result.dtype == bfloat16
    assert_close(result.astype("float32"), x.astype("float32") @ DENSE.T, 2**17)


def test_weights_stay_on_the_default_device():
    blocks = BLOCKS.copy()
    w = clgemm.Quantized(blocks, Type.Q8_0).to_device()
    blocks[...] = 0
    assert_close(X @ w.T, X @ DENSE.T)
    with pytest.raises(ValueError, match="on a device already"):
        w.to_device()


def test_weights_stay_on_a_queues_device(queue):
    w, x = clgemm.Quantized(BLOCKS, Type.Q8_0), mirror(queue, X)
    result = x @ w.T.to_device(queue)
    assert result.queue == queue
    assert_equal(result, fetch(x @ w.T))
    with pytest.raises(ValueError, match="another OpenCL context.*to_device"):
        x @ w.to_device().T
    with pytest.raises(TypeError, match="must be a pyopencl.CommandQueue"):
        w.to_device(queue.context)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((BLOCKS,), TypeError, "tensor_type must be"),
        ((BLOCKS, Type.Q2_K), ValueError, "Q2_K is none of the types .*Q4_K"),
        ((BLOCKS, Type.Q4_0), ValueError, "272 bytes are not whole blocks of Q4_0"),
        ((DENSE, Type.Q8_0), TypeError, "uint8, not float32"),
        ((DENSE, Type.F16), TypeError, "F16 cannot be float32"),
        ((np.uint8(1), Type.Q8_0), ValueError, "at least one dimension"),
    ],
)
def test_bad_weights(arguments, error, words):
    with pytest.raises(error, match=words):
        clgemm.Quantized(*arguments)


def test_bad_uses():
    with pytest.raises(ValueError, match="size 12 is different from 256"):
        X @ clgemm.Quantized(BLOCKS, Type.Q8_0)
    with pytest.raises(ValueError, match="use mT"):
        _ = clgemm.Quantized(BLOCKS[None], Type.Q8_0).T
    with pytest.raises(TypeError, match="solve: a has the dtype object"):
        clgemm.solve(clgemm.Quantized(BLOCKS, Type.Q8_0), X)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@given(
    shapes=mutually_broadcastable_shapes(num_shapes=2, max_dims=2, min_side=0, max_side=3),
    rows=st.integers(1, 3),
    tokens=st.integers(0, 3),
    data=st.data(),
)
def test_any_stacks_and_strides(place, dtype, shapes, rows, tokens, data):
    stack, other_stack = shapes.input_shapes
    picks = np.arange(np.prod(stack, dtype=int) * rows).reshape(*stack, rows) % len(BLOCKS)
    w = clgemm.Quantized(place(data.draw(relaid(BLOCKS[picks, :68]))), Type.Q8_0)
    dense = DENSE[picks, :64]
    for blocks, numbers in (w, dense), (w.mT, dense.mT):
        x = normal((*other_stack, numbers.shape[-1], tokens), dtype)
        assert_close(blocks @ place(x), numbers @ x, 5000)
        assert_close(place(x.mT) @ blocks.mT, x.mT @ numbers.mT, 5000)
