"""Plain-text tables."""

from collections.abc import Sequence


def format_table(rows: Sequence[Sequence[str]], *, names: int = 1) -> str:
    """The first `names` columns are aligned left, and the figures after them right."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(f"{{:{'<' if n < names else '>'}{w}}}" for n, w in enumerate(widths))
    return "\n".join(layout.format(*row).rstrip() for row in rows)
