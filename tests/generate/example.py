"""Runs the example `generate` from the build folder that CLGEMM_BUILD names."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("CLGEMM_BUILD", "build/ci") / "examples/example_generate"


class ExampleTest(unittest.TestCase):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        self.path = self.folder / "model.gguf"

    def run_example(self, prompt, *options, wrapper=(), timeout=600):
        """Standard output stays bytes, as a model may stop within a character."""
        command = [*wrapper, PROGRAM, "--model", self.path, *map(str, options), "--", prompt]
        environment = os.environ | {"CLGEMM_LOG": "1"}
        run = subprocess.run(command, capture_output=True, env=environment, timeout=timeout)
        run.stderr = run.stderr.decode(errors="replace")
        return run

    def succeed(self, prompt, *options, **settings):
        run = self.run_example(prompt, *options, **settings)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run

    def tokenize(self, prompt):
        return [int(word) for word in self.succeed(prompt, "--tokenize").stdout.split()]
