"""Trains a sampler on users' files or public corpora."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from whyflag.corpora.examples import harmful_share
from whyflag.corpora.posts import read_posts
from whyflag.corpora.public.catalogue import CORPORA
from whyflag.corpora.rows import BadRow
from whyflag.explain.sampler import Sampler
from whyflag.explain.words import word_spans
from whyflag.models.folder import DEFAULT, LEXICON, find_model
from whyflag.text.lexicon import Lexicon


def train_sampler(
    sources: Iterable[str],
    *,
    text_column: str | None = None,
    least_count: int = 1,
    allow_abuse: bool = False,
) -> Sampler:
    """A file gives all its posts, and a public corpus the harmless ones of its training split.

    Unless abuse is allowed, the slurs and swear words that the embedded model lists are not drawn:
    one of them in a context would settle the verdict, and hide what the phrase adds.
    """
    never = frozenset() if allow_abuse else Lexicon.load(find_model(DEFAULT) / LEXICON).abusive
    texts = (text for source in sources for text in _texts(source, text_column))
    sentences = ([text[start:end] for start, end in word_spans(text)] for text in texts)
    return Sampler.train(sentences, least_count=least_count, never=never)


def _texts(source: str, text_column: str | None) -> Iterator[str]:
    if source in CORPORA and not Path(source).is_file():
        examples = (example for example in CORPORA[source]() if example.split == "train")
        yield from (example.text for example in examples if not harmful_share(example.votes))
        return
    for post in read_posts(source, text_column=text_column):
        if isinstance(post, BadRow):
            logging.getLogger(__name__).warning("Left out %s", post.error)
        else:
            yield post.text
