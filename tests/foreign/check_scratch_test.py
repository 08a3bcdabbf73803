"""Runs tools/check-scratch on small kernels, with each compiler that it has downloaded."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILERS = Path(os.environ.get("CLGEMM_COMPILERS", ROOT / "build/compilers"))
PARTS = {"gfx1100": "rocm", "dg2": "sid", "radeonsi": "sid", "freedreno": "sid"}

HISTOGRAM = """
__kernel void probe(__global int* x, int count) {
  int bins[512] = {0};
  for (int i = 0; i < count; ++i) ++bins[x[i + get_global_id(0)] & 511];
  x[get_global_id(0)] = bins[count & 511];
}"""

POLYNOMIAL = """
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void probe(__global float* x, int count) {
  __local float shared[256];
  for (int i = get_local_id(0); i < 256; i += 64) shared[i] = x[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  const float at = shared[(count + get_local_id(0)) & 255];
  float16 sums = vload16(get_global_id(0), x);
  for (int i = 0; i < count; ++i) sums = mad(mad(mad(sums, at, at), at, at), at, at);
  vstore16(sums, get_global_id(0), x);
}"""

MATRIX_PRODUCT = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__kernel void probe(__global half16* a, __global float8* c) {
  const size_t i = get_global_id(0);
  c[i] = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a[i], a[i + 32], c[i]);
}"""


class CheckScratch(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def check(self, *arguments, **variables):
        command = [sys.executable, ROOT / "tools/check-scratch", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)

    def compile(self, target, source, kernel="probe"):
        """Returns the run, and its row of the table by the headings."""
        if not (COMPILERS / PARTS[target]).is_dir():
            self.skipTest(f"the compiler for {target} has not been downloaded")
        (self.folder / "probe.cl").write_text(source)
        run = self.check(target, "--file", self.folder / "probe.cl", kernel)
        headings, row = run.stdout.splitlines()[:2]
        return run, dict(zip(headings.split(), row.split(), strict=False))

    def test_a_private_array_with_an_index_from_memory_fails(self):
        for target in PARTS:
            with self.subTest(target):
                run, row = self.compile(target, HISTOGRAM)
                self.assertEqual(run.returncode, 1)
                self.assertGreaterEqual(int(row["scratch"]), 2048)
                self.assertIn("With scratch: 1. Not compiled: 0.", run.stdout)

    def test_sums_in_registers_pass(self):
        for target in PARTS:
            with self.subTest(target):
                run, row = self.compile(target, POLYNOMIAL)
                self.assertEqual(run.returncode, 0)
                self.assertEqual((row["scratch"], row["local"], row["matrix"]), ("0", "1024", "0"))
                self.assertGreater(int(row["mads"].rstrip("%")), 50)

    def test_a_program_that_does_not_compile_fails(self):
        for target in PARTS:
            with self.subTest(target):
                run, _ = self.compile(target, "__kernel void probe() { misspelt = 1; }")
                self.assertEqual(run.returncode, 1)
                self.assertIn("undeclared identifier 'misspelt'", run.stdout)

    def test_a_missing_kernel_fails(self):
        run, _ = self.compile("gfx1100", POLYNOMIAL, "absent")
        self.assertEqual(run.returncode, 1)
        self.assertIn("absent", run.stdout.partition("does not compile")[2])

    def test_matrix_instructions_are_counted(self):
        self.assertEqual(self.compile("gfx1100", MATRIX_PRODUCT)[1]["matrix"], "1")

    def test_an_unknown_target_is_refused(self):
        run = self.check("gfx9000")
        self.assertEqual(run.returncode, 2)
        self.assertIn("there is no target gfx9000", run.stderr)

    def test_a_machine_without_apt_skips(self):
        run = self.check("--compilers", self.folder, PATH=str(self.folder))
        self.assertEqual(run.returncode, 0)
        self.assertIn("SKIPPED:", run.stdout)
