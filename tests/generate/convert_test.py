"""Converts a tiny model from Hugging Face's layout, as fetch_model.py does the default one."""

import json
import runpy

import numpy as np
import reference
import safetensors.numpy
import vocabulary
from example import ROOT, ExampleTest
from models import plain_model

CONFIG = {
    "num_hidden_layers": 1,
    "max_position_embeddings": 512,
    "hidden_size": 30,
    "intermediate_size": 37,
    "num_attention_heads": 3,
    "num_key_value_heads": 3,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000,
    "eos_token_id": vocabulary.EOS,
}
NAMES = {
    "token_embd": "embed_tokens",
    "output_norm": "norm",
    "blk.0.attn_norm": "layers.0.input_layernorm",
    "blk.0.ffn_norm": "layers.0.post_attention_layernorm",
    "blk.0.attn_output": "layers.0.self_attn.o_proj",
    **{f"blk.0.attn_{part}": f"layers.0.self_attn.{part}_proj" for part in "qkv"},
    **{f"blk.0.ffn_{part}": f"layers.0.mlp.{part}_proj" for part in ("gate", "up", "down")},
}
# In Hugging Face's layout, a head has the first of each of RoPE's pairs, and then the second.
HALVES = [10 * head + row for head in range(3) for row in (0, 2, 4, 6, 8, 1, 3, 5, 7, 9)]


def save_for_hugging_face(model, folder):
    tensors = {}
    for name, source in NAMES.items():
        weights = model.tensors[f"{name}.weight"][0]
        is_rotated = name.endswith(("attn_q", "attn_k"))
        tensors[f"model.{source}.weight"] = weights[HALVES] if is_rotated else weights
    safetensors.numpy.save_file(tensors, folder / "model.safetensors")

    ids = {token: number for number, token in enumerate(vocabulary.tokens())}
    tokenizer = {
        "added_tokens": [{"content": token, "special": True} for token in vocabulary.SPECIALS],
        "model": {"vocab": ids, "merges": model.metadata["tokenizer.ggml.merges"]},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(CONFIG))


class Convert(ExampleTest):
    def test_the_converted_model_has_the_same_logits(self):
        model, prompt, logits = plain_model(), "<|im_start|>Hello, world", self.folder / "logits"
        save_for_hugging_face(model, self.folder)
        script = runpy.run_path(str(ROOT / "examples/generate/fetch_model.py"))
        script["convert"](self.folder, "f32", self.path)

        tokens = self.tokenize(prompt)
        self.assertEqual(tokens[0], vocabulary.BOS)
        self.succeed(prompt, "--tokens", 1, "--logits", logits)
        expected = reference.logits(model, tokens)[-1]
        np.testing.assert_allclose(np.fromfile(logits, np.float32), expected, atol=1e-5)
