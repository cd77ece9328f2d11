import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyflag.rules import Label, Pattern, Rule, RuleError, RuleSet, WordList, load_rules, save_rules
from whyflag.rules.editing import format_toml
from whyflag.rules.files import write_rule_text
from whyflag.rules.toml_file import parse_toml

GOOD = """version = 1
[lists]
pets = ["cat", "dog"]

[[rule]]
name = "pets"
label = "hate"
match = "(v / hate :obj $pets)"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_loads_as_editors_save_it(tmp_path, encoding):
    path = tmp_path / "Rules.TOML"
    path.write_text(GOOD.replace("dog", "chatoné"), encoding=encoding, newline="\r\n")
    assert load_rules(path).rules[0].match[0].nodes[1].label.all_words == ("cat", "chatoné")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "match",
            "mtach",
            "r.toml, line 5, rule 'pets': unknown key 'mtach'; did you mean 'match'",
        ),
        ("[[rule]]", "[[rules]]", "did you mean 'rule'"),
        ("[[rule]]", "[rule]", r"give \[\[rule\]\] tables"),
        ("[[rule]]\n", "", r"start each rule with \[\[rule\]\]"),
        ("version = 1", "version = 2", "version is 2"),
        ("version = 1", "", "no version"),
        ('label = "hate"', "", "label is missing"),
        ('label = "hate"', "label = 1", "label is 1; give text"),
        ('label = "hate"', "label = hate", r"line 7: not valid TOML.*\n    label = hate\n {12}\^"),
        ('"hate"', '"hate"\naction = "block"', 'use "flag" or "allow"'),
        ('"hate"', '"hate"\nevidence = ["n"]', r"variables \(v, w1\)"),
        ('"(v / hate :obj $pets)"', "[]", "fire on every post"),
        ("$pets", "$pet", r"line 5, rule 'pets': no such word list.*\n.*\n {19}\^"),
        ('"dog"', "3", "give text in quotes"),
        ("[[rule]]", '[[rule]]\nname="pets"\nlabel="x"\nmatch="x"\n[[rule]]', "2 rules are named"),
    ],
)
def test_mistakes_are_named(old, new, message):
    with pytest.raises(RuleError, match=message):
        parse_toml(GOOD.replace(old, new), source="r.toml")


def test_a_phrase_in_a_list_is_warned_of(caplog):
    parse_toml(GOOD.replace('"dog"', '"hot dog"'))
    assert "'hot dog' in the list pets is not one word" in caplog.text


texts = st.text("a '\"\\\n\r\t\x1b\x7fé#[", max_size=6)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(texts, st.lists(texts, max_size=20).map(tuple), st.sampled_from(["all", "first", ("w",)]))
def test_any_text_survives_saving(text, many, evidence):
    named = WordList("some", many)
    rule = Rule(
        name="n" + text,
        label="l" + text,
        match=(Pattern("w", Label((text,), (named,))),),
        unless=(Pattern("w", Label.of(text)),),
        action="allow",
        evidence=evidence,
        description=text,
        targets=many,
        should_not_match=many,
    )
    rules = RuleSet((rule,), (named,), name=text, learned=True, case_sensitive=True)
    assert parse_toml(format_toml(rules)) == rules


def test_a_change_made_elsewhere_is_not_overwritten(tmp_path):
    path = tmp_path / "rules.toml"
    save_rules(parse_toml(GOOD), path)
    before = path.read_text()
    with pytest.raises(RuleError, match="changed elsewhere"):
        write_rule_text("version = 1", path, replacing=GOOD)
    assert path.read_text() == before
    write_rule_text("version = 1", path, replacing=before)
    assert load_rules(path) == RuleSet()
