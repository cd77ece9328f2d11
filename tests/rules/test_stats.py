from whyflag.rules import RuleSet, match_rules
from whyflag.rules.diff import diff_matches
from whyflag.rules.stats import score_labels, score_rules
from whyflag.syntax.graph import Graph, Node

POSTS = [Graph(tuple(map(Node, text))) for text in ("a", "ab", "b", "b", "c")]
GOLD = ["hate", "HATE", "normal", "normal", "hate"]


def test_scores(rule):
    matches = match_rules(RuleSet((rule("a"), rule("b", name="s"), rule("z", name="t"))), POSTS)
    scores = [(s.precision, s.recall, s.unique) for s in score_rules(matches, GOLD)]
    assert scores == [(1, 2 / 3, 1), (1 / 3, 1 / 3, 0), (0, 0, 0)]
    [whole] = score_labels(matches, GOLD)
    assert (whole.precision, whole.recall, whole.f1) == (1 / 2, 2 / 3, 4 / 7)


def test_diff(rule):
    old = RuleSet((rule("a"),))
    new = RuleSet((rule("a", "b", label="offensive"), rule("c", name="s")))
    changes = diff_matches(match_rules(old, POSTS), match_rules(new, POSTS))
    assert [(c.post, c.kind, c.old_rules, c.new_rules) for c in changes] == [
        (0, "lost", ("r",), ()),
        (1, "relabelled", ("r",), ("r",)),
        (4, "gained", (), ("s",)),
    ]
