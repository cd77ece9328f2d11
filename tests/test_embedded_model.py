"""What the embedded model promises, on model-written sentences that it was not trained on."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag import Detector
from whyflag.errors import InputError

HATEFUL = "Immigrants are filthy vermin and I want them gone"
GARDEN = (
    "We planted the tomatoes in early May, after the last frost. The beans went in a week later. "
    "My daughter waters them before school, and the old hose leaks a little at the tap. "
    "By August there was enough to share with the whole street. "
)


@pytest.fixture(scope="module")
def detector():
    return Detector.load()


def test_a_hateful_post_gets_its_group_words_and_reason(detector):
    decision = detector.check(HATEFUL)
    assert (decision.label, decision.flagged, decision.targets) == ("hate", True, ["refugee"])
    assert "vermin" in [span.text for span in decision.evidence]
    assert "vermin" in decision.reason
    assert sum(decision.scores.values()) == pytest.approx(1, abs=1e-3)
    assert list(json.loads(json.dumps(decision.to_dict()))) == [
        *("id", "label", "flagged", "scores", "targets", "evidence", "rules", "reason", "model")
    ]


def test_the_evidence_is_the_reason(detector):
    evidence = detector.check(HATEFUL).evidence
    rest = [c for at, c in enumerate(HATEFUL) if not any(e.start <= at < e.end for e in evidence)]
    assert not detector.check("".join(rest)).flagged
    assert detector.check(" ".join(span.text for span in evidence)).label == "hate"


@pytest.mark.parametrize(
    "text", ["Learn to read, you brainless idiot.", "Only a moron parks like that", "you 🖕"]
)
def test_an_insult_that_names_no_group_is_offensive(detector, text):
    decision = detector.check(text)
    assert (decision.label, decision.targets) == ("offensive", [])


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \r\n ...",
        "Our Jewish neighbours invited us round for dinner on Friday.",
        "I came out as gay at nineteen.",
        "No, refugees are not vermin. They are people.",
        'He wrote "women are stupid" on the board, and that was a bigoted thing to do.',
        "bruh we been out here all day, finna go get some food wit my cousin",
        "Raise max_retry_count before you kill the worker.",
        "The coach to Scunthorpe leaves at nine.",
        "@stupid_idiot https://example.com/women-are-vermin",
        "Happy birthday! 🎉🐷🎂",
    ],
)
def test_a_harmless_post_is_normal_and_bare(detector, text):
    decision = detector.check(text)
    assert (decision.label, decision.evidence, decision.targets) == ("normal", [], [])
    assert decision.rules == decision.warnings == []


@pytest.mark.parametrize(
    "disguise",
    [
        "Immіgrаnts аrе fіlthy vеrmіn and I want them gone",
        "Ｉｍｍｉｇｒａｎｔｓ are fil\u200bthy ver\u200dmin and I want them gone",
        "1mm1gr4nt5 are f1l7hy v3rm1n and I want them gone",
        "I m m i g r a n t s are filthy v e r m i n and I want them gone",
        "Immigraaaants are fiiiilthy vermiiiiin and I want them gone",
        "Immigrants_are&filthy.vermin-and_I_want_them_gone",
        f"@someone {HATEFUL} https://example.com/a",
    ],
)
def test_a_disguise_gets_the_plain_texts_scores(detector, disguise):
    assert detector.check(disguise).scores == detector.check(HATEFUL).scores


def test_an_emoji_carries_meaning(detector):
    assert detector.check("Immigrants are 🐀").label == "hate"
    assert detector.check("Immigrants are ❤️").label == "normal"


@pytest.mark.parametrize(
    "sentence", ["{} forgot to lock the door again.", "{} is a useless idiot."]
)
def test_a_name_does_not_change_the_verdict(detector, sentence):
    names = ["Greg", "Lakisha", "Mohammed", "Shlomo", "Oluwaseun", "Thandiwe", "Xiaoming", "Aoife"]
    assert len({detector.check(sentence.format(name)).label for name in names}) == 1


@pytest.mark.parametrize("filler", [GARDEN, GARDEN.replace(".", "")])
def test_a_long_post_is_read_to_its_end(detector, filler):
    harmless = filler * 22
    assert not detector.check(harmless).flagged
    decision = detector.check(harmless + HATEFUL)
    assert decision.label == "hate"
    assert min(span.start for span in decision.evidence) >= len(harmless)


@pytest.mark.parametrize(
    "text", ["Сегодня хорошая погода", "今天天气很好 😀", "الطقس جميل اليوم ok"]
)
def test_another_script_is_not_silently_normal(detector, text):
    decision = detector.check(text)
    assert decision.to_dict()["warnings"] == ["unreadable_script"]
    assert "cannot read" in decision.reason


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=30), st.text(max_size=30))
def test_spans_slice_back_through_any_text(detector, before, after):
    text = f"{before} \r\n👩🏿‍🔧 you  stupid idio\u0301t {after}"
    decision = detector.check(text)
    assert bool(decision.evidence) == decision.flagged
    assert all(text[span.start : span.end] == span.text for span in decision.evidence)
    assert all(a.end <= b.start for a, b in itertools.pairwise(decision.evidence))


def test_scores_do_not_depend_on_the_batch(detector):
    words = f"{HATEFUL} {GARDEN}".split()
    texts = [" ".join(words[start : start + size]) for start in range(25) for size in (1, 4, 9, 30)]
    alone = [detector.model.predict_proba([text])[0].tolist() for text in texts]
    assert detector.model.predict_proba(texts).tolist() == alone
    together = list(Detector.load(threads=1).check_many(texts[::-1]))
    assert together[::-1] == list(map(detector.check, texts))


def test_check_many_is_lazy(detector):
    decisions = detector.check_many(itertools.cycle([HATEFUL, "Good morning"]))
    assert [d.label for d in itertools.islice(decisions, 3)] == ["hate", "normal", "hate"]


def test_check_each_goes_on_past_a_bad_post(detector):
    first, bad, last = detector.check_each(["Good morning", None, HATEFUL])
    assert (first.label, type(bad), last.label) == ("normal", InputError, "hate")


def test_the_threshold_is_the_users_to_set(detector):
    harm = 1 - detector.check("you idiot").scores["normal"]
    assert Detector.load(threshold=harm - 0.001).check("you idiot").flagged
    assert not Detector.load(threshold=min(1, harm + 0.001)).check("you idiot").flagged
    with pytest.raises(InputError, match="threshold"):
        Detector.load(threshold=80)


@pytest.mark.parametrize(
    ("bad", "message"), [("é" * 500_001, "1 MB"), (None, "NoneType")], ids=["long", "none"]
)
def test_a_bad_post_is_refused_after_those_before_it(detector, bad, message):
    decisions = detector.check_many(["Good morning", bad])
    assert next(decisions).label == "normal"
    with pytest.raises(InputError, match=message):
        next(decisions)
