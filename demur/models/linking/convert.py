"""The one-time conversion of the base models and demur's adapters to ONNX. It runs as a process of its own."""

import sys
import warnings
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from demur.models.linking.inputs import MARKS, WIDTH
from demur.models.linking.network import Entailer, Judge, Reader, Tagger, merged
from demur.models.onnx import import_runtime


def _export(network: Reader | Judge | Entailer | Tagger, inputs: dict[str, torch.Tensor], target: Path) -> None:
    import_runtime()
    from onnxruntime.quantization import quantize_dynamic

    outputs = ["logits", "more"] if isinstance(network, Reader | Tagger) else ["logits"]
    exact = target.with_suffix(".exact")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            merged(network),
            tuple(inputs.values()),
            exact,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in inputs},
            dynamo=False,
        )
    # Without a scale for each channel, and the narrower range, one decision in twenty changes.
    quantize_dynamic(exact, target, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    exact.unlink()


def convert(adapters: Path, folder: Path) -> None:
    """The tables of word vectors stay outside the graphs, so that only the rows in use are ever in memory."""
    inputs = {"words": torch.zeros(2, 9, WIDTH), "mask": torch.ones(2, 9)}
    reader, judge = Reader(), Judge()
    for name, network, more in (("reader", reader, {}), ("judge", judge, {"marks": torch.zeros(2, 9, len(MARKS))})):
        network.load_state_dict(load_file(adapters / f"{name}.safetensors"))
        np.save(folder / f"{name}.npy", network.words.half().numpy())
        _export(network, inputs | more, folder / f"{name}.onnx")
    _export(Entailer(), inputs, folder / "entailer.onnx")
    tagger = Tagger()
    tagger.load_state_dict(load_file(adapters / "tagger.safetensors"))
    _export(tagger, inputs, folder / "tagger.onnx")


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
