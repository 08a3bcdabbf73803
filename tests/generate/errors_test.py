"""Damaged and unsupported files, and impossible requests, get errors that name the cause."""

import random
import struct

import numpy as np
from example import ExampleTest
from gguf import GGMLQuantizationType as Type
from models import plain_model


def u32(value):
    return struct.pack("<I", value)


def u64(value):
    return struct.pack("<Q", value)


class Errors(ExampleTest):
    def refuses(self, cause, *options, prompt="Hello", status=1):
        with self.subTest(cause=cause):
            run = self.run_example(prompt, *options, timeout=120)
            self.assertEqual(run.returncode, status, run.stderr)
            self.assertRegex(run.stderr, cause)

    def refuses_model(self, model, cause):
        model.write(self.path)
        self.refuses(cause)

    def refuses_key(self, key, value, cause):
        """A value of None removes the key."""
        model = plain_model()
        model.metadata[key] = value
        if value is None:
            del model.metadata[key]
        self.refuses_model(model, cause)

    def whole_file(self):
        plain_model().write(self.path)
        return self.path.read_bytes()

    def refuses_patch(self, after, distance, patch, cause):
        """Overwrites the bytes at that distance past the first `after`."""
        content = self.whole_file()
        place = content.index(after) + len(after) + distance
        self.path.write_bytes(content[:place] + patch + content[place + len(patch) :])
        self.refuses(cause)

    def test_no_gguf_file(self):
        self.refuses("cannot read .*model.gguf: No such file")
        for content in (b"", b"<html>Not found</html>"):
            self.path.write_bytes(content)
            self.refuses("not a GGUF file")
        self.path = self.folder
        self.refuses("cannot read .*directory")

    def test_truncated(self):
        content = self.whole_file()
        for size in (6, 20, 100, 5000, content.index(b"blk.0.ffn_up")):
            self.path.write_bytes(content[:size])
            self.refuses(f"truncated.*ends within its header, at {size} bytes")
        self.path.write_bytes(content[:-40])
        self.refuses("truncated.*tensor output_norm.weight ends at")

    def test_damaged_header(self):
        for case in [
            (b"GGUF", 0, u32(1), "version 1 is not supported"),
            (b"GGUF", 0, u32(3)[::-1], "big-endian"),
            (b"GGUF", 4, u64(2**60), "the number of tensors is"),
            (b"GGUF", 12, u64(2**64 - 1), "the number of keys is"),
            (b"GGUF", 20, u64(2**40), "the length of a name is"),
            (b"general.architecture", 0, u32(99), "unknown type 99"),
            (b"general.architecture", 4, u64(2**40), "the length of a string is"),
            (b"ggml.tokens", 4, u32(9), "array of arrays"),
            (b"ggml.tokens", 8, u64(2**40), "the length of tokenizer.ggml.tokens is"),
            (b"ggml.tokens", 8, u64(2**21), "ends within its header"),
            (b"ggml.eos", -3, b"b", "bos_token_id' appears twice"),
        ]:
            self.refuses_patch(*case)

    def test_damaged_tensor_entry(self):
        dimensions, cols, rows, kind, offset = 0, 4, 12, 20, 24
        for case in [
            (dimensions, u32(1000), "has 1000 dimensions"),
            (cols, u64(2**40) + u64(2**40), "a size of tensor blk.0.attn_k.weight is"),
            (rows, u64(0), "has the shape 0 x 30"),
            (kind, u32(1234), "unsupported type 1234"),
            (kind, u32(Type.Q8_0), "rows of 30, which are not whole blocks of q8_0"),
            (offset, u64(2**64 - 32), "the offset of tensor blk.0.attn_k.weight is"),
            (offset, u64(2**40), "tensor blk.0.attn_k.weight ends at"),
            (offset, u64(4), "not aligned"),
            (offset, u64(32), "overlaps"),
            (-8, b"q", "attn_q.weight appears twice"),
        ]:
            self.refuses_patch(b"blk.0.attn_k.weight", *case)

    def test_random_damage_never_crashes(self):
        content, chance = self.whole_file(), random.Random(1)
        places = [*range(200), *range(content.index(b"bos_token"), content.rindex(b"norm.weight"))]
        for _ in range(200):
            damaged = bytearray(content)
            damaged[chance.choice(places)] = chance.choice([0, 1, 127, 128, 255])
            self.path.write_bytes(damaged)
            # If the damage is harmless, the context ends the run before it needs a device.
            run = self.run_example("Hello, you", "--context", 1, timeout=20)
            self.assertEqual(run.returncode, 1, run.stderr)
            self.assertNotRegex(run.stderr, "std::|vector|basic_string")

    def test_unsupported_models(self):
        model = plain_model()
        model.architecture = "mamba"
        self.refuses_model(model, "architecture 'mamba' is not supported")
        for case in [
            ("tokenizer.ggml.model", "llama", "SentencePiece"),
            ("tokenizer.ggml.pre", "novel", "pre-tokenizer 'novel' is not supported.*smollm"),
            ("llama.expert_count", 8, "experts are not supported"),
            ("split.count", 3, "split models are not supported"),
            ("llama.rope.scaling.type", "yarn", "'yarn' is not supported"),
            ("llama.rope.scaling.attn_factor", 1.5, "attention factor is not supported"),
            ("llama.attention.value_length", 8, "values of 8 are not supported"),
        ]:
            self.refuses_key(*case)

    def test_wrong_metadata(self):
        for case in [
            ("general.alignment", 24, "power of two"),
            ("llama.block_count", None, "llama.block_count is missing"),
            ("llama.block_count", "two", "llama.block_count is not a number"),
            ("llama.block_count", -1, "llama.block_count is -1"),
            ("llama.block_count", 2**24, "tensor blk.1.attn_norm.weight is missing"),
            ("llama.attention.head_count", 0, "head_count is 0"),
            ("llama.attention.head_count", 31, "the head size is 0"),
            ("llama.attention.head_count_kv", 2, "3 heads cannot share 2"),
            ("llama.feed_forward_length", 64, "shape 37 x 30, but .* 64 x 30"),
            ("llama.rope.dimension_count", 12, "dimension_count is 12"),
            ("llama.rope.dimension_count", 5, "must be even"),
            ("llama.rope.freq_base", float("nan"), "freq_base is nan"),
            ("llama.rope.scaling.factor", -2.0, "must be positive"),
            ("tokenizer.ggml.eos_token_id", 10**6, "eos_token_id is 1000000"),
            ("tokenizer.ggml.token_type", [1, 1], "but 2 token types"),
            ("tokenizer.ggml.merges", None, "merges is missing"),
            ("tokenizer.ggml.merges", ["ab"], "not a pair"),
        ]:
            self.refuses_key(*case)

    def test_wrong_tensors(self):
        for name, values, kind, cause in [
            ("output.weight", np.ones((4, 32)), Type.Q4_1, "output.weight .* type q4_1"),
            ("output.weight", np.ones((4, 30)), Type.F32, "output.weight has the shape 4 x 30"),
            ("blk.0.attn_q_norm.weight", np.ones(10), Type.F32, "q_norm.weight has no place"),
            ("rope_freqs.weight", np.zeros(5), Type.F32, "factor that is not positive"),
            ("output_norm.weight", np.full(30, np.nan), Type.F32, "logits are not finite"),
        ]:
            model = plain_model()
            model.put(name, values, kind)
            self.refuses_model(model, cause)

    def test_impossible_requests(self):
        self.whole_file()
        self.refuses("the prompt has no tokens", prompt="")
        self.refuses(
            "the prompt has 9 tokens, but the context only 8", "--context=8", prompt="~" * 9
        )
        self.refuses("but the context only 512", prompt="~" * 513)
        self.refuses("no room for a context of 100000", "--context=100000", "--buffer-limit=1M")
        self.refuses("cannot write the logits", "--logits", self.folder / "missing/logits")
        self.refuses("--tokens", "--tokens", 0, status=2)
