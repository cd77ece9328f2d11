"""whyflag's own network: an encoder whose word scores also weigh the words' votes for a class."""

from collections.abc import Sequence

import torch
from torch import nn
from transformers import PreTrainedModel

from whyflag.training.networks.base import Logits, TransformerNetwork


class MultitaskNetwork(TransformerNetwork):
    def __init__(self, encoder: PreTrainedModel, *, outputs: int) -> None:
        """`outputs` counts the classes and the groups."""
        super().__init__(encoder)
        self.word_head = nn.Linear(encoder.config.hidden_size, 1)
        # Few words are evidence, so start from long odds.
        nn.init.constant_(self.word_head.bias, -2.0)
        self.post_head = nn.Linear(encoder.config.hidden_size, outputs)

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor | None = None
    ) -> Logits:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        with torch.autocast(states.device.type, enabled=False):
            states = states.to(self.word_head.weight.dtype)
            piece_logits = self.word_head(states).squeeze(-1)
            visible = piece_logits
            if attention_mask is not None:
                visible = piece_logits.masked_fill(attention_mask == 0, -torch.inf)
            weights = visible.softmax(dim=-1).unsqueeze(1)
            return (weights @ self.post_head(states)).squeeze(1), piece_logits

    def take_over(self, old_names: Sequence[str], new_names: Sequence[str]) -> None:
        """Give the post head new outputs, starting each from its namesake among the old ones.

        A class with no namesake starts as the mean of the old harmful classes.
        """
        old = self.post_head
        harmful = list(range(old_names.index("normal")))
        self.post_head = nn.Linear(old.in_features, len(new_names))
        with torch.no_grad():
            for row, name in enumerate(new_names):
                if name in old_names or row < new_names.index("normal"):
                    rows = [old_names.index(name)] if name in old_names else harmful
                    self.post_head.weight[row] = old.weight[rows].mean(dim=0)
                    self.post_head.bias[row] = old.bias[rows].mean()
