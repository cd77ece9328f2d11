import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.errors import InputError, ModelError
from whyflag.syntax.conllu import read_paragraphs
from whyflag.syntax.folder import EMBEDDED, LEMMAS, MANIFEST
from whyflag.syntax.lemmas import possible_lemmas
from whyflag.syntax.parser import UDParser
from whyflag.syntax.scoring import score_parses
from whyflag.syntax.tree import ParsedPost, Sentence, Word
from whyflag.syntax.words import split_words
from whyflag.text.post import Post


@pytest.fixture(scope="module")
def parser():
    return UDParser(threads=2)


def parse(parser, text):
    [parsed] = parser.parse([Post(text)])
    return parsed


def arcs(parsed):
    return {
        (words[word.head - 1].lemma.lower(), word.relation, word.lemma.lower())
        for words, _ in parsed.sentences
        for word in words
        if word.head
    }


def check_whole(parsed, is_tree):
    words = [word for sentence in parsed.sentences for word in sentence.words]
    assert [(word.start, word.end) for word in words] == split_words(parsed.text)
    for word in words:
        assert word.form == parsed.text[word.start : word.end]
        assert word.lemma in possible_lemmas(word.form)
        assert (word.relation == "root") == (word.head == 0)
    assert all(is_tree([word.head for word in s.words]) for s in parsed.sentences)


@pytest.mark.parametrize(
    "text",
    [
        "I don't like snorks.",
        "i dont like snorks",
        "i don ' t like snorks",
        "I DONT LIKE SNORKS!!!",
        "@sam I don’t like #snorks 😡 https://example.org",
    ],
)
def test_every_way_of_writing_gives_the_same_arcs(parser, text):
    expected = {("like", "nsubj", "i"), ("like", "advmod", "not"), ("like", "obj", "snork")}
    assert expected <= arcs(parse(parser, text))


@pytest.mark.parametrize(
    "text, lengths",
    [
        ("Dr. Lee left. We stayed home.", [4, 4]),
        ("A heading\n\nand more", [2, 2]),
        ("We all stayed\nat home.", [6]),
        (" \n", []),
    ],
)
def test_sentences(parser, text, lengths):
    assert [len(sentence.words) for sentence in parse(parser, text).sentences] == lengths


@settings(derandomize=True, deadline=None, max_examples=60)
@given(text=st.text(st.characters(exclude_categories=())))
def test_any_text_gives_trees_over_all_its_words(parser, is_tree, text):
    check_whole(parse(parser, text), is_tree)


@pytest.mark.parametrize("unit", ["the cat and ", "a,", "x", "😀", "Go. ", "zqxjkvbwp "])
def test_text_longer_than_a_window(parser, is_tree, unit):
    check_whole(parse(parser, unit * 300), is_tree)


def test_a_parse_is_the_same_alone_and_in_a_batch(parser):
    nouns = ["cats", "dogs", "they", "rain", "zorbs"]
    posts = [Post(f"{a} like {b} " * n, a) for a in nouns for b in nouns for n in (1, 3)]
    posts += [Post(""), Post("on and " * 200)]
    alone = UDParser(threads=1)
    assert list(parser.parse(posts)) == [next(alone.parse([post])) for post in posts]


@pytest.mark.parametrize("length", [3, 700])
def test_reparsing_keeps_the_words_in_one_tree(parser, is_tree, length):
    words = tuple(Word("cats", "_", "_", 0, "_", 5 * n, 5 * n + 4) for n in range(length))
    [parsed] = parser.reparse([ParsedPost("cats " * length, (Sentence(words, "s"),), "p")])
    check_whole(parsed, is_tree)
    assert (parsed.id, [sentence.id for sentence in parsed.sentences]) == ("p", ["s"])


def test_refuses_an_oversized_post(parser):
    with pytest.raises(InputError, match="1 MB"):
        parse(parser, "a" * 1_000_001)


def test_the_version_follows_the_files(parser, tmp_path):
    folder = shutil.copytree(EMBEDDED, tmp_path / "copy")
    assert UDParser(folder).version == parser.version
    (folder / LEMMAS).write_text("{}")
    assert UDParser(folder).version != parser.version


@pytest.mark.parametrize("manifest", [None, "[", '{"kind": "parser", "format": 99}'])
def test_a_folder_that_is_no_parser(tmp_path, manifest):
    if manifest:
        (tmp_path / MANIFEST).write_text(manifest)
    with pytest.raises(ModelError, match=MANIFEST):
        UDParser(tmp_path)


def test_fits_in_the_wheel_and_needs_no_torch():
    assert sum(file.stat().st_size for file in EMBEDDED.iterdir()) <= 22_000_000
    code = "import sys, whyflag.syntax.loading as m; m.load_parser(); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_accuracy_on_the_treebank(parser):
    path = Path(os.environ.get("WHYFLAG_DATA", ""), "ud_english_ewt/en_ewt-ud-dev.conllu")
    if not path.exists():
        pytest.skip("needs UD English EWT under WHYFLAG_DATA")
    gold = list(read_paragraphs(path))
    assert score_parses(gold, parser.reparse(gold))["las"] >= 89
    assert score_parses(gold, parser.parse(Post(post.text) for post in gold))["las"] >= 87
