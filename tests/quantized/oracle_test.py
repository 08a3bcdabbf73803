"""Compares the library, and the host's reference, with Python's gguf package.

CLGEMM_BUILD names the build folder that has the program apply_blocks.
"""

import os
import subprocess
import unittest
from pathlib import Path

import gguf
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("CLGEMM_BUILD", "build/ci") / "tests/bin/apply_blocks"

# Where a block's halves lie. mxfp4 has a byte of exponent instead.
HALVES = {
    "q4_0": [0],
    "q5_0": [0],
    "q8_0": [0],
    "q4_k": [0, 2],
    "q5_k": [0, 2],
    "q6_k": [208],
    "mxfp4": [],
}
# The package can read the others, but not make them.
QUANTIZABLE = ["q4_0", "q5_0", "q8_0", "mxfp4"]
# Zero, the least and the greatest subnormal, and the least and the greatest normal number.
EXTREME_HALVES = [sign | bits for sign in (0, 0x8000) for bits in (0, 1, 0x3FF, 0x400, 0x7BFF)]
ROWS, COLS = 67, 1280


def kind_of(name):
    return gguf.GGMLQuantizationType[name.upper()]


def random_blocks(name, scales, exponents):
    """Random bytes, but for scales that are drawn from these halves' bits, or these exponents."""
    random = np.random.default_rng(list(name.encode()))
    weights, size = gguf.GGML_QUANT_SIZES[kind_of(name)]
    blocks = random.integers(0, 256, (ROWS * COLS // weights, size), dtype=np.uint8)
    for start in HALVES[name]:
        halves = random.choice(scales, (len(blocks), 1)).astype("<u2")
        blocks[:, start : start + 2] = halves.view(np.uint8)
    if name == "mxfp4":
        blocks[:, 0] = random.choice(exponents, len(blocks))
    return blocks.reshape(ROWS, -1)


def halves_within(least, most):
    bits = np.arange(*np.array([least, most], np.float16).view(np.uint16))
    return np.concatenate([bits, bits | 0x8000])


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, dtype=np.float32)


def weights_of(name, blocks):
    with np.errstate(over="ignore"):  # mxfp4's greatest weights are beyond a float
        return gguf.dequantize(blocks, kind_of(name))


def apply(task, name, blocks, x=None):
    tokens = [] if x is None else [str(len(x))]
    run = subprocess.run(
        [PROGRAM, task, name, str(ROWS), str(COLS), *tokens],
        input=blocks.tobytes() + (b"" if x is None else x.tobytes()),
        stdout=subprocess.PIPE,
        env={**os.environ, "CLGEMM_TUNING": "off", "CLGEMM_CACHE_DIR": ""},
        check=True,
    )
    return np.frombuffer(run.stdout, np.float32).reshape(ROWS if x is None else len(x), -1)


class Oracle(unittest.TestCase):
    def check_weights(self, name, blocks):
        for task in ["host", "copy"]:
            with self.subTest(format=name, task=task):
                np.testing.assert_array_equal(apply(task, name, blocks), weights_of(name, blocks))

    def test_any_finite_scales(self):
        for name in HALVES:
            self.check_weights(name, random_blocks(name, halves_within(0, np.inf), range(255)))

    def test_extreme_scales(self):
        for name in HALVES:
            self.check_weights(name, random_blocks(name, EXTREME_HALVES, [0, 1, 2, 253, 254]))

    def test_weights_that_the_package_quantized(self):
        for name in QUANTIZABLE:
            self.check_weights(name, gguf.quantize(normal(ROWS, COLS), kind_of(name)))

    def test_products(self):
        for name in HALVES:
            blocks = random_blocks(name, halves_within(2**-9, 2**-5), range(120, 126))
            w = weights_of(name, blocks).astype(np.float64)
            for task, tokens in [("gemv", 1), ("gemm", 7), ("gemm", 300)]:
                with self.subTest(format=name, task=task, tokens=tokens):
                    x = normal(tokens, COLS)
                    # Activations or weights of 16 bits would be off by ten times as much.
                    bound = 2**-20 * (np.abs(x) @ np.abs(w).T)
                    error = np.abs(apply(task, name, blocks, x) - x @ w.T)
                    self.assertLessEqual((error / bound).max(), 1)


if __name__ == "__main__":
    unittest.main()
