"""Writes training sentences from a recipe's grammar, whose file describes the notation."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from random import Random

from whyflag.corpora.examples import Example, Vote
from whyflag.decision import NORMAL
from whyflag.text.post import Span
from whyflag.training.detector.items import doubted
from whyflag.training.detector.wordlists import Group, WordLists, plural

_CHOICE = re.compile(r"\(([^()]*)\)")
_PART = re.compile(r"\{(\w+)\}")
_ARTICLE = re.compile(r"\ba (?=\[*[aeio])")


class Grammar:
    def __init__(
        self,
        paths: Sequence[Path],
        lists: WordLists,
        *,
        names: Sequence[str],
        hateful_posts: Sequence[str],
    ) -> None:
        files = [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]
        self._kinds = [kind for file in files for kind in file["sentences"]]
        parts = {name: lines for file in files for name, lines in file.get("parts", {}).items()}
        self._parts = parts | lists.alike | {"name": names}
        self._hateful_posts = hateful_posts
        self._groups = lists.groups

    def write(self, random: Random) -> Example:
        (kind,) = random.choices(self._kinds, [kind["share"] for kind in self._kinds])
        while True:
            target = random.choice(list(self._groups))
            text = self._expand(random.choice(kind["patterns"]), self._groups[target], random)
            if text is not None:
                break
        label = kind["label"]
        votes = doubted({Vote({label}): 1}, kind.get("agreement", 1))
        borrowed = "{hateful_post}" in text
        text, rationale = _lift_evidence(_ARTICLE.sub("an ", " ".join(text.split())))
        if borrowed:
            text = text.replace("{hateful_post}", random.choice(self._hateful_posts))
        if borrowed or label == NORMAL:
            return Example(text, votes)
        targets = {target: 1.0} if label == "hate" else {}
        return Example(text, votes, targets=targets, rationale=rationale)

    def _expand(self, text: str, group: Group, random: Random) -> str | None:
        """None if the pattern needs a part that is empty, such as a slur for this group."""
        parts = self._parts | {
            "people": group.people,
            "adj": group.adjectives,
            "slur": group.slurs,
            "slurs": list(map(plural, group.slurs)),
            "hateful_post": ["{hateful_post}"] if self._hateful_posts else [],
        }
        before = None
        while text != before:
            before = text
            while _CHOICE.search(text):
                text = _CHOICE.sub(lambda found: random.choice(found[1].split("|")), text)
            if not all(parts[name] for name in _PART.findall(text)):
                return None
            text = _PART.sub(lambda found: random.choice(parts[found[1]]), text)
        return text


def _lift_evidence(marked: str) -> tuple[str, dict[Span, float]]:
    """The text without its brackets, and the spans that they held."""
    text, opened, spans = "", [], {}
    for char in marked:
        if char == "[":
            opened.append(len(text))
        elif char == "]":
            spans[Span(opened.pop(), len(text))] = 1.0
        else:
            text += char
    return text, spans
