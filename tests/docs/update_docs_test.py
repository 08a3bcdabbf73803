"""Runs tools/update-docs on a copy of the project."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class UpdateDocs(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.root = Path(temporary.name)
        for folder in ("docs", "include", "tools"):
            shutil.copytree(ROOT / folder, self.root / folder)
        shutil.copy(ROOT / "README.md", self.root)

    def update(self, *options):
        command = [sys.executable, self.root / "tools/update-docs", *options]
        return subprocess.run(command, capture_output=True, text=True, cwd=self.root)

    def read(self, path):
        return (self.root / path).read_text()

    def edit(self, path, old, new):
        self.assertIn(old, self.read(path))
        (self.root / path).write_text(self.read(path).replace(old, new, 1))

    def test_the_manual_is_up_to_date(self):
        outcome = self.update("--check")
        self.assertEqual((outcome.returncode, outcome.stderr), (0, ""))

    def test_the_manual_follows_the_headers_and_the_results(self):
        header = "include/clgemm/routines/level1/map.hpp"
        self.edit(header, "Exchanges x and y", "Trades `x` for y")
        self.edit(header, "Real<T> c, Scalar<T> s,", "Real<T> cosine, Scalar<T> s,")
        self.edit(header, ".with(c, s, -std::conj(detail::AnyScalar(s)), c)", ".with(cosine, s)")
        self.edit(header, "static_assert(detail::is_real<T>,", "static_assert(sizeof(T) == 16,")
        self.edit("include/clgemm/params/gemm_direct.hpp", "int unroll_k = 4", "int unroll_k = 2")
        (self.root / "docs/made-up.csv").write_text(
            "precision,m,n,k,trans_a,trans_b,clgemm_gflops,cublas_ratio\n"
            "half,1,2,3,N,T,2000,0.25\nhalf,4,5,6,N,N,30000,16\nfloat,7,8,9,T,T,1,0.1\n"
        )
        row = '| [half](made-up.csv "precision=half") |'
        table = f"| | TFLOP/s | Beside cuBLAS | Lowest | At |\n|---|\n{row}"
        (self.root / "docs/made-up.md").write_text(table)

        outcome = self.update("--check")
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("docs/reference/level1.md", outcome.stderr)
        self.assertEqual(self.read("docs/made-up.md"), table)

        self.update().check_returncode()
        level1 = self.read("docs/reference/level1.md")
        self.assertIn("### Swap\n\nTrades `x` for y, bit for bit.", level1)
        self.assertIn("Real<T> cosine", level1)
        self.assertIn("**Precisions:** `std::complex<double>`\n", level1.split("### Rotm\n")[1])
        self.assertIn("| `unroll_k` | 2 |", self.read("docs/reference/parameters.md"))
        cells = " 2.00 to 30.0 | 2.00 | 0.25 | 1 x 2 x 3 NT |"
        self.assertEqual(self.read("docs/made-up.md"), table + cells)

    def test_a_header_without_a_place_is_named(self):
        self.edit(
            "docs/reference/level3.md", "<!-- generated from routines/level3/trsm.hpp -->", ""
        )
        outcome = self.update()
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("no page has <!-- generated from routines/level3/trsm.hpp", outcome.stderr)


if __name__ == "__main__":
    unittest.main()
