"""Compares quantized products and convolutions with ONNX Runtime's, bit for bit.

CLGEMM_BUILD names the build folder that has the program qlinear.
"""

import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("CLGEMM_BUILD", "build/ci") / "tests/bin/qlinear"

# Those that ONNX Runtime takes, of the input and the weights. The output has the input's.
TYPES = {"u8u8": (np.uint8, np.uint8), "u8s8": (np.uint8, np.int8), "s8s8": (np.int8, np.int8)}

# The input's shape, the filters, their side, and the sliding.
LAYERS = {
    "MobileNet's first, as TensorFlow pads it": ((2, 3, 32, 32), 16, 3, {"stride": 2, "extra": 1}),
    "depthwise": ((2, 24, 14, 15), 24, 3, {"padding": 1, "groups": 24}),
    "depthwise with a multiplier": ((1, 5, 9, 9), 10, 5, {"stride": 2, "padding": 2, "groups": 5}),
    "pointwise": ((2, 32, 7, 7), 40, 1, {}),
    "groups, dilated": ((2, 32, 10, 9), 12, 3, {"dilation": 2, "padding": 2, "groups": 2}),
}


def any_of(random, kind, shape=()):
    return random.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)


def near_middle(random, kind, shape=()):
    """A zero point that leaves most results within 8 bits."""
    return np.asarray(random.integers(108, 148, shape) + np.iinfo(kind).min).astype(kind)


class Layer:
    def __init__(self, types, input_shape, weight_shape, channels):
        random = np.random.default_rng([*types.encode(), *input_shape])
        self.types = types
        x, w = TYPES[types]
        terms = np.prod(weight_shape) // channels
        # In the order of the operators' inputs.
        self.inputs = {
            "x": any_of(random, x, input_shape),
            "x_scale": np.float32(0.02),
            "x_zero": near_middle(random, x),
            "w": any_of(random, w, weight_shape),
            "w_scale": random.uniform(0.005, 0.01, channels).astype(np.float32),
            "w_zero": near_middle(random, w, channels),
            "y_scale": np.float32(0.015 * np.sqrt(terms)),
            "y_zero": near_middle(random, x),
        }
        self.bias = random.integers(-9999, 9999, channels, np.int32)

    def by_onnx_runtime(self, operator, more, **attributes):
        inputs = {name: np.asarray(x) for name, x in {**self.inputs, **more}.items()}
        x = inputs.pop("x")
        kind = helper.np_dtype_to_tensor_dtype(x.dtype)
        graph = helper.make_graph(
            [helper.make_node(operator, ["x", *inputs], ["y"], **attributes)],
            operator,
            [helper.make_tensor_value_info("x", kind, x.shape)],
            [helper.make_tensor_value_info("y", kind, None)],
            [numpy_helper.from_array(value, name) for name, value in inputs.items()],
        )
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
        options = onnxruntime.SessionOptions()
        if self.types == "u8s8":  # whose sums of pairs would saturate on processors without VNNI
            options.add_session_config_entry("session.x64quantprecision", "1")
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        return session.run(None, {"x": x})[0]

    def by_clgemm(self, task, sizes, axes):
        given = self.inputs
        scales = given["x_scale"] * given["w_scale"] / given["y_scale"]
        tensors = [given["x"].transpose(axes), given["w"].transpose(axes)]
        run = subprocess.run(
            [PROGRAM, self.types, task, *map(str, [given["x_zero"], given["y_zero"], *sizes])],
            input=b"".join(x.tobytes() for x in [*tensors, scales, given["w_zero"], self.bias]),
            stdout=subprocess.PIPE,
            env={**os.environ, "CLGEMM_TUNING": "off", "CLGEMM_CACHE_DIR": ""},
            check=True,
        )
        return np.frombuffer(run.stdout, given["x"].dtype)


class QLinear(unittest.TestCase):
    def check(self, found, expected):
        self.assertGreater(len(np.unique(expected)), 100)
        np.testing.assert_array_equal(found, expected.ravel())

    def test_matmul(self):
        m, n, k = 45, 70, 333
        for types in TYPES:
            with self.subTest(types=types):
                layer = Layer(types, (m, k), (k, n), n)
                expected = layer.by_onnx_runtime("QLinearMatMul", {})
                self.check(layer.by_clgemm("matmul", [m, n, k], (0, 1)), expected)

    def check_convolution(self, types, shape, filters, side, sliding):
        usual = {"stride": 1, "dilation": 1, "padding": 0, "extra": 0, "groups": 1}
        stride, dilation, padding, extra, groups = settings = {**usual, **sliding}.values()
        layer = Layer(types, shape, (filters, shape[1] // groups, side, side), filters)
        # ONNX Runtime needs all the filters to share one.
        layer.inputs["w_zero"][:] = layer.inputs["w_zero"][0]
        expected = layer.by_onnx_runtime(
            "QLinearConv",
            {"bias": layer.bias},
            strides=[stride] * 2,
            dilations=[dilation] * 2,
            pads=[padding] * 2 + [padding + extra] * 2,
            group=groups,
        )
        for order, axes in [("nchw", (0, 1, 2, 3)), ("nhwc", (0, 2, 3, 1))]:
            found = layer.by_clgemm(order, [*shape, filters, side, *settings], axes)
            self.check(found, expected.transpose(axes))

    def test_convolutions(self):
        for types in TYPES:
            for name, layer in LAYERS.items():
                with self.subTest(types=types, layer=name):
                    self.check_convolution(types, *layer)


if __name__ == "__main__":
    unittest.main()
