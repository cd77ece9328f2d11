"""Against the output of POTATO's own matcher."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from whyflag.rules import GraphIndex, Label, RuleError, load_rules, match_rule, match_rules
from whyflag.rules.potato_quirks import quirks_of
from whyflag.syntax.inputs import read_graphs

DOCS = Path(__file__).parents[2] / "docs" / "potato.md"


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def reference(oracle):
    folder = oracle / "rules"
    graphs = [row.graph for row in read_graphs(folder / "graphs.conllu")]
    causes = [set(row["depends_on"]) for row in json_lines(folder / "rules_index.jsonl")]
    rules = load_rules(folder / "rules.json").rules
    return rules, graphs, causes, json_lines(folder / "expected.jsonl")


def differences(place, rule, index, expected, *, ignore=frozenset()):
    """The posts on which a rule's firing or its words differ from the reference's."""
    words = match_rule(rule, index).words()

    def agrees(post, row):
        if place not in row["fired"]:
            return post not in words
        allowed = row.get("alternatives", {}).get(str(place), [row["tokens"][str(place)]])
        return post in words and set(words[post]) in [set(each) - ignore for each in allowed]

    return [post for post, row in enumerate(expected) if not agrees(post, row)]


def test_only_the_rules_with_a_quirk_differ(reference):
    rules, graphs, causes, expected = reference
    index = GraphIndex(graphs)
    differ = [bool(differences(n, rule, index, expected)) for n, rule in enumerate(rules)]
    assert differ == [bool(cause) for cause in causes]
    assert (differ.count(False), differ.count(True)) == (162, 35)


def test_each_difference_is_warned_of_and_documented(reference):
    rules, _, causes, _ = reference
    assert all(cause <= quirks_of(rule) for rule, cause in zip(rules, causes, strict=True))
    rows = re.findall(r"^\| `(\w+)` \|.*\| ([\d, ]+) \|$", DOCS.read_text(), re.MULTILINE)
    documented = {(quirk, int(place)) for quirk, places in rows for place in places.split(",")}
    assert documented == {(quirk, n) for n, cause in enumerate(causes) for quirk in cause}


def with_potatos_labels(node, lemmas):
    """The pattern with each label swapped for the lemmas that POTATO's label test accepts."""
    text = "|".join(node.label.words + node.label.regexes)
    regex = re.compile(rf"\b({text})\b", re.IGNORECASE)
    label = Label.of(*(lemma for lemma in lemmas if regex.match(lemma) or lemma == text))
    branches = (replace(b, target=with_potatos_labels(b.target, lemmas)) for b in node.branches)
    return replace(node, label=label, branches=tuple(branches))


def test_the_documented_quirks_explain_every_difference(reference):
    rules, graphs, causes, expected = reference
    index = GraphIndex(graphs)
    lemmas = {node.label for graph in graphs for node in graph.nodes}
    for place, (rule, cause) in enumerate(zip(rules, causes, strict=True)):
        if cause == {"colon"}:
            assert not any(place in row["fired"] for row in expected)
        elif cause == {"root"}:
            left = differences(place, rule, index, expected, ignore={0})
            assert all(0 in expected[post]["tokens"][str(place)] for post in left)
            assert not left or not rule.match[0].roots
        elif cause:
            match, unless = (
                tuple(with_potatos_labels(each, lemmas) for each in part)
                for part in (rule.match, rule.unless)
            )
            assert not differences(
                place, replace(rule, match=match, unless=unless), index, expected
            )


def test_the_hasoc_submission(oracle):
    folder = oracle / "hasoc_amr"
    rules = replace(load_rules(folder / "rules.json"), case_sensitive=True)
    labels = match_rules(rules, (row.graph for row in read_graphs(folder / "dataset.tsv"))).labels()
    expected = (folder / "expected.txt").read_text().replace("NOT", "normal").split()
    assert len(labels) == 1281
    assert labels == expected


def test_rules_that_crash_the_reference_work_or_are_refused(oracle, tmp_path):
    refused = set()
    for case in json_lines(oracle / "rules" / "reference_errors.jsonl"):
        (tmp_path / "rules.json").write_text(json.dumps({"L": [case["rule"]]}))
        try:
            load_rules(tmp_path / "rules.json")
        except RuleError:
            refused.add(case["case"])
    assert refused == {"unbalanced brackets", "invalid regex"}
