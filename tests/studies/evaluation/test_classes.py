import numpy as np
import pytest

from whyflag.errors import InputError
from whyflag.studies.evaluation.classes import match_classes


def matched(system, corpus, **options):
    found = match_classes([*system.split(), "normal"], [*corpus.split(), "normal"], **options)
    return " ".join(found.system.values()), " ".join(found.corpus.values())


@pytest.mark.parametrize(
    ("system", "corpus", "expected"),
    [
        ("hate offensive", "Hate_Speech offensive", ("Hate_Speech offensive",) * 2),
        ("hate offensive", "HOF", ("HOF HOF", "HOF")),
        ("hate offensive", "1", ("1 1", "1")),
        ("hate offensive", "hate", ("hate normal", "hate")),
        ("hate offensive", "offensive", ("offensive offensive", "offensive")),
        ("hate", "hate offensive", ("hate", "hate normal")),
        ("HOF", "hate offensive", ("HOF", "HOF HOF")),
        ("toxic insult", "toxic", ("toxic toxic", "toxic")),
        ("toxic insult", "hate offensive", ("harmful harmful",) * 2),
        ("hate offensive", "HATE OFFN PRFN", ("harmful harmful", "harmful harmful harmful")),
        ("hate offensive", "hate offensive spam", ("hate offensive", "hate offensive spam")),
        ("hate offensive", "", ("harmful harmful", "")),
    ],
)
def test_a_models_classes(system, corpus, expected):
    assert matched(system, corpus) == expected


@pytest.mark.parametrize(
    ("system", "corpus", "expected"),
    [
        ("hate", "1", ("1", "1")),
        ("women Homosexual", "Women", ("Women normal", "Women")),
        ("offensive", "hate offensive", ("offensive", "normal offensive")),
        ("hate", "offensive", ("hate", "offensive")),
    ],
)
def test_a_rules_label_means_only_itself(system, corpus, expected):
    assert matched(system, corpus, by_name=True) == expected


def test_classes_paired_by_hand():
    assert matched("hate offensive", "hate", given={"Offensive": "hate"}) == ("hate hate", "hate")
    with pytest.raises(InputError, match="the corpus has no class 'spam'; use hate, normal"):
        matched("hate offensive", "hate", given={"hate": "spam"})


def test_the_pairing_is_said_unless_it_goes_without_saying():
    three = ["hate", "offensive", "normal"]
    assert match_classes(three, three).describe() is None
    said = match_classes(three, ["HOF", "normal"]).describe()
    assert said == "The system's 'hate' and 'offensive' count as 'HOF'."


def test_scores_add_up_except_where_classes_overlap():
    rows = np.array([[0.3, 0.5, 0.2], [0.8, 0.7, 0.2]])
    scores = match_classes(["a", "b", "normal"], ["1", "normal"]).scores(rows)
    assert scores == pytest.approx(np.array([[0.8, 0.2], [0.8, 0.2]]))
