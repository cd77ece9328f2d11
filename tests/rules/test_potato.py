import json

import pytest

from whyflag.rules import RuleError, RuleSet, format_pattern, load_rules, match_rules, save_rules
from whyflag.rules.potato import parse_potato_json, parse_potato_tsv
from whyflag.rules.potato_export import format_potato_tsv
from whyflag.rules.potato_quirks import DIFFERENCES
from whyflag.syntax.graph import Graph, Node


def one(pattern, *more):
    return parse_potato_json(json.dumps({"L": [[[pattern], [], "L", *more]]})).rules[0]


@pytest.mark.parametrize(
    ("pattern", "quirks"),
    [
        ("(u_1 / self$)", set()),
        ("(u_1 / self)", {"prefix"}),
        ("(u_1 / a$ :obj (u_2 / .*))", {"nonword"}),
        ("(u_1 / a$ :nmod:poss (u_2 / b$))", {"colon"}),
        ("(u_1 / root$ :root (u_2 / b$))", {"root"}),
        ("(u_1 / a$ :obj (u_2 / b$) :nsubj u_2)", {"edges"}),
        ("(u_1 / selfHYPHENmade$)", {"escapes"}),
        ("(u_1 / a(b)?$)", {"syntax"}),
    ],
)
def test_warns_of_each_difference(caplog, pattern, quirks):
    one(pattern)
    assert {quirk for quirk, text in DIFFERENCES.items() if text in caplog.text} == quirks


def test_keeps_potatos_reading(caplog):
    assert format_pattern(one("(a / x :obj (b / $AAPL) :nsubj b)", [{"ARG1": 1}]).match[0]) == (
        '(a / x :nsubj (b / "$AAPL") :nsubj b)'
    )
    assert "OpenIE" in caplog.text


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_potato_json, '{"L": [[[], [], "L"]]}', "rule 0: with no pattern"),
        (parse_potato_json, '{"L": [["(a / b)", [], "L"]]}', "the layout is"),
        (parse_potato_json, "[1]", "does not hold POTATO's rules"),
        (parse_potato_json, '{"L":\n[}', "line 2: not valid JSON"),
        (parse_potato_tsv, "label\tpositives\tnegatives\n", "line 1: expected a label"),
        (parse_potato_tsv, "\nL\t(a / b) c\t\n", "line 2: expected the end"),
    ],
)
def test_refusals(parse, text, message):
    with pytest.raises(RuleError, match=message):
        parse(text)


@pytest.mark.parametrize("suffix", [".json", ".tsv"])
def test_written_rules_fire_alike(tmp_path, rule, post, suffix):
    patterns = ["(n / dog :nmod:poss my)", '":)"|"a;b"|#tag', "2((v / chase), (a / bi+g))"]
    rules = RuleSet(tuple(rule(each, name=each, unless=["x", "y"]) for each in patterns))
    save_rules(rules, tmp_path / f"out{suffix}")
    posts = [post, *(Graph((Node(lemma),)) for lemma in (":)", "a;b", "#tag", ":"))]
    again = match_rules(load_rules(tmp_path / f"out{suffix}"), posts).matrix
    assert again.tolist() == match_rules(rules, posts).matrix.tolist()
    assert again.sum() == 5


def test_warns_of_words_that_potato_will_miss(rule, caplog):
    assert format_potato_tsv(RuleSet((rule(",", "a|!"),))) == "hate\t(u_0 / ,);(u_0 / a|!)\t\n"
    assert caplog.messages == ["POTATO will never match '!', which starts with a symbol"]


def test_writes_potatos_dialect(rule):
    rules = RuleSet((rule("(n / dog :nmod:poss my)", "cat"),))
    assert format_potato_tsv(rules) == "hate\t(u_0 / dog :nmod_poss (u_1 / my));(u_0 / cat)\t\n"


@pytest.mark.parametrize(
    ("pattern", "fields"),
    [
        ("a", {"action": "allow"}),
        ("(a / pos=NOUN)", {}),
        ("(a / (b|c)d)", {}),
        ("path((a / b), (c / d{1,2}))", {}),
        ("a", {"unless": ["path((a / b), (c / d))"]}),
        ("(a / x :obj (b / y) :nsubj b)", {}),
    ],
)
def test_refuses_what_potato_cannot_say(rule, pattern, fields):
    with pytest.raises(RuleError, match="rule 'r': POTATO has no"):
        format_potato_tsv(RuleSet((rule(pattern, **fields),)))


def test_every_published_set_loads_and_converts(data, tmp_path):
    paths = sorted((data / "potato_rules").glob("*/*.*"))
    assert len(paths) == 24
    for path in paths:
        rules = load_rules(path)
        save_rules(rules, tmp_path / "out.toml")
        assert rules.rules and load_rules(tmp_path / "out.toml") == rules
