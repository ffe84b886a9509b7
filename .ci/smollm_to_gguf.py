"""Fetches SmolLM2-135M-Instruct and writes it as the GGUF file named on the command line.

llama.cpp's own converter needs PyTorch, which is ten times the size of the model.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download


def fetch(name: str) -> Path:
    return Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name))


config, tokenizer, chat = (
    json.loads(fetch(name).read_bytes()) for name in ("config.json", "tokenizer.json", "tokenizer_config.json")
)
layers, heads, kv_heads = config["num_hidden_layers"], config["num_attention_heads"], config["num_key_value_heads"]

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_block_count(layers)
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(kv_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(chat["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
for name, tensor in safetensors.deserialize(fetch("model.safetensors").read_bytes()):
    # A bfloat16 is the upper half of a float32.
    values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
    values = values.reshape(tensor["shape"])
    if rotated := {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2]):
        # llama.cpp pairs neighbouring rows for the rotary embedding, where Transformers pairs a head's halves.
        values = values.reshape(rotated, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    stored = values.astype(np.float16) if values.ndim == 2 else values
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
