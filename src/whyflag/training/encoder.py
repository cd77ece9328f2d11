"""Hugging Face encoders, set up to train quickly on a CPU."""

from typing import Any

import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel
from transformers.utils import logging

from whyflag.errors import ModelError

logging.disable_progress_bar()
logging.set_verbosity_error()


class ByteDropout(nn.Dropout):
    """Dropout that draws one random byte a value. torch's own takes a quarter of a CPU step."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not self.training or self.p == 0:
            return input
        words = torch.empty(input.numel() // 8 + 1, dtype=torch.int64, device=input.device)
        noise = words.random_(-(2**63), None).view(torch.uint8)[: input.numel()]
        kept = noise.view(input.shape) >= round(self.p * 256)
        return input * (kept.to(input.dtype) / (1 - self.p))


def load_encoder(name: str) -> tuple[PreTrainedModel, Tokenizer]:
    """A pretrained encoder and its tokenizer, by hub name or from a folder."""
    try:
        encoder = AutoModel.from_pretrained(
            name, attn_implementation="eager", dtype=torch.float32, use_safetensors=True
        )
        tokenizer: Tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        raise ModelError(
            f"cannot load the encoder {name!r}: {str(error).splitlines()[0]} "
            "Give the name or folder of a Hugging Face encoder with safetensors weights."
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return _prepare(encoder), tokenizer


def build_encoder(config: dict[str, Any]) -> PreTrainedModel:
    """An encoder of the shape that `encoder.config.to_dict()` gave, for stored weights to fill."""
    shape = AutoConfig.for_model(**config)
    return _prepare(AutoModel.from_config(shape, attn_implementation="eager"))


def _prepare(encoder: PreTrainedModel) -> PreTrainedModel:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None  # type: ignore[assignment]
    # Frozen word embeddings halve the optimiser's work, and words unseen in training keep
    # their place beside the words that were seen.
    encoder.get_input_embeddings().requires_grad_(False)
    for name, module in list(encoder.named_modules()):
        if isinstance(module, nn.Dropout):
            # Attention weights are dropped by torch's slow function, whatever the module is.
            rate = 0.0 if name.endswith("self.dropout") else module.p
            encoder.set_submodule(name, ByteDropout(rate))
    return encoder
