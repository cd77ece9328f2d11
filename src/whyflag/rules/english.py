"""Says a rule in plain English, for people who do not read patterns."""

from collections.abc import Sequence

from whyflag.rules.parser import WORD_CLASSES
from whyflag.rules.pattern import Branch, Condition, Label, Pattern, Reach
from whyflag.rules.rule import Rule
from whyflag.syntax.graph import ROOT_LABEL

RELATIONS = {
    "acl": "describing clause",
    "acl:relcl": "relative clause",
    "advcl": "adverbial clause",
    "advcl:relcl": "clause of comment",
    "advmod": "adverb",
    "amod": "adjective",
    "appos": "apposition",
    "aux": "auxiliary verb",
    "aux:pass": "passive auxiliary",
    "case": "preposition",
    "cc": "conjunction",
    "ccomp": "clausal complement",
    "compound": "compound part",
    "compound:prt": "particle",
    "conj": "coordinated word",
    "cop": "linking verb",
    "csubj": "subject clause",
    "det": "determiner",
    "det:predet": "predeterminer",
    "discourse": "interjection",
    "expl": "dummy subject",
    "fixed": "fixed part",
    "flat": "name part",
    "iobj": "indirect object",
    "mark": "clause marker",
    "nmod": "noun modifier",
    "nmod:desc": "title",
    "nmod:poss": "possessor",
    "nmod:unmarked": "bare noun modifier",
    "nsubj": "subject",
    "nsubj:outer": "outer subject",
    "nsubj:pass": "passive subject",
    "nummod": "number",
    "obj": "object",
    "obl": "oblique phrase",
    "obl:agent": "agent",
    "obl:unmarked": "bare phrase",
    "parataxis": "side clause",
    "punct": "punctuation",
    "vocative": "addressee",
    "xcomp": "complement",
}


def describe_rule(rule: Rule) -> str:
    """One sentence, such as: Flag a post as hate if it has "hate" whose object is "they"."""
    opening = f"Flag a post as {rule.label} if it has"
    if rule.action == "allow":
        opening = "Allow the matched words if a post has"
    sentence = f"{opening} {', and also '.join(map(describe_pattern, rule.match))}"
    if rule.unless:
        sentence += f", unless it has {', or '.join(map(describe_pattern, rule.unless))}"
    return sentence + "."


def describe_pattern(condition: Condition) -> str:
    if not isinstance(condition, Reach):
        return _subtree(condition, condition)
    source, target = (_nested(each, each) for each in (condition.source, condition.target))
    if not condition.directed:
        return f"{source} connected to {target}"
    if condition.distance == 0:
        return f"{source} that is also {target}"
    steps = f"at most {condition.distance} step{'s' * (condition.distance != 1)}"
    return f"{source} with {target} {'anywhere' if condition.distance is None else steps} below it"


def describe_node(node: Pattern) -> str:
    """What one node accepts, without its edges."""
    classes = [WORD_CLASSES.get(word, word) for word in node.pos.all_words]
    kind = "" if node.pos.is_wildcard else _either([*classes, *_regexes(node.pos)])
    if node.label.is_wildcard:
        text = f"any {kind or 'word'}"
    else:
        article = "an" if kind.startswith(tuple("aeiou")) else "a"
        text = _words(node.label) + (f" as {article} {kind}" if kind else "")
    return text if node.form.is_wildcard else f"{text} written as {_words(node.form)}"


def describe_relation(relation: Label) -> str:
    if relation.is_wildcard:
        return "dependent"
    names = [RELATIONS.get(word.lower().replace("_", ":"), word) for word in relation.all_words]
    return _either([*names, *(f"/{regex}/ dependent" for regex in relation.regexes)])


def _subtree(node: Pattern, top: Pattern) -> str:
    clauses = " and ".join(_clause(branch, top) for branch in node.branches)
    is_root = top.nodes.index(node) in top.roots
    return f"{'a post' if is_root else describe_node(node)} {clauses}".rstrip()


def _nested(node: Pattern, top: Pattern) -> str:
    return f"({_subtree(node, top)})" if node.branches else _subtree(node, top)


def _clause(branch: Branch, top: Pattern) -> str:
    if isinstance(branch.target, str):
        other = describe_node(top.nodes[top.variables.index(branch.target)])
        target = f"that same {other.removeprefix('any ')}"
    else:
        target = _nested(branch.target, top)
    is_root = branch.relation.folded == {ROOT_LABEL}
    relation = "main word" if is_root else describe_relation(branch.relation)
    if branch.inverse:
        return f"that is the {relation} of {target}"
    return f"whose {relation} is {target}"


def _words(label: Label) -> str:
    lists = (f"a word in the list {named.name}" for named in label.lists)
    return _either([*(f'"{word}"' for word in label.words), *lists, *_regexes(label)])


def _regexes(label: Label) -> list[str]:
    return [f"a word matching /{regex}/" for regex in label.regexes]


def _either(options: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(options[:-1]), *options[-1:]]))
