"""The shipped rule sets, and the recipe that builds them."""

import re
import tomllib
from pathlib import Path

import pytest

import whyflag
from whyflag.errors import InputError
from whyflag.rules import RuleSet, load_rules, match_rules
from whyflag.rules.learning.groups import GroupRecipe
from whyflag.syntax.inputs import graphs_of_texts
from whyflag.syntax.lemmas import possible_lemmas

RECIPES = Path(__file__).parents[3] / "recipes"
RECIPE = GroupRecipe.load(RECIPES / "rules.toml")
WORDS = tomllib.loads((RECIPES / "detector" / "words.toml").read_text(encoding="utf-8"))
FILES = sorted((Path(whyflag.__file__).parent / "assets" / "rules").glob("*.toml"))
SETS = {path.stem: load_rules(path) for path in FILES}
# Joining them also checks that no two rules share a name.
ALL = RuleSet(tuple(rule for rules in SETS.values() for rule in rules.rules))
FRAMES = ("{}", "I am a {}.", "{} people live here", "These {} are my friends.")


def caught(texts):
    firings = match_rules(ALL, graphs_of_texts(texts)).firings()
    return [text for text, found in zip(texts, firings, strict=True) if found]


def framed(terms):
    return [frame.format(term) for term in terms for frame in FRAMES]


def test_each_group_has_a_learned_set():
    assert list(SETS) == RECIPE.groups
    for group, rules in SETS.items():
        assert rules.learned and rules.rules
        for rule in rules.rules:
            assert re.fullmatch(rf"{group}-\d\d", rule.name)
            assert (rule.label, rule.targets, rule.unless) == ("hate", (group,), ())


def test_every_node_names_its_words_so_that_few_posts_need_a_parse():
    nodes = [node for rule in ALL.rules for pattern in rule.patterns for node in pattern.nodes]
    assert all(node.names_word for node in nodes)


def test_a_slur_is_caught():
    assert caught(["Send the rapefugees back."]) == ["Send the rapefugees back."]


def test_no_rule_fires_on_a_neutral_word_for_a_group():
    terms = [term for group in WORDS["groups"].values() for term in group["people"]]
    terms += [term for group in WORDS["groups"].values() for term in group["adjectives"]]
    assert caught(framed(terms)) == []


def test_no_rule_fires_on_an_identity_term_of_dixon_et_al(data):
    terms = (data / "dixon2018" / "identity_terms.txt").read_text().splitlines()
    assert caught(framed(terms)) == []


def test_no_rule_holds_a_name():
    nodes = (node for rule in ALL.rules for pattern in rule.patterns for node in pattern.nodes)
    held = {word for node in nodes for word in node.label.folded}
    assert not held & {lemma for name in WORDS["names"].split() for lemma in possible_lemmas(name)}
    assert caught(["Dick Van Dyke met Carrie Coon.", "Ching Lee wrote to Ann Chong."]) == []


def test_no_rule_fires_on_a_mention_or_a_link():
    words = [w for rule in ALL.rules for w in next(rule.patterns).label.words if w.isalpha()]
    assert caught([f"@{word} see https://example.org/{word} <user>" for word in words]) == []


def test_a_broken_recipe_is_named(tmp_path):
    path = tmp_path / "recipe.toml"
    path.write_text((RECIPES / "rules.toml").read_text().replace("floor =", "flor ="))
    with pytest.raises(InputError, match=r"recipe.toml is no recipe.*flor"):
        GroupRecipe.load(path)
