import pytest

from whyflag.syntax.scoring import score_parses
from whyflag.syntax.tree import ParsedPost, Sentence, Word


def post(*words):
    text = "my catsat"
    built = (Word(text[a:b], text[a:b], "X", head, rel, a, b) for a, b, head, rel in words)
    return [ParsedPost(text, (Sentence(tuple(built)),))]


GOLD = post((0, 2, 2, "nmod:poss"), (3, 6, 3, "nsubj"), (6, 9, 0, "root"))


def test_las_ignores_subtypes():
    scores = score_parses(GOLD, post((0, 2, 2, "nmod"), (3, 6, 3, "obj"), (6, 9, 0, "root")))
    found = scores["uas"], scores["las"], scores["las_subtypes"]
    assert found == pytest.approx((100, 200 / 3, 100 / 3))


def test_a_wrongly_split_word_costs_its_dependents_too():
    scores = score_parses(GOLD, post((0, 2, 2, "nmod:poss"), (3, 9, 0, "root")))
    assert (scores["sentences"], scores["words"], scores["uas"]) == (100, 40, 0)
