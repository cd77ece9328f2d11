"""HateXplain's networks on word vectors: CNN-GRU, BiRNN, and BiRNN with attention."""

from typing import Any

import torch
from torch import nn
from torch.nn.functional import max_pool1d, pad

from whyflag.training.networks.base import Logits, Network, at_the_end, last_visible

CNN_WORDS = 128


class VectorNetwork(Network):
    def __init__(self, *, words: int, width: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self._shape = {"words": words, "width": width, "hidden": hidden}
        # The training loop gives everything under `encoder` the run's learning rate.
        self.encoder = nn.ModuleDict(
            {"vectors": nn.Embedding(words, width), **self._layers(width, hidden, outputs)}
        )
        self.vector_dropout = nn.Dropout(0.2)

    def _layers(self, width: int, hidden: int, outputs: int) -> dict[str, nn.Module]:
        raise NotImplementedError

    @property
    def input_embeddings(self) -> nn.Module:
        return self.encoder["vectors"]

    @property
    def shape(self) -> dict[str, Any]:
        return self._shape

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor | None = None
    ) -> Logits:
        # Half precision is slower for recurrent layers, and no use to networks this small.
        with torch.autocast(input_ids.device.type, enabled=False):
            vectors = self.vector_dropout(self.input_embeddings(input_ids))
            if attention_mask is not None:
                vectors = vectors * attention_mask.unsqueeze(-1)
            summary, attention = self._read(vectors, attention_mask)
            unattended = torch.zeros_like(input_ids, dtype=torch.float32)
            return self.encoder["head"](summary), unattended if attention is None else attention

    def _read(
        self, vectors: torch.Tensor, mask: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """A vector for each post, and the log of the attention to each word if there is any."""
        raise NotImplementedError


class CnnGru(VectorNetwork):
    _WIDTHS = (2, 3, 4)

    def _layers(self, width: int, hidden: int, outputs: int) -> dict[str, nn.Module]:
        # Without a bias, padding gives zeros, so it need not be convolved.
        return {f"filters{n}": nn.Conv1d(width, hidden, n, bias=False) for n in self._WIDTHS} | {
            "gru": nn.GRU(hidden, hidden, batch_first=True),
            "head": nn.Sequential(nn.Dropout(0.1), nn.Linear(hidden, outputs)),
        }

    def _read(self, vectors: torch.Tensor, mask: torch.Tensor | None) -> tuple[torch.Tensor, None]:
        channels = vectors.transpose(1, 2)
        filtered = (self.encoder[f"filters{n}"](pad(channels, (0, n - 1))) for n in self._WIDTHS)
        # The filters' outputs are joined along time, so each must have a fixed length.
        pooled = [max_pool1d(pad(each, (0, CNN_WORDS))[..., :CNN_WORDS], 4) for each in filtered]
        states, _ = self.encoder["gru"](max_pool1d(torch.cat(pooled, dim=2), 4).transpose(1, 2))
        return states.amax(dim=1), None


class BiRnn(VectorNetwork):
    def _layers(self, width: int, hidden: int, outputs: int) -> dict[str, nn.Module]:
        return {
            "onwards": nn.LSTM(width, hidden, batch_first=True),
            "backwards": nn.LSTM(width, hidden, batch_first=True),
            "head": _dense_head(2 * hidden, hidden, outputs),
        }

    def _states(
        self, vectors: torch.Tensor, mask: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each direction's state at each word. Neither reads padding before a word."""
        backwards, _ = self.encoder["backwards"](_reversed(vectors, mask))
        return self.encoder["onwards"](vectors)[0], _reversed(backwards, mask)

    def _read(
        self, vectors: torch.Tensor, mask: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        onwards, backwards = self._states(vectors, mask)
        return torch.cat([at_the_end(onwards, mask), backwards[:, 0]], dim=1), None


class AttentiveBiRnn(BiRnn):
    def _layers(self, width: int, hidden: int, outputs: int) -> dict[str, nn.Module]:
        return super()._layers(width, hidden, outputs) | {
            "attention": nn.Sequential(
                nn.Linear(2 * hidden, 2 * hidden), nn.Tanh(), nn.Linear(2 * hidden, 1, bias=False)
            ),
            "head": _dense_head(2 * hidden, 32, outputs),
        }

    def _read(self, vectors: torch.Tensor, mask: torch.Tensor | None) -> Logits:
        states = torch.cat(self._states(vectors, mask), dim=2)
        scores = self.encoder["attention"](states).squeeze(-1)
        if mask is not None:
            scores = scores.masked_fill(mask == 0, -1e4)
        attention = scores.log_softmax(dim=1)
        return (attention.exp().unsqueeze(1) @ states).squeeze(1), attention


def _dense_head(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(0.2), nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs)
    )


def _reversed(values: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
    """Each row's words in reverse order, with its padding still at the end."""
    if mask is None:
        return values.flip(1)
    places = torch.arange(values.shape[1], device=values.device)
    mirrored = last_visible(mask)[:, None] - places
    order = torch.where(mirrored >= 0, mirrored, places)
    return values.gather(1, order.unsqueeze(-1).expand_as(values))
