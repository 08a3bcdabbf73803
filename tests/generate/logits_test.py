"""Generates from tiny models, and compares each step's logits with NumPy's."""

import shutil
import unittest

import numpy as np
import reference
import vocabulary
from example import ExampleTest
from models import mixed_model, plain_model

PROMPT = "It's 2024, and the café has two spaces."


class Logits(ExampleTest):
    def generate(self, *options, prompt=PROMPT, **settings):
        path = self.folder / "logits"
        run = self.succeed(prompt, "--logits", path, *options, **settings)
        return run, np.fromfile(path, np.float32).reshape(-1, len(vocabulary.tokens()))

    def check(self, model, count, *options, prompt=PROMPT, **settings):
        """The model must be in the file already."""
        options = ("--tokens", count, "--ignore-end", *options)
        run, logits = self.generate(*options, prompt=prompt, **settings)
        chosen = list(logits.argmax(1))
        expected = reference.logits(model, self.tokenize(prompt) + chosen[:-1])[-count:]
        np.testing.assert_allclose(logits, expected, rtol=0, atol=2e-5 * abs(expected).max())

        text = b"".join(map(vocabulary.bytes_of, chosen))
        self.assertEqual(run.stdout, prompt.encode() + text + b"\n")
        before, after = run.stderr.split("\nready\n")
        compiling = "building|built in|loaded in"
        self.assertRegex(before, compiling)
        self.assertNotRegex(after, compiling)
        return run

    def written(self, model):
        model.write(self.path)
        return model

    def test_every_format_with_a_prompt_in_chunks(self):
        self.check(self.written(mixed_model()), 40, "--chunk", 16)

    def test_odd_sizes_up_to_a_long_context(self):
        run = self.check(self.written(plain_model()), 300)
        self.assertRegex(run.stderr, r"device: \S")
        self.assertRegex(run.stderr, rf"prompt: {len(self.tokenize(PROMPT))} tokens .* a second")
        self.assertRegex(run.stderr, r"decoding: 299 tokens .* a second")

    def test_a_last_chunk_of_one_token(self):
        model = self.written(plain_model())
        self.check(model, 3, "--chunk", len(self.tokenize(PROMPT)) - 1)

    def test_a_prompt_of_one_token(self):
        self.check(self.written(plain_model()), 3, prompt="a")

    def test_a_tensor_larger_than_the_largest_buffer(self):
        model = plain_model()
        model.add_matrix("output.weight", len(vocabulary.tokens()), 30)
        model.add_vector("output.bias", len(vocabulary.tokens()), 0)
        self.check(self.written(model), 8, "--buffer-limit", "8K")

    def test_queries_keys_and_values_in_one_tensor(self):
        model = plain_model()
        parts = [model.tensors.pop(f"blk.0.attn_{part}.weight")[0] for part in "qkv"]
        model.put("blk.0.attn_qkv.weight", np.concatenate(parts))
        model.write(self.path)
        self.check(plain_model(), 3)

    def test_version_2(self):
        model = self.written(plain_model())
        self.path.write_bytes(b"GGUF\x02" + self.path.read_bytes()[5:])
        self.check(model, 3)

    @unittest.skipUnless(shutil.which("oclgrind"), "needs Oclgrind")
    def test_the_kernels_for_gpus_have_no_race_or_stray_access(self):
        log = self.folder / "oclgrind.log"
        wrapper = ["oclgrind", "--data-races", "--max-wgsize", "64", "--log", log]
        # Decoding's warm-up builds on several threads, which can crash Oclgrind's compiler. A last
        # chunk of one token takes the same kernels.
        model = self.written(plain_model())
        self.check(model, 1, "--chunk", 3, prompt="~" * 7, wrapper=wrapper)
        self.assertEqual(log.read_text(), "")

    def test_stops_at_the_end_of_the_text(self):
        model = self.written(plain_model())
        chosen = list(self.generate("--tokens", 8, "--ignore-end")[1].argmax(1))
        model.metadata["tokenizer.ggml.eos_token_id"] = int(chosen[-1])
        model.write(self.path)
        text = b"".join(map(vocabulary.bytes_of, chosen[: chosen.index(chosen[-1])]))
        self.assertEqual(self.succeed(PROMPT).stdout, PROMPT.encode() + text + b"\n")
        self.check(model, 12)

    def test_stops_when_the_context_is_full(self):
        self.written(plain_model())
        context = len(self.tokenize(PROMPT)) + 2
        run, logits = self.generate("--context", context, "--ignore-end")
        self.assertEqual(len(logits), 3)
        self.assertIn(f"the context of {context} tokens is full", run.stderr)

    def test_takes_the_first_of_equal_logits(self):
        model = plain_model()
        model.put("output.weight", np.zeros((len(vocabulary.tokens()), 30)))
        model.put("output.bias", np.arange(len(vocabulary.tokens())) >= 43)
        self.check(self.written(model), 2)
