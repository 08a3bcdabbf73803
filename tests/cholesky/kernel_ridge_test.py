"""Compares the example `cholesky` with the same regression by SciPy, in double.

CLGEMM_BUILD names the build folder that has the example.
"""

import gzip
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from scipy.linalg import cho_factor, cho_solve

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("CLGEMM_BUILD", "build/ci") / "examples/example_cholesky"
DATA = Path("/usr/share/datasets/fashion-mnist")
WIDTH, RIDGE = 4e6, 0.1


def read(name, count):
    """The first images of a set, one a row, and their labels."""

    def values(kind, start):
        packed = (DATA / f"{name}-{kind}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=start)

    return values("images-idx3", 16).reshape(-1, 784)[:count], values("labels-idx1", 8)[:count]


def write(folder, name, images, labels):
    for kind, values in ("images-idx3", images.reshape(-1, 28, 28)), ("labels-idx1", labels):
        header = np.array([0x800 + values.ndim, *values.shape], ">u4")
        (Path(folder) / f"{name}-{kind}-ubyte").write_bytes(header.tobytes() + values.tobytes())


def gaussian(x, y):
    x, y = x.astype(float), y.astype(float)
    return np.exp((2 * x @ y.T - (x * x).sum(1)[:, None] - (y * y).sum(1)) / WIDTH)


def scores_of(images, training, labels):
    factor = cho_factor(gaussian(training, training) + RIDGE * np.eye(len(training)))
    return gaussian(images, training) @ cho_solve(factor, np.eye(10)[labels])


class KernelRidgeTest(unittest.TestCase):
    def compare(self, folder, training, test):
        run = subprocess.run([PROGRAM, folder], capture_output=True, text=True, timeout=600)
        self.assertEqual(run.returncode, 0, run.stderr)
        right = int(re.search(r"right: (\d+)", run.stdout)[1])
        error = float(re.search(r"mean squared error: (\S+)", run.stdout)[1])

        images, labels = test
        scores = scores_of(images, *training)
        # Float may choose otherwise where the two best scores nearly tie.
        ties = (np.diff(np.sort(scores)[:, -2:]) < 1e-4).sum()
        self.assertAlmostEqual(right, (scores.argmax(1) == labels).sum(), delta=ties)
        squares = ((scores - np.eye(10)[labels]) ** 2).sum(1)
        self.assertAlmostEqual(error, squares.mean(), delta=1e-5)

    def test_fashion_mnist(self):
        self.compare(DATA, read("train", 5000), read("t10k", 10000))

    def test_few_training_images_and_a_partial_batch(self):
        training, test = read("train", 301), read("t10k", 2077)
        with tempfile.TemporaryDirectory() as folder:
            write(folder, "train", *training)
            write(folder, "t10k", *test)
            self.compare(folder, training, test)
