"""Llama's forward pass in NumPy, in double precision, on all tokens at once and with no cache."""

import numpy as np


def logits(model, tokens):
    """Returns a row for each token, with the logits of the next."""
    weights, keys = model.dequantized(), model.metadata
    heads = keys["llama.attention.head_count"]
    head_size = keys.get("llama.attention.key_length", keys["llama.embedding_length"] // heads)
    count = len(tokens)

    def norm(x, name):
        epsilon = keys["llama.attention.layer_norm_rms_epsilon"]
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def in_heads(x):
        x = x.reshape(count, -1, head_size)
        return np.repeat(x, heads // x.shape[1], axis=1)

    def rope(x):
        rotated = keys.get("llama.rope.dimension_count", head_size)
        frequencies = keys.get("llama.rope.freq_base", 1e4) ** -(np.arange(0, rotated, 2) / rotated)
        frequencies /= weights.get("rope_freqs.weight", 1)
        positions = np.arange(count) / keys.get("llama.rope.scaling.factor", 1)
        pairs = x.copy().view(complex)
        pairs[..., : rotated // 2] *= np.exp(1j * np.outer(positions, frequencies))[:, None]
        return pairs.view(float)

    def attention(x, block):
        q, k, v = (in_heads(linear(x, f"{block}.attn_{part}")) for part in "qkv")
        scores = np.einsum("thd,phd->htp", rope(q), rope(k)) / np.sqrt(head_size)
        shares = np.tril(np.exp(scores))
        mixed = np.einsum("htp,phd->thd", shares / shares.sum(-1, keepdims=True), v)
        return linear(mixed.reshape(count, -1), f"{block}.attn_output")

    def feed_forward(x, block):
        gate, up = linear(x, f"{block}.ffn_gate"), linear(x, f"{block}.ffn_up")
        return linear(gate / (1 + np.exp(-gate)) * up, f"{block}.ffn_down")

    x = weights["token_embd.weight"][tokens]
    for block in (f"blk.{number}" for number in range(keys["llama.block_count"])):
        x = x + attention(norm(x, f"{block}.attn_norm"), block)
        x = x + feed_forward(norm(x, f"{block}.ffn_norm"), block)
    return linear(norm(x, "output_norm"), "output" if "output.weight" in weights else "token_embd")
