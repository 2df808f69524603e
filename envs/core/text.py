"""Laying out plain text."""

from collections.abc import Iterable, Sequence

from .labels import shortened


def table(rows: Iterable[Sequence[object]]) -> str:
    """Rows in left-aligned columns."""
    cells = [[shortened(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
