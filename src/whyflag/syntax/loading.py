"""Finds a parser by the name that a user gives."""

from whyflag.syntax.parser import UDParser
from whyflag.syntax.stanza_parser import StanzaParser


def load_parser(name: str = "default") -> UDParser | StanzaParser:
    """`default`, a parser's folder, `stanza`, or `stanza:` and a language code."""
    if name == "default":
        return UDParser()
    kind, _, language = name.partition(":")
    return StanzaParser(language or "en") if kind == "stanza" else UDParser(name)
