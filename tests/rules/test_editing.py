from dataclasses import replace

import pytest

from whyflag.rules import RuleError, WordList, parse_pattern
from whyflag.rules.editing import (
    add_rule,
    remove_list,
    remove_rule,
    replace_rule,
    set_list,
    swap_rules,
)
from whyflag.rules.toml_file import parse_toml

FIRST = '''
# About the first.
[[rule]]
name  = "one"   # aligned
label = "hate"
description = """
[[rule]]
# is not a comment"""
match = [
    "cat | dog",  # pets
]
'''
SECOND = """
# About the second.
[[rule]]
name = "two"
label = "hate"
match = "rat"
"""
TOP = "# Ours.\nversion = 1\n"
TEXT = TOP + FIRST + SECOND


def test_replacing_touches_only_what_changed():
    old = parse_toml(TEXT).rules[0]
    new = replace(old, match=(*old.match, parse_pattern("big")), unless=(parse_pattern("not"),))
    assert replace_rule(TEXT, "one", new) == TEXT.replace(
        "# pets\n]\n", '# pets\n    "(w / big)",\n]\nunless = ["(w / not)"]\n'
    )
    assert replace_rule(TEXT, "one", old) == TEXT


@pytest.mark.parametrize("text", [TEXT, TEXT.rstrip(), TEXT.replace("\n", "\r\n")])
@pytest.mark.parametrize("place", [0, 1])
def test_a_replaced_rule_reads_back(rule, text, place):
    rules = list(parse_toml(text).rules)
    new = rule("a", "b", name="new", should_match=("x",))
    edited = replace_rule(text, rules[place].name, new)
    rules[place] = new
    assert list(parse_toml(edited).rules) == rules
    assert edited.count("\r\n") in (0, edited.count("\n"))


def test_a_rule_goes_with_its_own_comment():
    assert remove_rule(TEXT, "one") == TOP + SECOND
    assert remove_rule(TEXT, "two") == TOP + FIRST


def test_adding_then_removing_changes_nothing(rule):
    added = add_rule(TEXT, rule("x", name="three"))
    assert [each.name for each in parse_toml(added).rules] == ["one", "two", "three"]
    assert remove_rule(added, "three") == TEXT
    with pytest.raises(RuleError, match="2 rules are named 'one'"):
        add_rule(TEXT, rule("x", name="one"))


def test_lists_are_added_above_the_rules_and_changed_in_place():
    text = set_list(TEXT, WordList("pets", ("cat", "dog")))
    text = set_list(set_list(text, WordList("pets", ("ant", "dog"))), WordList("more", ("b",)))
    assert text == TOP + '\n[lists]\npets = ["ant", "dog"]\nmore = ["b"]\n' + FIRST + SECOND


def test_inline_rules_can_be_edited(rule):
    text = 'version = 1\nrule = [{name = "one", label = "x", match = "a"}]\n'
    assert parse_toml(replace_rule(text, "one", rule("b"))).rules == (rule("b"),)
    assert parse_toml(remove_rule(text, "one")).rules == ()


def test_rules_change_places_with_their_comments():
    one = '# first\n[[rule]]\nname = "a"\nlabel = "hate"\nmatch = ["a"]  # why\n'
    two = '[[rule]]\nname = "b"\nlabel = "hate"\nmatch = ["b"]'
    swapped = swap_rules(f"version = 1\n\n{one}\n{two}", "b", "a")
    assert swapped == f"version = 1\n\n{two}\n\n{one}"


def test_a_list_is_removed_unless_a_rule_uses_it():
    text = 'version = 1\n[lists]\na = ["x"]\n# kept\nb = ["y"]\n\n[[rule]]\nname = "r"\n'
    text += 'label = "hate"\nmatch = ["$b"]\n'
    assert remove_list(text, "a") == text.replace('a = ["x"]\n', "")
    with pytest.raises(RuleError, match="no such word list"):
        remove_list(text, "b")
