"""AMR graphs from amrlib, which comes with the `amr` extra."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Protocol

from whyflag.errors import InputError, ModelError
from whyflag.syntax.graph import Graph
from whyflag.syntax.penman_graphs import parse_penman
from whyflag.text.post import Post

_BATCH = 64


class AmrModel(Protocol):
    """amrlib's sentence-to-graph models. They give None for a sentence that they fail on."""

    def parse_sents(self, sents: list[str], add_metadata: bool = True) -> list[str | None]: ...


class AmrParser:
    """A `Parser` that yields graphs, since AMR is no tree over the words."""

    def __init__(self, model: AmrModel, *, version: str) -> None:
        self._model = model
        self.version = version

    @classmethod
    def load(cls, folder: Path | str) -> "AmrParser":
        """Open an amrlib parse model that has been downloaded and unpacked into `folder`."""
        try:
            import amrlib
        except ImportError:
            raise ModelError('AMR needs amrlib; in a clone, run pip install ".[amr]"') from None
        if not Path(folder).is_dir():
            raise ModelError(f"{folder} is no folder; unpack one of amrlib's parse models there")
        version = f"amrlib-{amrlib.__version__}-{Path(folder).resolve().name}"
        return cls(amrlib.load_stog_model(str(folder)), version=version)

    def parse(self, posts: Iterable[Post]) -> Iterator[Graph]:
        remaining = iter(posts)
        while batch := list(islice(remaining, _BATCH)):
            # amrlib would copy the post into a comment, which a line break in it would end.
            parses = self._model.parse_sents([post.text for post in batch], add_metadata=False)
            for post, parse in zip(batch, parses, strict=True):
                if parse is None:
                    raise InputError(f"amrlib gave no graph for post {post.id!r}; leave it out")
                yield parse_penman(parse)._replace(text=post.text, id=post.id)
