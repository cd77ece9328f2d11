"""The papers' BERT: one token of an encoder speaks for the post, and its attention explains it."""

import torch
from torch import nn
from transformers import PreTrainedModel

from whyflag.training.encoder import reads_one_way
from whyflag.training.networks.base import Logits, TransformerNetwork, at_the_end


class PooledNetwork(TransformerNetwork):
    def __init__(self, encoder: PreTrainedModel, *, outputs: int) -> None:
        super().__init__(encoder)
        self.post_head = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(encoder.config.hidden_size, outputs)
        )
        self._speaks_last = reads_one_way(encoder)

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor | None = None
    ) -> Logits:
        """A piece's logit is the log of the attention that the last layer pays it."""
        found = self.encoder(
            input_ids=input_ids, attention_mask=attention_mask, output_attentions=True
        )
        state, heads = (
            at_the_end(by_piece, attention_mask) if self._speaks_last else by_piece[:, 0]
            for by_piece in (found.last_hidden_state, found.attentions[-1].transpose(1, 2))
        )
        heads = heads.float().clamp(min=1e-9)
        if self.training:
            # HateXplain supervises the first half of the heads, and explains with them all.
            attention = heads[:, : max(1, heads.shape[1] // 2)].log().mean(dim=1)
        else:
            attention = heads.mean(dim=1).log()
        return self.post_head(state).to(self.post_head[1].weight.dtype), attention
