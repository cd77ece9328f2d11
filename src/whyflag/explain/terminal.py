"""Explanations for a terminal: a line for each word, and brackets for the phrases of a hierarchy.

The words run downwards, so that the picture holds for a post of any length.
"""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from whyflag.explain.comparison import Explained
from whyflag.explain.explanation import Explanation
from whyflag.explain.hierarchy import Phrase
from whyflag.explain.masked import BY_PASSAGE, PASSAGE_WORDS
from whyflag.report.controls import show_controls

WIDEST_WORD = 24
WIDEST_BAR = 10


def print_explained(console: Console, explained: Explained, *, harmless: str) -> None:
    """Red speaks for harm and green against it, whichever label is explained."""
    styles = ("green", "red") if explained.label == harmless else ("red", "green")
    text, words = explained.post.text, explained.explanations[0].words
    scores = ", ".join(f"{label} {score:.2f}" for label, score in explained.scores.items())
    question = _plain(f"Why {explained.label}?")
    lines = [Text.assemble((question, "bold"), "  ", (_plain(scores), "dim"))]
    bar = WIDEST_BAR if len(explained.explanations) < 4 else WIDEST_BAR // 2
    columns = [
        [Text("word", "dim"), *(_word(text[start:end]) for start, end in words)],
        *(_scores(explanation, bar, styles) for explanation in explained.explanations),
    ]
    for level in explained.hierarchy.levels()[1:] if explained.hierarchy else ():
        columns.append(_brackets(level, len(words), styles))
    lines += _side_by_side(columns) if words else [Text("The post has no words.")]
    for span, score in (explained.phrases or {}).items():
        lines.append(Text.assemble(f'"{_plain(text[slice(*span)])}"  ', _figure(score, styles)))
    if explained.phrases == {}:
        lines.append(Text("None of the phrases is in the post."))
    if any(BY_PASSAGE in explanation.warnings for explanation in explained.explanations):
        lines.append(Text(f"Each passage of up to {PASSAGE_WORDS} words was explained alone."))
    console.print(Text("\n").join(lines), soft_wrap=True)


def _word(word: str) -> Text:
    cell = Text(_plain(word))
    cell.truncate(WIDEST_WORD, overflow="ellipsis")
    return cell


def _scores(explanation: Explanation, bar: int, styles: tuple[str, str]) -> list[Text]:
    # A bar is never full for a score that shows as nothing.
    largest = max(abs(explanation.scores).max(initial=0), 0.05)
    figures = [_figure(score, styles) for score in explanation.scores.tolist()]
    width = max(map(len, figures), default=0)
    cells = [Text(explanation.method, "dim")]
    for figure, score in zip(figures, explanation.scores.tolist(), strict=True):
        blocks = ("█" if score > 0 else "░") * round(bar * abs(score) / largest)
        cells.append(
            Text.assemble(" " * (width - len(figure)), figure, (f" {blocks}", figure.style))
        )
    return cells


def _brackets(level: Sequence[Phrase], words: int, styles: tuple[str, str]) -> list[Text]:
    cells = [Text() for _ in range(words)]
    for first, end, score, _ in level:
        figure = _figure(score, styles)
        cells[first:end] = [Text("│", figure.style)] * (end - first)
        cells[first] = Text.assemble(("┐ ", figure.style), figure)
        cells[end - 1] = Text("┘", figure.style)
    return [Text("phrases" if level[0].level == 1 else "", "dim"), *cells]


def _figure(score: float, styles: tuple[str, str]) -> Text:
    return Text(f"{score:+z.2f}", "dim" if abs(score) < 0.005 else styles[score < 0])


def _side_by_side(columns: Sequence[Sequence[Text]]) -> Iterator[Text]:
    widths = [max(cell_len(cell.plain) for cell in column) for column in columns]
    for row in zip(*columns, strict=True):
        line = Text()
        for cell, width in zip(row, widths, strict=True):
            line.append_text(cell).append(" " * (width + 2 - cell_len(cell.plain)))
        line.rstrip()
        yield line


def _plain(text: str) -> str:
    # A command line that is not valid UTF-8 arrives with lone surrogates, which cannot be printed.
    return " ".join(show_controls(text.encode(errors="replace").decode()).split())
