"""The network that a run starts from, with the tokenizer and lexicon that go with it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer
from transformers import PreTrainedModel

from whyflag.errors import ModelError
from whyflag.models import folder
from whyflag.models.folder import MULTITASK, Manifest
from whyflag.text.lexicon import Lexicon
from whyflag.training import word_vectors
from whyflag.training.detector.data import build_lexicon
from whyflag.training.detector.wordlists import WordLists
from whyflag.training.encoder import keep_layers, load_encoder
from whyflag.training.networks import ENCODER_NETWORKS, VECTOR_NETWORKS, restore_network
from whyflag.training.networks.base import Network, TransformerNetwork
from whyflag.training.networks.multitask import MultitaskNetwork
from whyflag.training.recipe import Recipe


class Base(NamedTuple):
    """A Hugging Face encoder, or a model folder's network with its manifest."""

    network: Network | PreTrainedModel
    tokenizer: Tokenizer
    lexicon: Lexicon
    manifest: Manifest | None = None


def load_base(name: str, texts: Sequence[str], lists: WordLists) -> Base:
    """Its lexicon takes in the words of `texts`."""
    if not folder.is_model(name):
        encoder, tokenizer = load_encoder(name)
        ids = tokenizer.get_vocab()
        whole_words = filter(str.isascii, sorted(ids, key=ids.__getitem__))
        return Base(encoder, tokenizer, build_lexicon(texts, whole_words, lists))
    path = folder.find_model(name)
    network = restore_network(path)
    lexicon = Lexicon.load(path / folder.LEXICON).extended(build_lexicon(texts, (), lists))
    return Base(network, _tokenizer(path), lexicon, Manifest.load(path))


def first_network(
    base: Base, recipe: Recipe, outputs: Sequence[str], words: set[str]
) -> tuple[Network, Tokenizer]:
    """`outputs` names the classes and groups; `words` are those of the training posts."""
    if recipe.model in VECTOR_NETWORKS:
        return _on_word_vectors(base, recipe, len(outputs), words)
    old = base.network
    if isinstance(old, Network) and not isinstance(old, TransformerNetwork):
        raise ModelError(f"{recipe.base} holds no encoder to start from; give another --base")
    encoder = old.encoder if isinstance(old, TransformerNetwork) else old
    if recipe.layers:
        keep_layers(encoder, recipe.layers)
    if recipe.model == MULTITASK and isinstance(old, MultitaskNetwork) and base.manifest:
        old.take_over([*base.manifest.labels, *base.manifest.groups], outputs)
        return old, base.tokenizer
    return ENCODER_NETWORKS[recipe.model](encoder, outputs=len(outputs)), base.tokenizer


def load_teacher(name: str, outputs: Sequence[str], tokenizer: Tokenizer) -> Network:
    path = folder.find_model(name)
    manifest = Manifest.load(path)
    alike = manifest.network == MULTITASK and [*manifest.labels, *manifest.groups] == list(outputs)
    if not alike or _tokenizer(path).get_vocab() != tokenizer.get_vocab():
        raise ModelError(
            f"{name} cannot teach this model; give a multitask model with the same classes, "
            "groups and word pieces"
        )
    return restore_network(path)


def _on_word_vectors(
    base: Base, recipe: Recipe, outputs: int, words: set[str]
) -> tuple[Network, Tokenizer]:
    if recipe.vectors:
        vectors = word_vectors.read_glove(recipe.vectors, words)
    else:
        old = base.network
        embeddings = (
            old.input_embeddings if isinstance(old, Network) else old.get_input_embeddings()
        )
        vectors = word_vectors.from_embeddings(next(embeddings.parameters()), base.tokenizer, words)
    tokenizer, table = word_vectors.vocabulary(vectors, words)
    # HateXplain's sizes. Only its supervised network tunes the vectors.
    supervised = recipe.attention_weight > 0
    hidden = 100 if recipe.model == "cnn-gru" else 64 if supervised else 128
    network = VECTOR_NETWORKS[recipe.model](
        words=table.shape[0], width=table.shape[1], hidden=hidden, outputs=outputs
    )
    network.input_embeddings.load_state_dict({"weight": table})
    network.input_embeddings.requires_grad_(supervised)
    return network, tokenizer


def _tokenizer(path: Path) -> Tokenizer:
    return Tokenizer.from_file(str(path / folder.TOKENIZER))
