"""Trains a parser from a recipe."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import PreTrainedModel

from whyflag.corpora.posts import read_posts
from whyflag.errors import InputError
from whyflag.syntax.conllu import read_paragraphs
from whyflag.syntax.lemmas import plain_word
from whyflag.syntax.pieces import SHAPE_STRIDE, PieceEncoder
from whyflag.syntax.tree import ParsedPost
from whyflag.syntax.words import split_words
from whyflag.text.post import Post
from whyflag.training.encoder import load_encoder
from whyflag.training.loop import fit
from whyflag.training.parser.lemma_table import build_lemma_table
from whyflag.training.parser.network import ParserNetwork
from whyflag.training.parser.passages import Passages
from whyflag.training.parser.recipe import Recipe
from whyflag.training.parser.saving import refuse_foreign_folder, save_parser
from whyflag.training.parser.vocabulary import build_tokenizer, choose_pieces

logger = logging.getLogger(__name__)

# What a place in the encoder's vocabulary counts for, as evidence that a word exists.
_VOCABULARY_COUNT = 8


def train_parser(recipe: Recipe, *, data: Path, output: Path) -> dict[str, dict[str, float]]:
    """Write a parser's folder and give its scores on the recipe's `dev` treebank.

    The recipe's files are under `data`. Run again after an interruption, it resumes.
    """
    output = output.resolve()
    refuse_foreign_folder(output)
    treebank, dev = _read_treebank(data / recipe.train), _read_treebank(data / recipe.dev)
    forms = [word.form for post in treebank for words, _ in post.sentences for word in words]
    counts = _count_words(forms, [data / name for name in recipe.slang])

    torch.manual_seed(recipe.schedule.seed)
    encoder, full_tokenizer = load_encoder(recipe.encoder)
    vocabulary = full_tokenizer.get_vocab()
    counts.update({word: _VOCABULARY_COUNT for word in vocabulary if _is_english(word)})
    tokenizer = _shrink_vocabulary(encoder, vocabulary, forms, recipe)
    passages = Passages(treebank, PieceEncoder(tokenizer), recipe)
    network = ParserNetwork(
        encoder, tags=len(passages.tags), relations=len(passages.relations), dropout=recipe.dropout
    )
    checkpoint = output.with_name(f"{output.name}.checkpoint.safetensors")
    digest = hashlib.sha256(repr(recipe).encode() + (data / recipe.train).read_bytes())
    fit(
        network,
        passages.batches,
        network.loss,
        schedule=recipe.schedule,
        checkpoint=checkpoint,
        fingerprint=digest.hexdigest(),
    )
    logger.info(f"writing {output}")
    lemmas = build_lemma_table(treebank, counts)
    scores = save_parser(output, network, tokenizer, passages, lemmas, recipe=recipe, dev=dev)
    checkpoint.unlink(missing_ok=True)
    return scores


def _read_treebank(path: Path) -> list[ParsedPost]:
    treebank = list(read_paragraphs(path))
    if not treebank:
        raise InputError(f"{path} has no sentences; give a treebank in CoNLL-U")
    return treebank


def _count_words(forms: Sequence[str], files: Sequence[Path]) -> Counter[str]:
    written = Counter(forms)
    for file in files:
        for post in read_posts(file):
            if isinstance(post, Post):
                written.update(post.text[start:end] for start, end in split_words(post.text))
    counts: Counter[str] = Counter()
    for form, count in written.items():
        if _is_english(word := plain_word(form).lower()):
            counts[word] += count
    return counts


def _is_english(word: str) -> bool:
    return word.isascii() and word.isalpha()


def _shrink_vocabulary(
    encoder: PreTrainedModel, vocabulary: dict[str, int], forms: Sequence[str], recipe: Recipe
) -> Tokenizer:
    """Drop the embeddings of all but the chosen pieces, and give the tokenizer for those."""
    if "[CLS]" not in vocabulary:
        raise InputError(f"{recipe.encoder} has no BERT word pieces; choose an uncased BERT")
    pieces = choose_pieces(vocabulary, forms, min(recipe.vocabulary_size, SHAPE_STRIDE))
    rows = encoder.get_input_embeddings()(torch.tensor([vocabulary[piece] for piece in pieces]))
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(rows, freeze=True))
    return build_tokenizer(pieces)
