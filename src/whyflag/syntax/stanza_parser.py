"""Stanza as a `Parser`, for other languages or a second opinion. Needs the `stanza` extra."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from whyflag.errors import ModelError
from whyflag.syntax.conllu import NO_VALUE
from whyflag.syntax.tree import ParsedPost, Sentence, Word
from whyflag.text.post import Post, refuse_oversized

_POSTS_AT_ONCE = 64


class StanzaParser:
    """Stanza downloads a language's models on first use. `options` go to `stanza.Pipeline`."""

    def __init__(self, language: str = "en", **options: Any) -> None:
        try:
            import stanza
        except ImportError:
            raise ModelError(
                'Stanza is not installed; in a clone, run pip install ".[stanza]"'
            ) from None
        self._stanza = stanza
        self._options = {"lang": language, "processors": "tokenize,pos,lemma,depparse", **options}
        self._pipelines: dict[bool, Any] = {}

    @property
    def version(self) -> str:
        return f"stanza {self._stanza.__version__} {sorted(self._options.items())}"

    def parse(self, posts: Iterable[Post]) -> Iterator[ParsedPost]:
        remaining = iter(posts)
        while group := list(islice(remaining, _POSTS_AT_ONCE)):
            for post in group:
                refuse_oversized(post.text)
            documents = self._pipeline(given_words=False).bulk_process([p.text for p in group])
            for post, document in zip(group, documents, strict=True):
                yield from_stanza(document, post)

    def reparse(self, posts: Iterable[ParsedPost]) -> Iterator[ParsedPost]:
        """Keep the posts' words and sentences, and work out everything else afresh."""
        for post in posts:
            forms = [[word.form for word in words] for words, _ in post.sentences]
            fresh = self._pipeline(given_words=True)(forms).sentences if forms else []
            sentences = []
            for old, new in zip(post.sentences, fresh, strict=True):
                pairs = zip(old.words, new.words, strict=True)
                words = tuple(_convert(word, given.start, given.end) for given, word in pairs)
                sentences.append(Sentence(words, old.id))
            yield post._replace(sentences=tuple(sentences))

    def _pipeline(self, *, given_words: bool) -> Any:
        if given_words not in self._pipelines:
            try:
                self._pipelines[given_words] = self._stanza.Pipeline(
                    **{"verbose": False, **self._options}, tokenize_pretokenized=given_words
                )
            except Exception as error:  # a failed download or a missing model, of many types
                language = self._options["lang"]
                raise ModelError(
                    f"cannot load Stanza's models for {language!r}: {error}. Check the language, "
                    f"or fetch them with stanza.download({language!r})"
                ) from error
        return self._pipelines[given_words]


def from_stanza(document: Any, post: Post) -> ParsedPost:
    """The parse in a `stanza.Document` that was made from `post.text`."""
    sentences = [
        Sentence(tuple(word for token in sentence.tokens for word in _token_words(token)))
        for sentence in document.sentences
    ]
    return ParsedPost(post.text, tuple(sentences), post.id)


def _token_words(token: Any) -> Iterator[Word]:
    """The words of "don't" each get their own letters; those of French "du" share the token's."""
    divisible = "".join(word.text for word in token.words) == token.text
    start = token.start_char
    for word in token.words:
        if divisible:
            yield _convert(word, start, start + len(word.text))
            start += len(word.text)
        else:
            yield _convert(word, token.start_char, token.end_char)


def _convert(word: Any, start: int, end: int) -> Word:
    lemma, upos, relation = word.lemma or word.text, word.upos or NO_VALUE, word.deprel or NO_VALUE
    return Word(word.text, lemma, upos, word.head or 0, relation, start, end)
