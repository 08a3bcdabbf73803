"""Runs tools/draw-chart as a user would, and reads the text of its picture."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
HEADER = "precision,routine,openblas_ratio,clblast_ratio\n"


class DrawChart(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        self.picture = self.folder / "chart.svg"
        (self.folder / "title.txt").write_text("A machine\n")

    def draw(self, *folders):
        command = [sys.executable, ROOT / "tools/draw-chart", self.picture, *folders]
        return subprocess.run(command, capture_output=True, text=True)

    def draw_rows(self, text):
        (self.folder / "results.csv").write_text(text)
        return self.draw(self.folder)

    def texts(self, picture):
        return [node.text for node in ElementTree.parse(picture).findall(".//{*}text")]

    def test_bars_are_geometric_means_over_the_vendor(self):
        rows = "float,symm,0.6,6\nfloat,symm,2.4,6\nfloat,symm,,\ndouble,trsm,1.37,\n"
        self.assertEqual(self.draw_rows(HEADER + rows).stderr, "")
        expected = {"A machine", "symm, float", "1.20", "0.20", "trsm, double", "1.37", "CLBlast"}
        self.assertLessEqual(expected, set(self.texts(self.picture)))

    def test_bad_results_are_named_and_the_old_picture_stays(self):
        self.picture.write_text("old")
        for text, cause in [
            (HEADER + "float,symm,fast,1\n", "results.csv, line 2: openblas_ratio is not"),
            (HEADER + "float,symm,1,0\n", "results.csv, line 2: clblast_ratio is not"),
            (HEADER + "float,symm\n", "results.csv, line 2: openblas_ratio is not"),
            ("m,n,k\n1,2,3\n", "results.csv: needs the columns"),
            (HEADER, "no CSV file has a result"),
        ]:
            outcome = self.draw_rows(text)
            self.assertEqual(outcome.returncode, 1)
            self.assertIn(cause, outcome.stderr)
            self.assertEqual(self.picture.read_text(), "old")

    def test_the_manuals_chart_shows_its_results(self):
        results = ROOT / "docs/results"
        self.draw(results / "h200/chart", results / "epyc/chart").check_returncode()
        self.assertEqual(self.texts(self.picture), self.texts(results / "chart.svg"))


if __name__ == "__main__":
    unittest.main()
