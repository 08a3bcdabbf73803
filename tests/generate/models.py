"""Tiny Llama models with random weights, which the gguf package writes."""

import gguf
import numpy as np
import vocabulary
from gguf import GGMLQuantizationType as Type

# The gguf package only reads these. Each has its halves at these bytes, and then their size.
K_QUANT_SCALES = {
    Type.Q4_K: {0: 2e-4, 2: 1.5e-3},
    Type.Q5_K: {0: 1e-4, 2: 1.5e-3},
    Type.Q6_K: {208: 5e-5},
}


class Model:
    def __init__(self, *, layers, embedding, feed_forward, heads):
        self.random = np.random.default_rng(1)
        self.architecture = "llama"
        self.alignment = None
        self.tensors = {}  # the stored array and its type, by name
        self.metadata = vocabulary.metadata() | {
            "llama.block_count": layers,
            "llama.context_length": 512,
            "llama.embedding_length": embedding,
            "llama.feed_forward_length": feed_forward,
            "llama.attention.head_count": heads,
            "llama.attention.layer_norm_rms_epsilon": 1e-5,
        }

    def put(self, name, values, kind=Type.F32):
        self.tensors[name] = (gguf.quantize(values.astype(np.float32), kind), kind)

    def add_vector(self, name, size, mean, kind=Type.F32):
        self.put(name, self.random.normal(mean, 0.2, size), kind)

    def add_matrix(self, name, rows, cols, kind=Type.F32):
        if kind not in K_QUANT_SCALES:
            self.put(name, self.random.normal(0, cols**-0.5, (rows, cols)), kind)
            return
        weights, size = gguf.GGML_QUANT_SIZES[kind]
        blocks = self.random.integers(0, 256, (rows, cols // weights, size), np.uint8)
        for place, scale in K_QUANT_SCALES[kind].items():
            blocks[:, :, place : place + 2] = np.array([scale], np.float16).view(np.uint8)
        self.tensors[name] = (blocks.reshape(rows, -1), kind)

    def add_layer(self, number, query_size, kv_size, kinds):
        embedding = self.metadata["llama.embedding_length"]
        feed_forward = self.metadata["llama.feed_forward_length"]
        shapes = {
            "attn_q": (query_size, embedding),
            "attn_k": (kv_size, embedding),
            "attn_v": (kv_size, embedding),
            "attn_output": (embedding, query_size),
            "ffn_gate": (feed_forward, embedding),
            "ffn_up": (feed_forward, embedding),
            "ffn_down": (embedding, feed_forward),
        }
        for (name, shape), kind in zip(shapes.items(), kinds, strict=True):
            self.add_matrix(f"blk.{number}.{name}.weight", *shape, kind)
        for name in ("attn_norm", "ffn_norm"):
            self.add_vector(f"blk.{number}.{name}.weight", embedding, 1)

    def dequantized(self):
        return {name: gguf.dequantize(*each).astype(float) for name, each in self.tensors.items()}

    def write(self, path):
        writer = gguf.GGUFWriter(path, self.architecture)
        if self.alignment:
            writer.add_custom_alignment(self.alignment)
        for key, value in self.metadata.items():
            writer.add_key_value(key, value, gguf.GGUFValueType.get_type(value))
        for name, (stored, kind) in self.tensors.items():
            writer.add_tensor(name, stored, raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def plain_model():
    """Floats, a tied output, no optional key, and sizes that are no multiple of a vector's."""
    model = Model(layers=1, embedding=30, feed_forward=37, heads=3)
    model.add_matrix("token_embd.weight", len(vocabulary.tokens()), 30)
    model.add_layer(0, 30, 30, [Type.F32] * 7)
    model.add_vector("output_norm.weight", 30, 0)
    return model


def mixed_model():
    """Every format, grouped queries, a separate output, biases, and all that can change RoPE."""
    model = Model(layers=2, embedding=256, feed_forward=512, heads=6)
    model.alignment = 64
    model.metadata |= {
        "llama.attention.head_count_kv": 2,
        "llama.attention.key_length": 32,
        "llama.attention.value_length": 32,
        "llama.rope.dimension_count": 24,
        "llama.rope.freq_base": 500.0,
        "llama.rope.scaling.type": "linear",
        "llama.rope.scaling.factor": 2.0,
        "tokenizer.ggml.add_bos_token": True,
    }
    model.add_matrix("token_embd.weight", len(vocabulary.tokens()), 256, Type.Q4_K)
    model.add_layer(0, 192, 64, [Type.Q8_0] * 4 + [Type.Q4_0, Type.Q4_0, Type.Q6_K])
    kinds = [Type.Q4_K, Type.Q5_K, Type.MXFP4, Type.Q5_0, Type.F16, Type.BF16, Type.F32]
    model.add_layer(1, 192, 64, kinds)
    model.add_vector("output_norm.weight", 256, 1, Type.F16)
    model.add_matrix("output.weight", len(vocabulary.tokens()), 256, Type.Q6_K)
    model.put("rope_freqs.weight", np.linspace(1, 8, 12))
    for name, size in {"attn_q": 192, "attn_v": 64, "attn_output": 256}.items():
        model.add_vector(f"blk.0.{name}.bias", size, 0)
    return model
