"""Where POTATO's matcher can give another result than whyflag's for the same rule."""

import re

from whyflag.rules.index import Column
from whyflag.rules.pattern import Label, Pattern, Reach
from whyflag.rules.rule import Rule
from whyflag.syntax.graph import ROOT_LABEL

DIFFERENCES = {
    "prefix": "POTATO lets a word match the start of a lemma, so that `self` accepts `self-made`; "
    "whyflag matches whole lemmas. To keep both, write `self|self-.*`",
    "nonword": "in POTATO a regex, even `.*`, misses lemmas that start with a symbol, such as `!` "
    "or `@user`; in whyflag it matches them. To leave them out, write `\\w.*`",
    "colon": "in POTATO a relation with a colon, such as `:nmod:poss`, never matches; "
    "in whyflag it does",
    "root": "POTATO counts the root above a sentence as a word; in whyflag only a `:root` edge "
    "reaches it, and it is never among the matched words",
    "edges": "POTATO keeps only the last of several edges between two nodes, and so does this "
    "import; in a TOML file all are required",
    "escapes": "symbols spelt out, such as HYPHEN or QUOTE, match only POTATO's graphs of 2022; "
    "for other graphs write the symbol",
    "syntax": "POTATO misreads or refuses quotes, regex groups, pos=, form=, a comma in an "
    "operator's second pattern and an operator among the exceptions; whyflag takes them as written",
    "openie": "whyflag extracts no OpenIE relations, so their arguments were left out",
}
_ESCAPE = re.compile(
    "HYPHEN|QUOTE|UNDERSCORE|PERIOD|COMMA|COLON|SLASH|EXCL|QUEQUE|ATSYMBOL|HASHTAG|AMPERSAND|EMOJI"
    r"|ASTERISK|^(LT|GT|QUE|LRB|RRB)$|^X\d"
)
_SYMBOL_FIRST = re.compile(r"\W")
_NOT_PENMAN = re.compile(r'[\s()/:~"]|^#')


def quirks_of(rule: Rule) -> set[str]:
    """The keys of `DIFFERENCES` that can affect a rule. Whether one does depends on the posts."""
    found = {quirk for pattern in rule.patterns for quirk in _pattern_quirks(pattern)}
    operators = [each for each in rule.match if isinstance(each, Reach)]
    second = [node.label for each in operators for node in each.target.nodes]
    if any("," in text for label in second for text in label.exact):
        found.add("syntax")
    if any(isinstance(each, Reach) for each in rule.unless):
        found.add("syntax")
    return found


def _pattern_quirks(pattern: Pattern) -> set[str]:
    nodes, links = pattern.nodes, pattern.links
    texts = [text for node in nodes for text in node.label.exact]
    # The root has no head and only `root` edges.
    never_root = {link.dependent for link in links}
    never_root |= {link.head for link in links if not _may_be_root(link.relation)}
    applies = {
        "prefix": any(not text.endswith(("$", ".*")) for text in texts),
        "nonword": any(_SYMBOL_FIRST.match(text) for text in texts),
        "colon": any(":" in text for link in links for text in link.relation.exact),
        "root": any(_may_be_root(n.label) for i, n in enumerate(nodes) if i not in never_root),
        "edges": len({link[:2] for link in links}) < len(links),
        "escapes": any(_ESCAPE.search(text) for text in texts),
        "syntax": any(_NOT_PENMAN.search(text) for text in texts)
        or any(field != "label" for node in nodes for field, _ in node.tests),
    }
    return {quirk for quirk, holds in applies.items() if holds}


def _may_be_root(label: Label) -> bool:
    return bool(Column([ROOT_LABEL]).accepted(label, case_sensitive=False))
