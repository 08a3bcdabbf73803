"""Fetches the example's default model from Hugging Face, and converts it to a GGUF file."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from gguf import GGMLQuantizationType as TensorType
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from tqdm import tqdm

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
PRE_TOKENIZER = "smollm"

# Those of the example's formats that the gguf package can write.
FILE_TYPES = {
    "q8_0": gguf.LlamaFileType.MOSTLY_Q8_0,
    "q5_0": gguf.LlamaFileType.MOSTLY_Q5_0,
    "q4_0": gguf.LlamaFileType.MOSTLY_Q4_0,
    "mxfp4": gguf.LlamaFileType.MOSTLY_MXFP4_MOE,
    "f16": gguf.LlamaFileType.MOSTLY_F16,
    "bf16": gguf.LlamaFileType.MOSTLY_BF16,
    "f32": gguf.LlamaFileType.ALL_F32,
}

Floats = NDArray[np.float32]
Json = dict[str, Any]


def read_json(path: Path) -> Json:
    content: Json = json.loads(path.read_bytes())
    return content


def read_tensors(path: Path) -> dict[str, Floats]:
    """NumPy has no bfloat16, so the tensors come as bytes."""
    tensors = {}
    for name, tensor in safetensors.deserialize(path.read_bytes()):  # type: ignore[no-untyped-call]
        data = np.frombuffer(tensor["data"], np.uint8)
        tensors[name] = gguf.dequantize(data, TensorType[tensor["dtype"]]).reshape(tensor["shape"])
    return tensors


def with_adjacent_pairs(weights: Floats, heads: int) -> Floats:
    """RoPE pairs the two halves of a head in Hugging Face's models, but neighbours in GGUF's."""
    first, second = np.split(weights.reshape(heads, -1, weights.shape[1]), 2, axis=1)
    return np.stack([first, second], axis=2).reshape(weights.shape)


def add_hyperparameters(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZER)
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: Json, quant: str) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = sorted(read_tensors(folder / "model.safetensors").items())
    for source, weights in tqdm(tensors, desc=f"Converting to {quant}", unit=" tensors"):
        name = names[source.removesuffix(".weight")]
        if name.endswith("attn_q"):
            weights = with_adjacent_pairs(weights, config["num_attention_heads"])
        elif name.endswith("attn_k"):
            weights = with_adjacent_pairs(weights, config["num_key_value_heads"])
        stored = TensorType[quant.upper()] if weights.ndim == 2 else TensorType.F32
        writer.add_tensor(f"{name}.weight", gguf.quantize(weights, stored), raw_dtype=stored)


def convert(folder: Path, quant: str, output: Path) -> None:
    config = read_json(folder / "config.json")
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_name(MODEL)
    writer.add_file_type(FILE_TYPES[quant])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    add_hyperparameters(writer, config)
    add_vocabulary(writer, folder)
    add_tensors(writer, folder, config, quant)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quant", choices=FILE_TYPES, default="q8_0", help="the matrices' format")
    parser.add_argument("output", type=Path, help="the GGUF file to write")
    options = parser.parse_args()

    try:
        folder = Path(snapshot_download(MODEL, allow_patterns=FILES))
    except Exception as error:  # the hub's, its HTTP client's and the disk's share no other base
        sys.exit(f"Cannot fetch {MODEL}: {error}")

    # The file gets its name only when it is whole, so an interrupted run leaves no damaged model.
    try:
        options.output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=options.output.parent) as scratch:
            unfinished = Path(scratch) / options.output.name
            convert(folder, options.quant, unfinished)
            unfinished.replace(options.output)
    except OSError as error:
        sys.exit(f"Cannot convert {MODEL}: {error}")


if __name__ == "__main__":
    main()
