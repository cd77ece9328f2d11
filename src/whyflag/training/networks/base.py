"""What the training loop, the penalty and the exporter need of a network."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedModel

# The logits of the classes, followed by those of any groups; and a logit for each piece.
Logits = tuple[torch.Tensor, torch.Tensor]


class Network(nn.Module):
    """`forward(input_ids, attention_mask=None)` gives `Logits`, and ignores masked pieces."""

    padding = 0

    @property
    def input_embeddings(self) -> nn.Module:
        raise NotImplementedError

    @property
    def shape(self) -> dict[str, Any]:
        """What a manifest keeps in order to build this network again."""
        raise NotImplementedError

    def run(
        self, sequences: Sequence[Sequence[int]], hidden: Mapping[int, slice] | None = None
    ) -> Logits:
        """`forward` on sequences of any lengths. `hidden` masks a stretch of some rows."""
        input_ids = np.full((len(sequences), max(map(len, sequences))), self.padding)
        mask = np.zeros(input_ids.shape, dtype=bool)
        for row, sequence in enumerate(sequences):
            input_ids[row, : len(sequence)] = sequence
            mask[row, : len(sequence)] = True
        for row, stretch in (hidden or {}).items():
            mask[row, stretch] = False
        device = next(self.parameters()).device
        logits: Logits = self(send(input_ids, device), send(mask, device))
        return logits


class TransformerNetwork(Network):
    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        self.encoder = encoder
        self.padding = encoder.config.pad_token_id or 0

    @property
    def input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    @property
    def shape(self) -> dict[str, Any]:
        return self.encoder.config.to_diff_dict()


def send(values: Any, device: torch.device) -> torch.Tensor:
    """A tensor on `device`, made without waiting for the work that is queued there."""
    tensor = torch.as_tensor(values)
    tensor = tensor.float() if tensor.is_floating_point() else tensor
    return tensor.to(device, non_blocking=device.type == "cuda")


def last_visible(mask: torch.Tensor) -> torch.Tensor:
    """The place of each row's last piece that is not masked."""
    return (mask * torch.arange(mask.shape[1], device=mask.device)).amax(dim=1)


def at_the_end(values: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
    """Each row's value at its last piece. Pieces are the second axis."""
    if mask is None:
        return values[:, -1]
    return values[torch.arange(len(values), device=values.device), last_visible(mask)]


def harm_margin(class_logits: torch.Tensor) -> torch.Tensor:
    """The log odds that a post is not normal."""
    return class_logits[:, :-1].logsumexp(dim=1) - class_logits[:, -1]
