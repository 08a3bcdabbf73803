"""Preloads the drop-in BLAS into pip's NumPy and SciPy, which bring their own BLAS.

CLGEMM_BUILD names the build folder that has the library.
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("CLGEMM_BUILD", "build/ci")

START = """
import numpy as np, scipy.linalg
from numpy.testing import assert_allclose, assert_raises
a, b = np.random.default_rng(1).standard_normal((2, 200, 200))
def times(x, y): return np.einsum("ij,jk", x, y)  # with no BLAS
def check(x, y): assert_allclose(x, y, atol=1e-8)
"""


def log_of(program, threshold="100", preload="", device_seconds=0.1):
    settings = {
        "LD_LIBRARY_PATH": f"{BUILD}/lib:{BUILD}/tests/bin:{os.environ.get('LD_LIBRARY_PATH', '')}",
        "LD_PRELOAD": f"{preload} libclgemm_blas.so",
        "DEVICE_SECONDS": str(device_seconds),  # by the clock of faulty_driver.so
        "HOST_SECONDS": "1",
        "CLGEMM_LOG": "1",
        "CLGEMM_BLAS_THRESHOLD": threshold,
    }
    command = [sys.executable, "-c", START + program]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if "cl_khr_fp64" in done.stderr:
        raise unittest.SkipTest("the device has no doubles")
    assert done.returncode == 0, done.stderr
    return done.stderr


def taken(log):
    return re.findall(r"^clgemm: (\w+): tiles", log, re.MULTILINE)


class Preloaded(unittest.TestCase):
    def test_numpy_reaches_the_device(self):
        log = log_of("""
check(a @ b, times(a, b))
check(times(a, np.linalg.solve(a, b)), b)
factor = np.linalg.cholesky(a @ a.T)
check(times(factor, factor.T), times(a, a.T))
check(times(*np.linalg.qr(a)), a)
""")
        routines = ["cblas_dgemm", "dgesv_", "cblas_dsyrk", "dpotrf_", "dgeqrf_"]
        self.assertEqual(taken(log), [f"scipy_{name}64_" for name in routines])
        self.assertRegex(log, r"the device took 5 calls\n$")

    def test_scipy_reaches_the_device(self):
        log = log_of("""
check(scipy.linalg.blas.dgemm(2, a, b), 2 * times(a, b))
check(times(a, scipy.linalg.lu_solve(scipy.linalg.lu_factor(a), b)), b)
square = times(a, a.T) + np.eye(200)
check(times(square, scipy.linalg.lapack.dposv(square, b)[1]), b)
""")
        self.assertEqual(taken(log), ["scipy_dgemm_", "scipy_dgetrf_", "scipy_dposv_"])

    def test_errors_are_numpys(self):
        log = log_of("""
a[:, 150] = 0
assert_raises(np.linalg.LinAlgError, np.linalg.solve, a, b)
assert_raises(np.linalg.LinAlgError, np.linalg.cholesky, a)
""")
        self.assertEqual(taken(log), ["scipy_dgesv_64_"])
        self.assertIn("not positive definite", log)

    def test_a_cholesky_that_keeps_failing_soon_stays_on_the_host(self):
        program = """
for _ in range(20):
    assert_raises(np.linalg.LinAlgError, np.linalg.cholesky, -np.eye(1900))
"""
        log = log_of(program, threshold="", preload="faulty_driver.so")
        self.assertEqual(log.count("not positive definite"), 2)

    def test_solves_go_where_a_product_of_their_order_gains_enough(self):
        program = """
np.ones((1000, 1000)) @ np.ones((1000, 1000))
np.linalg.solve(np.eye(520), np.ones(520))
np.linalg.cholesky(np.eye(520))
"""
        for seconds, solves in (0.6, ["scipy_dgesv_64_", "scipy_dpotrf_64_"]), (0.75, []):
            log = log_of(program, threshold="", preload="faulty_driver.so", device_seconds=seconds)
            self.assertEqual(taken(log), ["scipy_cblas_dgemm64_", *solves])

    def test_small_calls_go_to_the_wheels_blas(self):
        # The drop-in has no SVD, and its own loops would round differently.
        program = """
import sys
print(repr([(a @ b).sum(), np.linalg.solve(a, b).sum(), np.linalg.svd(a)[1][0]]), file=sys.stderr)
"""
        alone = subprocess.run(
            [sys.executable, "-c", START + program], capture_output=True, text=True, check=True
        )
        results, summary = log_of(program, threshold="").splitlines()
        self.assertEqual(results, alone.stderr.strip())
        self.assertIn("took 0 calls, because all that came here were of level 1 or 2", summary)

    def test_the_default_times_the_wheels_blas(self):
        log = log_of("assert (np.ones((1000, 1000)) @ np.ones((1000, 1000)) == 1000).all()", "")
        times = r"\d+ us on the device \(\d+ in kernels\), and \d+ behind"
        self.assertRegex(log, f"dgemm of order 512 takes {times}")
