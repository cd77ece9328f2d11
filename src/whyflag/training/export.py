"""Writes a network as int8 ONNX, and reads such a file back for further training.

Every scale is fixed at export, so a row's result does not depend on its batch-mates. Tensors keep
their torch names, which is what lets a shipped model be fine-tuned.
"""

import copy
import logging
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import nn

# Smaller layers cost nothing in float32, and output layers need the precision.
MIN_WEIGHTS_TO_QUANTISE = 20_000
# Seven bits: with eight, processors that lack VNNI overflow inside the product.
LINEAR_LEVELS = 63


class Int8Linear(nn.Module):
    """A linear layer for export only: its forward pass names onnxruntime's integer product."""

    def __init__(self, layer: nn.Linear, low: torch.Tensor, high: torch.Tensor) -> None:
        super().__init__()
        # A few input channels are far larger than the rest. Moving half of that spread into
        # the weights (SmoothQuant, Xiao et al. 2023) halves the rounding error.
        smoothing = torch.maximum(-low, high).clamp(min=1e-3).rsqrt()
        least = (low * smoothing).min().clamp(max=0)
        step = ((high * smoothing).max().clamp(min=1e-3) - least) / 255
        weight, scale = _quantise_rows(layer.weight.detach() / smoothing, LINEAR_LEVELS)
        self.weight = nn.Buffer(weight.T.contiguous())
        self.weight_scale = nn.Buffer(scale)
        self.smoothing = nn.Buffer(smoothing)
        self.input_step = nn.Buffer(step)
        self.input_zero = nn.Buffer((-least / step).round().to(torch.uint8))
        self.bias = layer.bias

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        levels = torch.onnx.ops.symbolic(
            "QuantizeLinear",
            (input * self.smoothing, self.input_step, self.input_zero),
            dtype=torch.uint8,
            shape=input.shape,
        )
        product = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weight, self.input_step, self.weight_scale, self.input_zero),
            dtype=torch.float32,
            shape=(*input.shape[:-1], self.weight.shape[1]),
            version=1,
        )
        return product if self.bias is None else product + self.bias


class Int8Embedding(nn.Module):
    def __init__(self, layer: nn.Embedding) -> None:
        super().__init__()
        weight, scale = _quantise_rows(layer.weight.detach(), 127)
        self.weight = nn.Buffer(weight)
        self.weight_scale = nn.Buffer(scale[:, None])

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        look_up = nn.functional.embedding
        return look_up(input, self.weight).float() * look_up(input, self.weight_scale)


class OnnxRecurrent(nn.Module):
    """A one-way LSTM or GRU for export only: torch's exporter would fix the post's length."""

    def __init__(self, layer: nn.LSTM | nn.GRU) -> None:
        super().__init__()
        self._kind, self._size = layer.mode, layer.hidden_size
        for name, parameter in layer.named_parameters():
            self.register_parameter(name, parameter)

    def forward(self, input: torch.Tensor) -> tuple[torch.Tensor, None]:
        # ONNX has the gates in another order.
        order = (0, 3, 1, 2) if self._kind == "LSTM" else (1, 0, 2)
        weights, recurrence, *biases = (
            torch.cat([parameter.chunk(len(order))[at] for at in order])[None]
            for parameter in self.parameters()
        )
        states = torch.onnx.ops.symbolic(
            self._kind,
            (input.transpose(0, 1), weights, recurrence, torch.cat(biases, dim=1)),
            {"hidden_size": self._size} | ({"linear_before_reset": 1} if len(order) == 3 else {}),
            dtype=torch.float32,
            shape=(input.shape[1], 1, input.shape[0], self._size),
        )
        return states[:, 0].transpose(0, 1), None


def export(
    network: nn.Module, path: Path, *, samples: Iterable[Sequence[int]], outputs: Sequence[str]
) -> None:
    """Write `network`, whose forward pass takes unpadded `input_ids` of shape [batch, length].

    `samples` are a few hundred typical token sequences, from which the scales are measured.
    """
    network = copy.deepcopy(network).cpu().eval()
    ranges = _input_ranges(network, samples)
    for name, layer in list(network.named_modules()):
        if type(layer) is nn.Embedding and layer.weight.numel() >= MIN_WEIGHTS_TO_QUANTISE:
            network.set_submodule(name, Int8Embedding(layer))
        elif isinstance(layer, nn.Linear) and layer in ranges:
            network.set_submodule(name, Int8Linear(layer, *ranges[layer]))
        elif isinstance(layer, nn.LSTM | nn.GRU):
            network.set_submodule(name, OnnxRecurrent(layer))

    for talkative in ("torch.onnx", "onnxscript"):
        logging.getLogger(talkative).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            (torch.ones(3, 7, dtype=torch.long),),
            dynamic_shapes=({0: "batch", 1: "length"},),
            input_names=["input_ids"],
            output_names=list(outputs),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, with local paths, on every part.
    for part in (graph, *graph.node, *graph.value_info, *graph.initializer, *graph.input):
        del part.metadata_props[:]
    # It also merges and folds small tensors; put those back under their names.
    written = {tensor.name for tensor in graph.initializer}
    graph.initializer.extend(
        numpy_helper.from_array(tensor.numpy(), name)
        for name, tensor in network.state_dict().items()
        if name not in written
    )
    onnx.save(model, path)


def restore(network: nn.Module, path: Path) -> None:
    """Fill `network` with the weights that `export` wrote, as floats again."""
    stored = {
        tensor.name: torch.tensor(numpy_helper.to_array(tensor))
        for tensor in onnx.load(path).graph.initializer
    }
    weights = {name: stored[name] for name in network.state_dict()}
    for name, weight in weights.items():
        if weight.dtype == torch.int8:
            weights[name] = weight * stored[f"{name}_scale"]
            smoothing = stored.get(name.removesuffix("weight") + "smoothing")
            if smoothing is not None:
                weights[name] = weights[name].T * smoothing
    network.load_state_dict(weights)


def _quantise_rows(weight: torch.Tensor, levels: int) -> tuple[torch.Tensor, torch.Tensor]:
    scale = weight.abs().amax(dim=1).clamp(min=1e-8) / levels
    return (weight / scale[:, None]).round().to(torch.int8), scale


def _input_ranges(
    network: nn.Module, samples: Iterable[Sequence[int]]
) -> dict[nn.Module, tuple[torch.Tensor, torch.Tensor]]:
    """The least and greatest value of each input channel of each large linear layer."""
    ranges: dict[nn.Module, tuple[torch.Tensor, torch.Tensor]] = {}

    def record(layer: nn.Module, inputs: tuple[torch.Tensor]) -> None:
        low, high = inputs[0].flatten(0, -2).aminmax(dim=0)
        least, most = ranges.get(layer, (low, high))
        ranges[layer] = torch.minimum(low, least), torch.maximum(high, most)

    hooks = [
        layer.register_forward_pre_hook(record)
        for layer in network.modules()
        if isinstance(layer, nn.Linear) and layer.weight.numel() >= MIN_WEIGHTS_TO_QUANTISE
    ]
    with torch.no_grad():
        for sample in samples:
            network(torch.tensor([sample]))
    for hook in hooks:
        hook.remove()
    return ranges
