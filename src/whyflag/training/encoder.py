"""Hugging Face encoders, set up to train quickly on a CPU."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer, processors
from torch import nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel
from transformers.pytorch_utils import Conv1D
from transformers.utils import logging

from whyflag.errors import ModelError

logging.disable_progress_bar()
logging.set_verbosity_error()

_ATTENTION_DROPOUT = ("self.dropout", "attention.dropout", "attn_dropout")


class ByteDropout(nn.Dropout):
    """Dropout that draws one random byte a value. torch's own takes a quarter of a CPU step."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not self.training or self.p == 0:
            return input
        if input.device.type != "cpu":
            return super().forward(input)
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
        wrapped = AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"cannot load the encoder {name!r}: {str(error).splitlines()[0]} "
            "Give the name or folder of a Hugging Face encoder with safetensors weights."
        ) from error
    tokenizer: Tokenizer = wrapped.backend_tokenizer
    if reads_one_way(encoder):
        # Only a token after the post has seen all of it.
        end = wrapped.eos_token
        tokenizer.post_processor = processors.TemplateProcessing(
            single=["$A", end], special_tokens=[(end, wrapped.eos_token_id)]
        )
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return _prepare(encoder), tokenizer


def build_encoder(config: dict[str, Any]) -> PreTrainedModel:
    """An encoder of the shape that `encoder.config.to_dict()` gave, for stored weights to fill."""
    shape = AutoConfig.for_model(**config)
    return _prepare(AutoModel.from_config(shape, attn_implementation="eager"))


def reads_one_way(encoder: PreTrainedModel) -> bool:
    """Whether it is a language model such as GPT-2, whose tokens see only those before them."""
    return any(getattr(module, "is_causal", False) for module in encoder.modules())


def keep_layers(encoder: PreTrainedModel, kept: Sequence[int]) -> None:
    """Drop the other layers, which makes the encoder faster by as much."""
    count = encoder.config.num_hidden_layers
    if not set(kept) <= set(range(count)):
        raise ModelError(f"the encoder has the layers 0 to {count - 1}; keep some of those")
    lists = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    layers = next(each for each in lists if len(each) == count)
    for at in sorted(set(range(count)) - set(kept), reverse=True):
        del layers[at]
    encoder.config.num_hidden_layers = len(layers)


def _prepare(encoder: PreTrainedModel) -> PreTrainedModel:
    encoder.config.use_cache = False
    if hasattr(encoder, "pooler"):
        encoder.pooler = None  # type: ignore[assignment]
    # Frozen word embeddings halve the optimiser's work, and words unseen in training keep
    # their place beside the words that were seen.
    encoder.get_input_embeddings().requires_grad_(False)
    for name, module in list(encoder.named_modules()):
        if isinstance(module, nn.Dropout):
            # Attention weights are dropped by torch's slow function, whatever the module is.
            rate = 0.0 if name.endswith(_ATTENTION_DROPOUT) else module.p
            encoder.set_submodule(name, ByteDropout(rate))
        elif isinstance(module, Conv1D):
            # GPT-2's transposed linear layer, which the exporter would not quantise.
            linear = nn.Linear(*module.weight.shape)
            linear.weight, linear.bias = nn.Parameter(module.weight.T.contiguous()), module.bias
            encoder.set_submodule(name, linear)
    return encoder
