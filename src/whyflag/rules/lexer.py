"""Cuts a pattern into its parts. What a character means depends on what the parser asks for."""

import re
from typing import Literal, NamedTuple

from whyflag.rules.errors import PatternError
from whyflag.rules.regexes import UNIT

NAME = re.compile(r"[^\W\d][\w-]*")
LIST_NAME = re.compile(rf"\$({NAME.pattern})")
REGEX_SYMBOL = re.compile(r"[.^$*+?()\[\]{}|\\]")
INVERSE = "-of"
_INVERSE = re.compile(INVERSE)
_SPACE = re.compile(r"\s*")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)


class Alternative(NamedTuple):
    kind: Literal["word", "list", "regex"]
    text: str
    offset: int


class Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.offset = 0

    def error(self, problem: str, offset: int | None = None) -> PatternError:
        return PatternError(problem, self.text, self.offset if offset is None else offset)

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        self._advance(_SPACE)
        return self.text[self.offset : self.offset + 1]

    def sees(self, token: re.Pattern[str]) -> bool:
        self.peek()
        return token.match(self.text, self.offset) is not None

    def take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        self.peek()
        return self._advance(token)

    def accept(self, symbol: str) -> bool:
        found = self.peek() == symbol
        self.offset += found
        return found

    def expect(self, symbol: str, problem: str) -> None:
        if not self.accept(symbol):
            raise self.error(problem)

    def alternatives(self, *, role: bool = False) -> list[Alternative]:
        """A label: alternatives between bars, with or without spaces around them."""
        found = [self._alternative(role)]
        while self.accept("|"):
            # `:obj|:nsubj` is a natural way to write `:obj|nsubj`.
            if role:
                self.accept(":")
            found.append(self._alternative(role))
        return found

    def _alternative(self, role: bool) -> Alternative:
        quoted = self.peek() == '"'
        start = self.offset
        if quoted:
            if not (string := self._advance(_QUOTED)):
                raise self.error('this quote is never closed; add " after the word')
            suffix = INVERSE if role and self._advance(_INVERSE) else ""
            return Alternative("word", re.sub(r'\\(["\\])', r"\1", string[1]) + suffix, start)
        text = self._symbol(role)
        if not text:
            raise self.error("expected a relation" if role else "expected a word, or .* for any")
        if named := LIST_NAME.fullmatch(text):
            return Alternative("list", named[1], start)
        return Alternative("regex" if REGEX_SYMBOL.search(text) else "word", text, start)

    def _symbol(self, role: bool) -> str:
        # A relation may hold a colon (`nmod:poss`). A word may hold brackets, as a regex group.
        endings = ("|", ")", "(") if role else ("|", ")", ":")
        start, depth = self.offset, 0
        while (unit := UNIT.match(self.text, self.offset)) and not unit[0].isspace():
            if depth == 0 and unit[0] in endings:
                break
            if unit[0] == "[":
                raise self.error('this [ is never closed; add ] or write "[" in quotes')
            depth += (unit[0] == "(") - (unit[0] == ")")
            self.offset = unit.end()
        if depth:
            raise self.error("expected a word or a regex, but a bracket in it is left open", start)
        return self.text[start : self.offset]

    def _advance(self, token: re.Pattern[str]) -> re.Match[str] | None:
        found = token.match(self.text, self.offset)
        if found:
            self.offset = found.end()
        return found
