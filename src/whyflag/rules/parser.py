"""Reads a pattern, with one method for each production.

condition := node | label | (NUMBER | "path" | "undirected") "(" node "," node ")"
node      := "(" VARIABLE "/" label? (("pos" | "form") "=" label)* branch* ")"
branch    := ":" label "-of"? (node | VARIABLE | label)
label     := (WORD | QUOTED | REGEX | "$" LIST) ("|" label)?
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from whyflag.rules.errors import RuleError
from whyflag.rules.lexer import INVERSE, Alternative, Lexer
from whyflag.rules.pattern import ANY, Branch, Condition, Label, Pattern, Reach, WordList
from whyflag.rules.regexes import compile_for_lines

MAX_EDGES = 32
WORD_CLASSES = {
    "ADJ": "adjective",
    "ADP": "preposition",
    "ADV": "adverb",
    "AUX": "auxiliary verb",
    "CCONJ": "conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "proper noun",
    "PUNCT": "punctuation mark",
    "SCONJ": "subordinating conjunction",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "unclassified word",
}
_VARIABLE = re.compile(r'[^\s()/:"|]+')
_OPERATOR = re.compile(r"([0-9]{1,9}|path|undirected)\s*\((?=\s*\()")
_MISSPELT_OPERATOR = re.compile(r"[\w-]+\s*\(\s*\(\s*\w+\s*/")
_FIELD = re.compile(r"([a-z]+)\s*=")


def parse_pattern(text: str, lists: Iterable[WordList] = ()) -> Condition:
    """A pattern or an operator. A bare label, such as `rat|$pests`, is a one-node pattern."""
    return _Parser(text, lists).condition()


class _Parser:
    def __init__(self, text: str, lists: Iterable[WordList]) -> None:
        self.lexer = Lexer(text)
        self.lists = {named.name: named for named in lists}
        self.defined: set[str] = set()
        self.edges = 0

    def condition(self) -> Condition:
        lexer = self.lexer
        result: Condition
        if operator := lexer.take(_OPERATOR):
            result = self.reach(operator[1])
        elif lexer.sees(_MISSPELT_OPERATOR):
            raise lexer.error("unknown operator; use a number, path or undirected")
        elif lexer.peek() == "(":
            result = self.pattern()
        else:
            result = Pattern("w", self.bare_label())
        if lexer.peek():
            raise lexer.error(
                "expected the end of the pattern; join words by a relation, "
                "as in (n / trash :amod white), or give each its own pattern"
            )
        return result

    def reach(self, name: str) -> Reach:
        source = self.pattern()
        self.lexer.expect(",", "expected a comma, then the operator's second pattern")
        target = self.pattern()
        self.lexer.expect(")", "expected ) to close the operator, which takes two patterns")
        return Reach(source, target, int(name) if name.isdigit() else None, name != "undirected")

    def pattern(self) -> Pattern:
        self.defined = set()
        top = self.node()
        # Only now is it known which bare words are variables: one may be used before it is defined.
        fresh = (name for number in count(1) if (name := f"w{number}") not in self.defined)

        def resolve(target: Pattern | str) -> Pattern | str:
            if isinstance(target, str):
                return target if target in self.defined else Pattern(next(fresh), Label.of(target))
            return rebuild(target if target.variable else replace(target, variable=next(fresh)))

        def rebuild(node: Pattern) -> Pattern:
            branches = (replace(each, target=resolve(each.target)) for each in node.branches)
            return replace(node, branches=tuple(branches))

        return rebuild(top)

    def node(self) -> Pattern:
        lexer = self.lexer
        lexer.expect("(", "expected a node such as (n / dog); operators do not nest")
        name = lexer.take(_VARIABLE)
        if not name:
            raise lexer.error("expected a variable, as in (n / dog)")
        if name[0] in self.defined:
            raise lexer.error(
                "this variable is already defined; rename it, or write it bare for the same word",
                name.start(),
            )
        self.defined.add(name[0])
        lexer.expect("/", "expected / between the variable and its word, as in (n / dog)")
        label = ANY if lexer.sees(_FIELD) else self.label(lexer.alternatives())
        fields = self.fields()
        branches = []
        while lexer.accept(":"):
            branches.append(self.branch())
        lexer.expect(")", "expected ) to close the node, or a relation such as :obj")
        return Pattern(name[0], label, tuple(branches), **fields)

    def fields(self) -> dict[str, Label]:
        fields: dict[str, Label] = {}
        while field := self.lexer.take(_FIELD):
            if field[1] not in ("pos", "form") or field[1] in fields:
                raise self.lexer.error("a node takes pos= and form=, once each", field.start())
            alternatives = self.lexer.alternatives()
            if field[1] == "pos":
                alternatives = [self.word_class(each) for each in alternatives]
            fields[field[1]] = self.label(alternatives)
        return fields

    def word_class(self, alternative: Alternative) -> Alternative:
        if alternative.kind != "word":
            return alternative
        if alternative.text.upper() not in WORD_CLASSES:
            problem = f"unknown word class; use one of {', '.join(WORD_CLASSES)}"
            raise self.lexer.error(problem, alternative.offset)
        return alternative._replace(text=alternative.text.upper())

    def branch(self) -> Branch:
        self.edges += 1
        if self.edges > MAX_EDGES:
            raise self.lexer.error(f"a pattern has at most {MAX_EDGES} edges; split this one")
        roles = self.lexer.alternatives(role=True)
        inverse = roles[-1].text.endswith(INVERSE)
        for role in roles:
            if role.text.endswith(INVERSE) and not inverse:
                problem = "-of reverses the whole edge; write it last, as in :obj|nsubj-of"
                raise self.lexer.error(problem, role.offset)
        relation = self.label([r._replace(text=r.text.removesuffix(INVERSE)) for r in roles])
        return Branch(relation, self.target(), inverse)

    def target(self) -> Pattern | str:
        start = self.lexer.peek()
        if start == "(":
            return self.node()
        label = self.bare_label()
        if start != '"' and len(label.words) == 1 and label == Label(label.words):
            return label.words[0]
        return Pattern("", label)

    def bare_label(self) -> Label:
        if self.lexer.sees(_FIELD):
            raise self.lexer.error("pos= and form= belong in a node, as in (w / form=pigs)")
        return self.label(self.lexer.alternatives())

    def label(self, alternatives: list[Alternative]) -> Label:
        for kind, text, offset in alternatives:
            if kind == "list" and text not in self.lists:
                known = ", ".join(f"${name}" for name in self.lists) or "none yet"
                problem = f"no such word list; define it under [lists] (there: {known})"
                raise self.lexer.error(problem, offset)
            if kind == "regex":
                try:
                    compile_for_lines(text, case_sensitive=False)
                except RuleError as error:
                    raise self.lexer.error(str(error), offset) from None
        return Label(
            tuple(text for kind, text, _ in alternatives if kind == "word"),
            tuple(self.lists[text] for kind, text, _ in alternatives if kind == "list"),
            tuple(text for kind, text, _ in alternatives if kind == "regex"),
        )
