"""The parser's network: an encoder with biaffine heads (Dozat and Manning, 2017).

One pass scores word classes, sentence starts, heads and relations for a window of text.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from transformers import PreTrainedModel

from whyflag.syntax.pieces import SHAPE_COUNT, SHAPE_STRIDE
from whyflag.training.encoder import ByteDropout
from whyflag.training.parser.passages import IGNORED, Passage, padded_length

OUTPUTS = ("tags", "starts", "arcs", "relations")
_ARC_WIDTH = 256
_DEPENDENT_WIDTH = 128
_HEAD_WIDTH = 64
_FARTHEST = 32


class ParserNetwork(nn.Module):
    def __init__(self, encoder: PreTrainedModel, *, tags: int, relations: int, dropout: float):
        super().__init__()
        width = encoder.config.hidden_size

        def hidden(inputs: int, outputs: int) -> nn.Module:
            return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(), ByteDropout(dropout))

        self.encoder = encoder
        self.shapes = nn.Embedding(SHAPE_COUNT, width)
        self.dropout = ByteDropout(dropout)
        self.tagger = nn.Linear(width, tags)
        self.splitter = nn.Sequential(hidden(2 * width, _HEAD_WIDTH), nn.Linear(_HEAD_WIDTH, 1))
        self.arc_dependent = hidden(width, _ARC_WIDTH)
        self.arc_head = hidden(width, _ARC_WIDTH)
        self.arc_product = nn.Linear(_ARC_WIDTH, _ARC_WIDTH)
        self.arc_distance = nn.Embedding(2 * _FARTHEST + 1, 1)
        self.relation_dependent = hidden(width, _DEPENDENT_WIDTH)
        self.relation_head = hidden(width, _HEAD_WIDTH - 1)
        self.relation_product = nn.Linear(_DEPENDENT_WIDTH, relations * _HEAD_WIDTH)
        for layer in (self.shapes, self.arc_product, self.arc_distance, self.relation_product):
            nn.init.zeros_(layer.weight)

    def forward(self, input_ids: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """By piece: the best tag and the log-odds of a sentence start. By dependent and head:
        the arc's score and its best relation."""
        states = self._encode(input_ids, None)
        dependents, heads = self._relation_sides(states)
        scores = dependents.flatten(1, 2) @ heads.transpose(1, 2)
        relations = scores.unflatten(1, dependents.shape[1:3]).transpose(2, 3).argmax(-1)
        return self.tagger(states).argmax(-1), self._starts(states), self._arcs(states), relations

    def loss(self, batch: Sequence[Passage], device: torch.device) -> Tensor:
        length = max(map(padded_length, batch))
        rows = [[row + [IGNORED] * (length - len(row)) for row in passage] for passage in batch]
        ids, tags, starts, heads, relations = torch.tensor(rows, device=device).unbind(1)
        states = self._encode(ids.clamp(min=0), ids != IGNORED)
        words = tags != IGNORED

        arcs = self._arcs(states).float().masked_fill(~words[:, None, :], -1e4)
        dependents, candidates = self._relation_sides(states)
        true_heads = candidates.take_along_dim(heads.clamp(min=0)[..., None], dim=1)
        relation_scores = (dependents @ true_heads[..., None]).squeeze(-1)
        total = (
            cross_entropy(arcs.flatten(0, 1), heads.flatten(), reduction="sum")
            + cross_entropy(relation_scores[words], relations[words], reduction="sum")
            + cross_entropy(self.tagger(states)[words], tags[words], reduction="sum")
            + binary_cross_entropy_with_logits(
                self._starts(states)[words], starts[words].float(), reduction="sum"
            )
        )
        return total / words.sum()

    def _encode(self, input_ids: Tensor, mask: Tensor | None) -> Tensor:
        pieces = self.encoder.get_input_embeddings()(input_ids % SHAPE_STRIDE)
        inputs = pieces + self.shapes(input_ids // SHAPE_STRIDE)
        states = self.encoder(inputs_embeds=inputs, attention_mask=mask).last_hidden_state
        return self.dropout.forward(states)

    def _starts(self, states: Tensor) -> Tensor:
        previous = torch.cat([states[:, :1], states[:, :-1]], dim=1)
        scores: Tensor = self.splitter(torch.cat([previous, states], dim=-1))
        return scores.squeeze(-1)

    def _arcs(self, states: Tensor) -> Tensor:
        dependents = self.arc_product(self.arc_dependent(states))
        places = torch.arange(states.shape[1], device=states.device)
        distances = (places[None, :] - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        scores: Tensor = dependents @ self.arc_head(states).transpose(1, 2)
        nearness: Tensor = self.arc_distance(distances).squeeze(-1)
        return scores + nearness

    def _relation_sides(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """A relation's score is the product of its row for the dependent with the head's vector."""
        dependents = self.relation_product(self.relation_dependent(states))
        heads = nn.functional.pad(self.relation_head(states), (0, 1), value=1.0)
        return dependents.unflatten(-1, (-1, _HEAD_WIDTH)), heads
