"""One decision for a person to read at a terminal."""

from rich.console import Console
from rich.text import Text

from whyflag.decision import NORMAL, Decision
from whyflag.report.controls import show_controls

_LABEL_STYLES = {NORMAL: "bold green", "offensive": "bold yellow"}


def print_decision(console: Console, text: str, decision: Decision) -> None:
    for line in decision_lines(text, decision):
        console.print(line, soft_wrap=True)


def decision_lines(text: str, decision: Decision) -> list[Text]:
    """The post with its evidence in brackets, which also show without colour, and the verdict."""
    style = _LABEL_STYLES.get(decision.label, "bold red")
    shown, post, done = _printable(text), Text(), 0
    for span in decision.evidence:
        post.append(shown[done : span.start])
        post.append(f"[{shown[max(done, span.start) : span.end]}]", style)
        done = span.end
    post.append(shown[done:])

    scores = ", ".join(f"{label} {score:.2f}" for label, score in decision.scores.items())
    verdict = Text.assemble((_printable(decision.label), style), (_printable(f"  {scores}"), "dim"))
    for title, names in (
        ("targets", decision.targets),
        ("rules", decision.rules),
        ("warnings", decision.warnings),
    ):
        if names:
            verdict.append(_printable(f"  {title}: {', '.join(names)}"))
    return [post, verdict, Text(_printable(decision.reason))]


def _printable(text: str) -> str:
    # A command line that is not valid UTF-8 arrives with lone surrogates, which cannot be printed.
    return show_controls(text.encode(errors="replace").decode())
