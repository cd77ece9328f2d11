import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.syntax.conllu import (
    ConlluError,
    format_conllu,
    parse_conllu,
    read_conllu,
    read_paragraphs,
    reannotate,
)
from whyflag.syntax.tree import ParsedPost, Sentence, Word
from whyflag.syntax.words import split_words


def row(number, form, head="_", misc="_"):
    return f"{number}\t{form}\t{form.lower()}\tX\t_\t_\t{head}\tdep\t_\t{misc}\n"


def spans(post):
    return [post.text[w.start : w.end] for sentence in post.sentences for w in sentence.words]


@st.composite
def posts(draw):
    text = draw(st.text(min_size=1).filter(str.strip))
    places = split_words(text)
    sentences = []
    while places:
        size = draw(st.integers(1, len(places)))
        words = [
            Word(text[a:b], text[a:b], "X", draw(st.integers(0, size)), "nmod:poss", a, b)
            for a, b in places[:size]
        ]
        sentences.append(Sentence(tuple(words), f"007-{len(sentences) + 1}"))
        places = places[size:]
    return ParsedPost(text, tuple(sentences), "007")


@settings(derandomize=True, deadline=None)
@given(st.lists(posts(), max_size=3))
def test_posts_survive_writing_and_reading(written):
    assert list(parse_conllu("".join(map(format_conllu, written)))) == written


def test_each_sentence_of_a_treebank_is_a_post():
    text = f"# sent_id = a\n{row(1, 'Hi', 0)}\n# sent_id = b\n{row(1, 'Bye', 0)}"
    assert [(post.id, post.text) for post in parse_conllu(text)] == [("a", "Hi"), ("b", "Bye")]


def test_several_roots_ranges_and_empty_nodes():
    lines = [row("1-2", "don't"), row(1, "do", 0), row(2, "n't", 1), row("2.1", "go")]
    [post] = parse_conllu([*lines, row("3-4", "du"), row(3, "de", 0), row(4, "le", 3)])
    assert post.text == "don't du"
    assert spans(post) == ["do", "n't", "du", "du"]
    assert [word.head for word in post.sentences[0].words] == [0, 1, 0, 3]
    assert list(parse_conllu(format_conllu(post))) == [post]


def test_a_text_comment_that_disagrees_gives_way_to_the_words():
    [post] = parse_conllu(["# text = Other", row(1, "Hi", 0, "SpaceAfter=No"), row(2, "!", 1)])
    assert (post.text, spans(post)) == ("Hi!", ["Hi", "!"])


def test_paragraphs_start_at_newpar(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(f"{row(1, 'A', 0)}\n{row(1, 'B', 0)}\n# newpar\n{row(1, 'C', 0)}")
    assert [len(post.sentences) for post in read_paragraphs(path)] == [2, 1]


def test_reannotating_keeps_comments_and_ranges():
    lines = ["# note = 1.5\n", row("1-2", "im"), row(1, "i"), row(2, "m"), row("2.1", "x"), "\n"]
    fresh = parse_conllu([row(1, "i", 2), row(2, "m", 0)])
    assert list(reannotate(lines, fresh)) == [*lines[:2], row(1, "i", 2), row(2, "m", 0), "\n"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("1 Hi hi\n", "line 1: expected 10 columns, found 1"),
        (row(1, "A", 0) + row(1, "B", 0), "line 2: expected word 2"),
        (row(1, "A", "x"), "line 1: the head is 'x'"),
        (row(1, "A", 5), "line 1: this sentence refers to word 5"),
        (row("1-3", "AB") + row(1, "A", 0), "refers to word 3"),
        ("# post_text = [\n" + row(1, "A", 0), "post_text is not a JSON string"),
    ],
)
def test_errors_name_the_file_and_line(tmp_path, text, message):
    path = tmp_path / "bad.conllu"
    path.write_text(text)
    with pytest.raises(ConlluError, match=f"bad.conllu.*{message}"):
        list(read_conllu(path))
