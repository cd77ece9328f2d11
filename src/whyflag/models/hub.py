"""Any Hugging Face text classifier. This is the one model that runs on torch."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from whyflag.errors import ModelError
from whyflag.models.classifier import Floats, OwnMethod, WordScores
from whyflag.models.hub_classes import read_classes
from whyflag.models.hub_files import first_line
from whyflag.text.letters import script_of
from whyflag.text.post import Span

# Even where a model takes more: attention costs the square of the length.
LONGEST_WINDOW = 512
TOKENS_PER_BATCH = 2048
MOST_PADDING = 0.15
# An English vocabulary holds some hundred letters of other scripts, and cannot read those.
LEAST_TOKENS_OF_A_SCRIPT = 1000

_SURROGATE = re.compile("[\ud800-\udfff]")


class Window(NamedTuple):
    """A stretch of a post as the network takes it. Special tokens have the offsets (0, 0)."""

    ids: list[int]
    offsets: list[tuple[int, int]]


class HubClassifier:
    """A post is as harmful as its most harmful window.

    A multi-label model keeps its independent scores, and `normal` is 1 less the highest of them.
    """

    threshold = 0.5
    own_methods: tuple[OwnMethod, ...] = ("attention",)

    def __init__(self, folder: Path, name: str, *, threads: int | None = None) -> None:
        self.folder = folder
        self.name = name
        if threads:
            torch.set_num_threads(threads)
        self.network, self.tokenizer = _open(folder, self.name)
        config = self.network.config
        names = [str(config.id2label[at]) for at in range(config.num_labels)]
        self.multi_label = (
            len(names) == 1
            or config.problem_type == "multi_label_classification"
            or getattr(config, "function_to_apply", None) == "sigmoid"
        )
        self._classes = read_classes(self.name, names, independent=self.multi_label)
        self.labels = self._classes.labels
        # Unlike its wrapper, the bare tokenizer may be shared between threads.
        self._pieces: Tokenizer = self.tokenizer.backend_tokenizer
        self._pieces.no_truncation()
        self._pieces.no_padding()
        positions = getattr(config, "max_position_embeddings", -1)
        # RoBERTa and its kin keep their first positions for padding.
        reserved = getattr(getattr(self.network.base_model, "embeddings", None), "padding_idx", -1)
        usable = positions - reserved - 1 if positions > 0 else LONGEST_WINDOW
        self._longest = min(LONGEST_WINDOW, usable, self.tokenizer.model_max_length)

    @cached_property
    def scripts(self) -> frozenset[str]:
        """The scripts that the vocabulary was made for."""
        tokens = self._pieces.decode_batch([[at] for at in range(self._pieces.get_vocab_size())])
        counts = Counter(script_of(token[-1]) for token in tokens if token[-1:].isalpha())
        enough = min([LEAST_TOKENS_OF_A_SCRIPT, max(counts.values(), default=0)])
        return frozenset(script for script, count in counts.items() if count >= enough)

    def probabilities(self, logits: torch.Tensor) -> torch.Tensor:
        """A column for each of `labels`, from a row of the network's outputs for each window."""
        _, harmful, harmless = self._classes
        if self.multi_label:
            scores = logits[:, harmful].sigmoid() if harmful else (-logits).sigmoid()
            return torch.cat([scores, 1 - scores.amax(dim=1, keepdim=True)], dim=1)
        scores = logits.softmax(dim=1)
        return torch.cat([scores[:, harmful], scores[:, harmless].sum(dim=1, keepdim=True)], dim=1)

    def windows(self, text: str) -> list[Window]:
        """Overlapping windows that cover the text; none if it is blank."""
        return self._cut(self._encode(text))

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        owners, windows = [], []
        for at, text in enumerate(texts):
            for window in self.windows(text):
                owners.append(at)
                windows.append(window.ids)
        rows = np.zeros((len(texts), len(self.labels)))
        rows[:, -1] = np.inf
        for batch in self._batches(windows):
            logits = self._run([windows[at] for at in batch]).logits
            for at, row in zip(batch, self.probabilities(logits.double()).numpy(), strict=True):
                if row[-1] < rows[owners[at], -1]:
                    rows[owners[at]] = row
        return rows.clip(max=1)

    def own_scores(
        self, texts: Sequence[str], labels: Sequence[str], method: OwnMethod
    ) -> list[WordScores]:
        """The last layer's attention from the token that is classified, over all heads."""
        return [self._attention(text) for text in texts]

    def _attention(self, text: str) -> WordScores:
        encoding = self._encode(text)
        paid: dict[tuple[int, int], float] = {}
        for ids, offsets in self._cut(encoding):
            layers = getattr(self._run([ids], output_attentions=True), "attentions", None)
            if not layers:
                raise ModelError(f"{self.name} does not show its attention; choose another method")
            # A model without an opening token, such as GPT-2, classifies its last.
            shares = layers[-1][0, :, 0 if offsets[0] == (0, 0) else -1].mean(dim=0).tolist()
            window: Counter[tuple[int, int]] = Counter()
            for place, share in zip(offsets, shares, strict=True):
                window[place] += share
            paid |= {place: max(share, paid.get(place, 0)) for place, share in window.items()}
        words: dict[int, dict[tuple[int, int], float]] = {}
        for word, place in zip(encoding.word_ids, encoding.offsets, strict=True):
            if word is not None and text[slice(*place)].strip():
                words.setdefault(word, {})[place] = paid[place]
        spans = [_trimmed(text, min(places)[0], max(places)[1]) for places in words.values()]
        return WordScores(spans, np.array([sum(places.values()) for places in words.values()]))

    def _encode(self, text: str) -> Encoding:
        return self._pieces.encode(_SURROGATE.sub("\ufffd", text) if text.strip() else "")

    def _cut(self, encoding: Encoding) -> list[Window]:
        inner = [at for at, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        if not inner:
            return []
        first, end, ids, offsets = inner[0], inner[-1] + 1, encoding.ids, encoding.offsets
        size = self._longest - (len(ids) - len(inner))
        overlap = size // 8
        return [
            Window(
                ids[:first] + ids[start : min(start + size, end)] + ids[end:],
                offsets[:first] + offsets[start : min(start + size, end)] + offsets[end:],
            )
            for start in range(first, max(end - overlap, first + 1), size - overlap)
        ]

    def _batches(self, windows: Sequence[list[int]]) -> Iterator[list[int]]:
        """Places in `windows`, longest first, so that a batch holds little padding."""
        pads = self.network.config.pad_token_id is not None
        batch: list[int] = []
        for at in sorted(range(len(windows)), key=lambda at: -len(windows[at])):
            width = len(windows[batch[0]]) if batch else 0
            full = (len(batch) + 1) * width > TOKENS_PER_BATCH
            if batch and (full or not pads or len(windows[at]) < (1 - MOST_PADDING) * width):
                yield batch
                batch = []
            batch.append(at)
        if batch:
            yield batch

    def _run(self, windows: Sequence[list[int]], **options: bool) -> Any:
        # XLNet classifies the last position, so its padding goes first.
        side = "left" if self.network.config.model_type == "xlnet" else "right"

        def padded(rows: list[torch.Tensor], value: int) -> torch.Tensor:
            return torch.nn.utils.rnn.pad_sequence(rows, True, value, side)

        ids = list(map(torch.tensor, windows))
        with torch.inference_mode():
            return self.network(
                input_ids=padded(ids, self.network.config.pad_token_id or 0),
                attention_mask=padded(list(map(torch.ones_like, ids)), 0),
                **options,
            )


def _open(folder: Path, name: str) -> tuple[Any, Any]:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
    try:
        network, report = AutoModelForSequenceClassification.from_pretrained(
            folder,
            use_safetensors=True,
            dtype=torch.float32,
            attn_implementation="eager",  # the only one that shows its attention
            output_loading_info=True,
            **safely,
        )
        tokenizer = AutoTokenizer.from_pretrained(folder, **safely)
    except Exception as error:  # transformers, safetensors and tokenizers share no narrower base
        raise ModelError(
            f"cannot open {name} as a text classifier: {first_line(error)} "
            "(whyflag runs no code that comes with a model)"
        ) from error
    if missing := sorted(report["missing_keys"]):
        raise ModelError(f"{name} has no weights for {missing[0]}, so it is no trained classifier")
    # Without its files a tokenizer still opens, and reads every word as unknown.
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"{name} has no tokenizer.json; save its tokenizer beside the weights")
    return network.eval(), tokenizer


def _trimmed(text: str, start: int, end: int) -> Span:
    return Span(end - len(text[start:end].lstrip()), end)
