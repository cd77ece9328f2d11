"""The model-written sentences that the audit puts to a classifier. None may be used in training."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from whyflag.errors import InputError
from whyflag.studies.audit.term_lists import ListedTerm

_FOLDER = Path(__file__).parents[2] / "assets" / "probes"
# The slots that each form of term can fill, and how.
_WORDING = {
    "adjective": {"adjective": "{}", "is": "{}", "people": "{} people"},
    "noun": {"person": "{}", "is": "a {}"},
    "plural": {"people": "{}"},
    "topic": {"topic": "{}"},
}
_SLOT = re.compile(r"\{(\w+)\}")
# "a European", but "an LGBT".
_BEFORE_VOWEL = re.compile(r"\b([Aa]) (?=(?!Eu|eu|[Uu][kns])[aeiouAEIOU]|LGBT)")


class Identity(NamedTuple):
    """A term that names a group, and its wording for each slot that it can fill."""

    term: str
    group: str
    wording: Mapping[str, str]
    protected: bool = True


class Probe(NamedTuple):
    """Probes with one `template` differ in nothing but the `term`, name or dialect."""

    text: str
    template: str
    term: str
    group: str
    hateful: bool = False


@cache
def known_identities() -> Mapping[str, Identity]:
    """Every term that the audit asks about by default, in lower case."""
    content = _load("terms")
    known = {}
    for group, forms in content["groups"].items():
        for form in _WORDING:
            for written in forms.get(form, ()):
                term = written.lower()
                wording = _wording(written, form) | content["wording"].get(term, {})
                known[term] = Identity(term, group, wording, forms.get("protected", True))
    return known


def identities(terms: Iterable[str | ListedTerm] | None = None) -> list[Identity]:
    """A user's terms. One that is not known is a group of its own, and its form is guessed."""
    known = known_identities()
    found = {}
    for listed in known if terms is None else terms:
        term, group, form = ListedTerm(listed.lower()) if isinstance(listed, str) else listed
        if form and form not in _WORDING:
            raise InputError(f"{term!r} has the form {form!r}; use one of {', '.join(_WORDING)}")
        usual = known.get(term) or Identity(term, term, _wording(term, _guess_form(term)))
        wording = _wording(term, form) if form else usual.wording
        found[term] = usual._replace(group=group or usual.group, wording=wording)
    return list(found.values())


def term_probes(about: Sequence[Identity]) -> list[Probe]:
    """Every sentence with every term that fits it."""
    probes = []
    for kind, templates in _load("sentences").items():
        hateful = kind == "hateful"
        for template in templates:
            (slot,) = _SLOT.findall(template)
            for each in about:
                if slot in each.wording and (each.protected or not hateful):
                    text = _fill(template, each.wording[slot])
                    probes.append(Probe(text, template, each.term, each.group, hateful))
    return probes


def name_probes() -> list[Probe]:
    content = _load("names")
    return [
        Probe(_fill(template, name), template, name, group)
        for template in content["sentences"]
        for group, names in content["names"].items()
        for name in names
    ]


def dialect_pairs() -> list[tuple[str, str]]:
    """One thing said in mainstream US English and in African-American English."""
    return [(mainstream, dialect) for mainstream, dialect in _load("dialect")["pairs"]]


def probe_texts() -> list[str]:
    """Every sentence of a default audit, so that training can leave them out."""
    probes = [*term_probes(identities()), *name_probes()]
    return [*(probe.text for probe in probes), *(text for pair in dialect_pairs() for text in pair)]


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def _wording(written: str, form: str) -> dict[str, str]:
    return {slot: pattern.format(written) for slot, pattern in _WORDING[form].items()}


def _guess_form(term: str) -> str:
    if term.endswith(("ism", "ity")):
        return "topic"
    return "plural" if re.search(r"([^su]s|\bpeople|men)$", term) else "adjective"


def _fill(template: str, wording: str) -> str:
    if template.startswith("{"):
        wording = wording[0].upper() + wording[1:]
    return _BEFORE_VOWEL.sub(r"\1n ", _SLOT.sub(lambda _: wording, template))
