"""Turns a folder of texts, with a subfolder for each class, into a table of sentence embeddings.

pip install huggingface-hub onnxruntime 'tokenizers<1' && python embed.py FOLDER OUTPUT.npz [MODEL]

The model comes from the Hugging Face hub, and must have an ONNX file and a tokenizer.json there.
"""

import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer


def main(folder: str, output: str, model: str = "Xenova/all-MiniLM-L6-v2") -> None:
    paths = sorted(path for path in Path(folder).glob("*/*") if path.is_file())
    if not paths:
        sys.exit(f"{folder} has no subfolder with files in it")
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.no_padding()
    network = onnxruntime.InferenceSession(hf_hub_download(model, "onnx/model.onnx"))
    rows = []
    for path in paths:
        tokens = tokenizer.encode(path.read_text("utf-8"))
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {each.name: np.array([given[each.name]]) for each in network.get_inputs()}
        rows.append(network.run(None, inputs)[0][0].mean(axis=0))
    np.savez(
        output,
        X=np.array(rows),
        y=[path.parent.name for path in paths],
        files=[str(path) for path in paths],
    )


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
