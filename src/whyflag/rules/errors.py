"""What can go wrong with a rule."""

from whyflag.errors import InputError

_SHOWN_BEFORE_CARET = 70


class RuleError(InputError):
    """A rule, a word list or a rule file that cannot be used as written."""


class PatternError(RuleError):
    """A syntax error. The message shows the line, with a caret under `offset`."""

    def __init__(self, problem: str, text: str, offset: int) -> None:
        super().__init__(problem, text, offset)
        self.problem = problem
        self.text = text
        self.offset = offset

    def __str__(self) -> str:
        start = max(self.text.rfind("\n", 0, self.offset) + 1, self.offset - _SHOWN_BEFORE_CARET)
        line = self.text[start : self.offset + 30].partition("\n")[0]
        shown = "".join(letter if letter.isprintable() else " " for letter in line)
        return f"{self.problem}\n    {shown}\n    {' ' * (self.offset - start)}^"


class MatchLimitError(RuleError):
    """A pattern fits one post in too many ways. `post` is the post's place in the index."""

    def __init__(self, message: str, post: int) -> None:
        super().__init__(message, post)
        self.post = post

    def __str__(self) -> str:
        return str(self.args[0])
