"""Measures every figure in docs/parser.md: python benchmarks/parser.py accuracy|speed|cache|size

The treebanks are read from the folder that WHYFLAG_DATA names.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

from whyflag.syntax import words
from whyflag.syntax.cache import CachedParser
from whyflag.syntax.conllu import read_conllu, read_paragraphs
from whyflag.syntax.folder import EMBEDDED
from whyflag.syntax.parser import UDParser
from whyflag.syntax.scoring import MEASURES, score_parses
from whyflag.syntax.tree import ParsedPost, Sentence, Word
from whyflag.text.post import MAX_POST_BYTES, Post
from whyflag.training.parser import restyle

REPEATS = 5
CACHED_POSTS = 20_000


def accuracy(options: argparse.Namespace) -> None:
    parser = UDParser(options.parser)
    ewt = read_ewt(options)
    treebanks = {
        "EWT": ewt,
        "EWT, lower case, no punctuation": [bare(post) for post in ewt],
        "Tweebank": list(read_conllu(options.data / f"tweebank/tweebank-{options.split}.conllu")),
    }
    print(f"| {options.split} | input | {' | '.join(MEASURES)} |")
    for name, gold in treebanks.items():
        inputs = {"given words": parser.reparse(gold), "raw text": parser.parse(as_posts(gold))}
        for given, parsed in inputs.items():
            scores = score_parses(gold, parsed)
            print(f"| {name} | {given} | {' | '.join(f'{scores[m]:.1f}' for m in MEASURES)} |")


def speed(options: argparse.Namespace) -> None:
    posts = as_posts(read_ewt(options))
    for name, threads, clock in [
        ("one thread, by CPU time", 1, time.process_time),
        ("two threads, by the clock", 2, time.perf_counter),
    ]:
        rates = [words_a_second(options.parser, posts, threads, clock) for _ in range(REPEATS)]
        print(f"{name}: {statistics.median(rates):,.0f} words a second")
    running_on = " ".join(bare(post).text for post in read_ewt(options)).encode() * 10
    for size in (MAX_POST_BYTES // 10, MAX_POST_BYTES):
        post = Post(running_on[:size].decode(errors="ignore"))
        rate = words_a_second(options.parser, [post], 1, time.process_time)
        print(f"one unpunctuated post of {size:,} bytes, by CPU time: {rate:,.0f} words a second")


def cache(options: argparse.Namespace) -> None:
    paragraphs = read_ewt(options)
    posts = [Post(f"{n} {p.text}") for n, p in enumerate(islice(cycle(paragraphs), CACHED_POSTS))]
    with tempfile.TemporaryDirectory() as folder:
        for name in ("parsing and storing", "loading"):
            parser = CachedParser(UDParser(options.parser), Path(folder))
            began = time.process_time()
            parsed = list(parser.parse(posts))
            seconds = time.process_time() - began
            print(
                f"{name} {len(posts):,} posts, {count_words(parsed):,} words: {seconds:.2f} CPU s"
            )
            del parsed
        print(f"on disk: {parser.path.stat().st_size:,} bytes")


def size(options: argparse.Namespace) -> None:
    print(f"{sum(file.stat().st_size for file in options.parser.iterdir()):,} bytes")


def words_a_second(
    folder: Path, posts: Sequence[Post], threads: int | None, clock: Callable[[], float]
) -> float:
    """From text to trees, with no word remembered from an earlier run."""
    parser = UDParser(folder, threads=threads)
    words._remembered_ends.cache_clear()
    began = clock()
    return count_words(list(parser.parse(posts))) / (clock() - began)


def count_words(posts: Sequence[ParsedPost]) -> int:
    return sum(len(sentence.words) for post in posts for sentence in post.sentences)


def read_ewt(options: argparse.Namespace) -> list[ParsedPost]:
    return list(read_paragraphs(options.data / f"ud_english_ewt/en_ewt-ud-{options.split}.conllu"))


def as_posts(treebank: Sequence[ParsedPost]) -> list[Post]:
    return [Post(post.text) for post in treebank]


def bare(post: ParsedPost) -> ParsedPost:
    """The post in lower case and without punctuation."""
    text, sentences = "", []
    for sentence in post.sentences:
        lemmas = {word.form.lower(): word.lemma for word in sentence.words}
        kept = []
        for word in restyle.lower_cased(restyle.unpunctuated(restyle.to_tree(sentence))):
            text += word.form if word.joined or not text else f" {word.form}"
            place = len(text) - len(word.form), len(text)
            kept.append(
                Word(word.form, lemmas[word.form], word.upos, word.head, word.relation, *place)
            )
        if kept:
            sentences.append(Sentence(tuple(kept)))
    return ParsedPost(text, tuple(sentences))


def main() -> None:
    measures = {measure.__name__: measure for measure in (accuracy, speed, cache, size)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("measure", choices=measures)
    arguments.add_argument("--split", choices=("dev", "test"), default="test")
    arguments.add_argument("--parser", type=Path, default=EMBEDDED)
    arguments.add_argument("--data", type=Path, default=os.environ.get("WHYFLAG_DATA", "."))
    options = arguments.parse_args()
    measures[options.measure](options)


if __name__ == "__main__":
    main()
