"""Fetches SmolLM2 from its makers and converts it: `python -m auditor.models.local.weights FOLDER`.

llama.cpp's own converter needs torch, which is several times the size of the model.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

from auditor.models.local.model import FILE, REPOSITORY


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """A safetensors file: a length, that much JSON, then the data. bfloat16 is the top half of a float32."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        start = file.tell()
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                raise ValueError(f"{name} is {entry['dtype']}, not BF16")
            first, last = entry["data_offsets"]
            file.seek(start + first)
            halves = np.frombuffer(file.read(last - first), "<u2")
            yield name, np.left_shift(halves, 16, dtype=np.uint32).view(np.float32).reshape(entry["shape"])


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])

    vocabulary = [token for token, _ in sorted(tokenizer["model"]["vocab"].items(), key=lambda pair: pair[1])]
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(vocabulary)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if each in control else gguf.TokenType.NORMAL for each in vocabulary]
    )
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    _describe(writer, config, json.loads((source / "tokenizer.json").read_bytes()))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in _tensors(source / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs in a head, where transformers pairs its two halves.
            halves = tensor.reshape(count, 2, -1, tensor.shape[-1])
            tensor = halves.transpose(0, 2, 1, 3).reshape(tensor.shape)
        renamed = names.get_name(name, try_suffixes=[".weight"])
        assert renamed is not None, name
        if tensor.ndim == 1:
            writer.add_tensor(renamed, tensor)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(renamed, gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as scratch:
        try:
            wanted = ["config.json", "tokenizer.json", "model.safetensors"]
            snapshot_download(REPOSITORY, allow_patterns=wanted, local_dir=scratch)
            convert(Path(scratch), Path(sys.argv[1], FILE))
        except Exception as error:
            sys.exit(str(error))
