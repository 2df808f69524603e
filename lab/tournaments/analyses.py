"""The analyses that a spec can ask for: tables of results, and figures for a position."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...envs import SpecError
from ...envs.core.errors import shown, unknown
from ...envs.core.spec import Spec, parse_spec
from ...envs.formula import Formula, load_formula

TABLES = {"standings": "Standings", "cross_table": "Cross-table", "style": "Style and time"}  # and their titles
OF_POSITIONS = ("equity", "search")
MAX_ANALYSES = 64
_INLINE = "formula("


def name_of(analysis: str) -> str:
    return analysis.rpartition(":")[2]


def embedded(analysis: str) -> str:
    """A built-in name as it is, and `FILE:name` or `formula(...):name` as the latter, holding just the closure."""
    where, _, name = analysis.rpartition(":")
    if where:
        formula = load_formula(name, **parse_spec(where).parameters if where.startswith(_INLINE) else {"file": where})
        return f"{Spec('formula', {'source': formula.source})}:{name}"
    if analysis not in (known := [*TABLES, *OF_POSITIONS]):
        raise unknown("analysis", analysis, [*known, "FILE.formula:NAME"])
    return analysis


def formula_of(analysis: str) -> Formula | None:
    """From what `embedded` gave; None for a built-in one. A record is data, so no file that it names is opened."""
    where, _, name = analysis.rpartition(":")
    return load_formula(name, source=parse_spec(where).parameters.get("source")) if where else None


def located(analysis: str, folder: Path) -> str:
    """With a formula's file taken from this folder."""
    where, _, name = analysis.rpartition(":")
    return f"{folder / os.path.expanduser(where)}:{name}" if where and not where.startswith(_INLINE) else analysis


def chosen(given: Any) -> tuple[str, ...]:
    """What a plan keeps."""
    if given is None:
        return tuple(TABLES)
    if not (isinstance(given, list | tuple) and len(given) <= MAX_ANALYSES and all(isinstance(a, str) for a in given)):
        raise SpecError(f"analyses is a list of at most {MAX_ANALYSES} names, not {shown(given)}.")
    analyses = tuple(dict.fromkeys(map(embedded, given)))
    names = [*map(name_of, analyses)]
    for analysis, name in zip(analyses, names, strict=True):
        if analysis != name and (names.count(name) > 1 or name in (*TABLES, *OF_POSITIONS)):
            raise SpecError(f"Two analyses are called {shown(name)}. Rename the formula.")
    return analyses


def hidden_tables(analyses: Sequence[str]) -> list[str]:
    """The titles of those that are not wanted. Naming none of them shows them all."""
    hidden = [title for name, title in TABLES.items() if name not in analyses]
    return hidden if len(hidden) < len(TABLES) else []
