import pytest

from whyflag.errors import InputError
from whyflag.explain import Sampler, explainer, hierarchies, soc_scores
from whyflag.explain.comparison import Comparison
from whyflag.explain.hierarchy import Phrase
from whyflag.explain.page import to_html
from whyflag.text.post import Post

# Whatever the context, this draws "x", so expected scores can be worked out on paper.
ONLY_X = Sampler.train([["x"]])


@pytest.mark.parametrize("batch_size", [1, 7, 512])
def test_an_additive_margin_is_the_same_in_every_context(toy, batch_size):
    model = toy.of_margin(lambda w: 2 * w.count("zbad") - w.count("zkind") + 0.1 * w.count("the"))
    (found,) = explainer("soc", model, batch_size=batch_size).explain(["zbad cats zkind zbad"])
    assert found.scores == pytest.approx([2, 0, -1, 2])


@pytest.mark.parametrize(("window", "expected"), [(0, 4), (1, 4), (2, 1)])
def test_what_a_word_owes_to_its_context_goes_when_that_is_redrawn(toy, window, expected):
    model = toy.of_margin(lambda w: ("bad" in w) * (1 + 3 * ("them" in w)))
    (found,) = explainer("soc", model, sampler=ONLY_X, window=window).explain(["them so bad"])
    assert found.scores[2] == pytest.approx(expected)


def test_the_score_is_the_mean_over_the_samplers_draws(toy):
    model = toy.of_margin(lambda w: 4 * (w == ["bad", "x"]))
    soc = explainer("soc", model, sampler=Sampler.train([["x"], ["y"]]), samples=1000)
    assert soc.explain(["bad day"], labels=["hate"])[0].scores[0] == pytest.approx(2, abs=0.2)


def test_no_window_is_occlusion(tangled):
    soc, occlusion = explainer("soc", tangled, window=0), explainer("occlusion", tangled)
    texts = ["not all of them are bad"]
    assert soc.explain(texts)[0].scores == pytest.approx(occlusion.explain(texts)[0].scores)


def test_phrases_in_bulk_speak_for_harm_and_match_the_word_scores(tangled):
    texts = ["not all of them are bad", "none here", "bad them"]
    first, none, last = soc_scores(tangled, texts, [[(11, 15), (21, 22)], [], [(0, 8)]], seed=2)
    (words,) = explainer("soc", tangled, seed=2).explain(texts[:1], labels=["hate"])
    assert first == pytest.approx(words.scores[[3, 5]])
    assert len(none) == 0 and last == pytest.approx([2.75])
    with pytest.raises(InputError, match="outside"):
        soc_scores(tangled, ["short"], [[(3, 9)]])


def test_reach_bounds_what_the_model_reads(tangled):
    soc_scores(tangled, ["a b c d bad e f g h"], [[(8, 11)]], window=1, reach=2, sampler=ONLY_X)
    assert sorted(tangled.seen) == ["c x bad x f", "c x x f"]


def test_a_hierarchy_grows_the_phrase_that_is_more_than_its_words(toy):
    def margin(words):
        text = " ".join(words)
        return ("back" in words) + 2 * ("go back" in text) + 1.5 * ("go back home" in text)

    soc = explainer("soc", toy.of_margin(margin), sampler=ONLY_X)
    (tree,) = hierarchies(soc, ["now go back home please"], labels=["hate"], rounds=3)
    assert tree.explanation.scores == pytest.approx([0, 0, 1, 0, 0])
    assert tree.levels()[1:] == [
        [Phrase(1, 3, pytest.approx(3), 1)],
        [Phrase(1, 4, pytest.approx(4.5), 2)],
    ]
    assert [phrase["text"] for phrase in tree.to_dict()["hierarchy"]] == ["go back", "go back home"]


def test_a_hierarchy_of_no_words_one_word_or_too_many(tangled):
    soc = explainer("soc", tangled, samples=1)
    assert [len(tree.levels()) for tree in hierarchies(soc, ["", "bad"])] == [1, 1]
    with pytest.raises(InputError, match="at most 300"):
        hierarchies(soc, ["a " * 301])


def test_the_whole_posts_score_does_not_make_its_words_pale(toy):
    model = toy(lambda words: 0.0 if not words else 0.9 if "bad" in words else 0.1)
    comparison = Comparison([explainer("soc", model, window=0)], hierarchy=True)
    page = to_html(comparison.of_posts([Post("so bad")]), model="toy", harmless="normal")
    assert page.partition('class="pyramid"')[2].partition("</table>")[0].count("--heat: 60%") == 2
