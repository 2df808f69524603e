"""Results as a CSV file, and as one self-contained HTML page."""

import csv
import io
from html import escape
from typing import IO, Any

import msgspec

from .layout import Table, game_title, headline, printable, remarks, tables
from .results import Results

FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # the last four are the full-width forms
WORDS = {"Player", "Against", "Endings", "Status", "Caused by", "Reason"}  # every other column holds figures
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #f4f6f8; margin: 0; }
main { max-width: 72rem; margin: 0 auto; padding: 2rem 1.25rem; }
h1 { font-size: 1.6rem; margin: 0; overflow-wrap: anywhere; }
h2 { font-size: 1.05rem; margin: 0 0 .6rem; }
header p, footer { color: #52606d; margin: .2rem 0; overflow-wrap: anywhere; }
section { background: #fff; border: 1px solid #dde3e9; border-radius: 8px; margin: 1rem 0; padding: 1rem 1.25rem;
  overflow-x: auto; }
section.notes { background: #fffaeb; border-color: #f0dca0; }
ul { margin: 0; padding-left: 1.2rem; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .7rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #edf0f3; }
th { color: #52606d; font-size: .85rem; font-weight: 600; }
tr:last-child td { border: 0; }
.words { text-align: left; white-space: normal; overflow-wrap: break-word; max-width: 28rem; }
svg { display: block; max-width: 100%; height: auto; margin: 0 auto; }
"""


def _write(text: str, file: IO[Any]) -> None:
    file.write(text if isinstance(file, io.TextIOBase) else text.encode())


def _flat(value: Any, key: str = "") -> dict[str, Any]:
    if isinstance(value, dict | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for name, part in parts for k, v in _flat(part, f"{key}_{name}" if key else str(name)).items()}
    return {key: value}


def _inert(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def write_csv(results: Results, file: IO[Any]) -> None:
    """One row for each standing, cell of the cross-table and reason for unfinished games; `table` says which.

    An unknown figure is left empty. The file may be text or binary.
    """
    parts: dict[str, list[Any]] = {
        "standings": results.standings,
        "cross_table": results.cross_table,
        "troubles": results.troubles,
        "sprt": [results.sprt] if results.sprt else [],
    }
    rows = [
        {"table": name, "name": part.name, "opponent": None, "unit": results.unit.name}
        | _flat(msgspec.to_builtins(part))
        for name, some in parts.items()
        for part in some
    ]
    columns = list(
        dict.fromkeys(
            key for row in rows for key, value in row.items() if value is not None or key not in ("adjusted", "bins")
        )
    )
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in [columns, *(map(row.get, columns) for row in rows)])
    _write(text.getvalue(), file)


def _html_table(table: Table) -> str:
    classes = [' class="words"' if head in WORDS else "" for head in table.rows[0]]

    def line(row: list[str], tag: str) -> str:
        cells = (f"<{tag}{kind}>{escape(cell)}</{tag}>" for cell, kind in zip(row, classes, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    return f"<table>\n{line(table.rows[0], 'th')}{''.join(line(row, 'td') for row in table.rows[1:])}</table>"


def write_html(results: Results, file: IO[Any], *, title: str | None = None, about: str = "") -> None:
    """A page with no scripts and no links. `about` is a line under the title. The file may be text or binary."""
    from .plots import plots

    title, lines = escape(printable(title or f"Tournament: {game_title(results)}")), [about, headline(results)]
    notes = "".join(f"<li>{escape(line)}</li>" for line in remarks(results))
    first, *rest = ((table.title, _html_table(table)) for table in tables(results))
    sections = [f"<section><h2>{name}</h2>\n{body}</section>" for name, body in [first, *plots(results), *rest]]
    page = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{STYLE}</style>\n<main>\n<header><h1>{title}</h1>",
        *(f"<p>{escape(printable(line))}</p>" for line in lines if line),
        "</header>",
        f'<section class="notes"><ul>{notes}</ul></section>' if notes else "",
        *sections,
        "<footer>A pair is one seed, played from every seat. Intervals are 95%. LOS is the likelihood of superiority. "
        "Ratings are Bradley-Terry's, on the Elo scale.</footer>\n</main>\n</html>\n",
    ]
    _write("\n".join(page), file)
