import numpy as np

from whyflag.rules import format_pattern, match_rule
from whyflag.rules.learning.exceptions import propose_exceptions


def test_the_exception_that_mends_most_and_breaks_least_comes_first(corpus, rule):
    subgraphs, labels = corpus(
        (1, "normal", "(r / rat :mod (l / lab) :mod (b / big) :time (t / today))"),
        (2, "normal", "(r / mouse :mod (l / lab))"),
        (1, "hate", "(r / rat :place (l / lab))"),
        (3, "hate", "(r / rat :mod (b / big))"),
    )
    index, right = subgraphs.index, np.array(labels) == "hate"
    found = match_rule(rule("rat|mouse"), index)
    proposals = propose_exceptions(found, 0, index, right, ~right, count=9)
    assert [(format_pattern(each.pattern), *each[1:]) for each in proposals] == [
        ("(a / rat|mouse :mod (b / lab))", 3, 0),
        ("(a / lab)", 3, 1),
        ("(a / rat|mouse :time (b / today))", 1, 0),
        ("(a / today)", 1, 0),
    ]
    assert propose_exceptions(match_rule(rule("cat"), index), 0, index, right, ~right) == []
