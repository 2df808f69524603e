"""The tables in docs/speed.md, which is the one place that keeps the figures."""

from collections.abc import Iterable
from pathlib import Path

from .tables import Table

PATH = Path(__file__).parents[1] / "docs" / "speed.md"
BEGIN, END = "<!-- measured -->\n", "<!-- end -->"

Figures = dict[tuple[str, str], list[str]]  # (the table's title, the row's): the other cells


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def heading(table: Table) -> str:
    return f"### {table.title}\n\n{line(['Work', *table.columns])}\n|---|{'--:|' * len(table.columns)}"


def _parts(path: Path) -> tuple[str, str, str]:
    before, _, rest = path.read_text(encoding="utf-8").partition(BEGIN)
    inside, _, after = rest.partition(END)
    return before, inside, after


def read(path: Path = PATH) -> Figures:
    figures = {}
    for section in _parts(path)[1].split("### ")[1:]:
        table, _, _, _, *rows = section.strip().splitlines()
        for row in rows:
            title, *cells = (cell.strip() for cell in row.split("|")[1:-1])
            figures[table, title] = cells
    return figures


def write(tables: list[Table], measured: Figures, path: Path = PATH) -> None:
    """Put new figures in the page. It keeps those of other rows, and loses the rows that no table has any more."""
    figures, sections = read(path) | measured, []
    for table in tables:
        rows = [line([title, *figures[table.title, title]]) for title in table.rows if (table.title, title) in figures]
        if rows:
            sections.append("\n".join([heading(table), *rows, ""]))
    before, _, after = _parts(path)
    path.write_text(before + BEGIN + "\n".join(["", *sections, END]) + after, encoding="utf-8")
