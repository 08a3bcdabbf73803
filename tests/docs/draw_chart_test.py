"""Runs tools/draw-chart as a user would, and reads the text of its picture."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
HEADER = "precision,routine,openblas_ratio,clblast_ratio\n"
ONE_BAR = "[A machine]\nall = results.csv\n"


class DrawChart(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        self.picture = self.folder / "chart.svg"
        (self.folder / "lapack.csv").write_text("routine,cusolver_ratio\npotrf,12.34\n")

    def draw(self, panels):
        command = [sys.executable, ROOT / "tools/draw-chart", panels, self.picture]
        return subprocess.run(command, capture_output=True, text=True)

    def draw_rows(self, panels, rows):
        (self.folder / "chart.ini").write_text(panels)
        (self.folder / "results.csv").write_text(rows)
        return self.draw(self.folder / "chart.ini")

    def texts(self, picture):
        return [node.text for node in ElementTree.parse(picture).findall(".//{*}text")]

    def test_bars_are_geometric_means_of_the_selected_rows_over_each_panels_vendor(self):
        panels = (
            "[A CPU: with 2 cores]\n"
            "Symm = results.csv routine=symm precision=float,half\n"
            "Trsm = results.csv routine=trsm\n"
            "[A GPU]\n"
            "Potrf = lapack.csv\n"
        )
        rows = "float,symm,0.6,6\nhalf,symm,2.4,6\nfloat,symm,,\ndouble,symm,9,\nhalf,trsm,1.37,\n"
        self.assertEqual(self.draw_rows(panels, HEADER + rows).stderr, "")
        expected = {
            *("A CPU", "with 2 cores", "Speed divided by OpenBLAS's"),
            *("Symm", "1.20", "0.20", "Trsm", "1.37"),
            *("A GPU", "Speed divided by cuSOLVER's", "Potrf", "12.3"),
        }
        self.assertLessEqual(expected, set(self.texts(self.picture)))

    def test_bad_input_is_named_and_the_old_picture_stays(self):
        self.picture.write_text("old")
        good = HEADER + "float,symm,1,1\n"
        for panels, rows, cause in [
            (ONE_BAR, HEADER + "float,symm,fast,1\n", "results.csv, line 2: openblas_ratio is not"),
            (ONE_BAR, HEADER + "float,symm,1,0\n", "results.csv, line 2: clblast_ratio is not"),
            (ONE_BAR, HEADER + "float,symm\n", "results.csv, line 2: openblas_ratio is not"),
            (ONE_BAR, "m,n,k\n1,2,3\n", "results.csv: needs exactly one of the columns"),
            ("[A]\nall = results.csv routine=gemm\n", good, "routine=gemm: no such result"),
            ("[A]\nall = absent.csv\n", good, "absent.csv"),
            (ONE_BAR + "other = lapack.csv\n", good, "[A machine] needs bars that all have"),
            ("all = results.csv\n", good, "no section headers"),
            ("", good, "chart.ini: lists no panel"),
        ]:
            outcome = self.draw_rows(panels, rows)
            self.assertEqual(outcome.returncode, 1)
            self.assertTrue(outcome.stderr.startswith("draw-chart: "), outcome.stderr)
            self.assertIn(cause, outcome.stderr)
            self.assertEqual(self.picture.read_text(), "old")

    def test_the_manuals_chart_shows_its_results(self):
        results = ROOT / "docs/results"
        self.draw(results / "chart.ini").check_returncode()
        self.assertEqual(self.texts(self.picture), self.texts(results / "chart.svg"))


if __name__ == "__main__":
    unittest.main()
