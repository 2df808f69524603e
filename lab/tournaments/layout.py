"""Results as tables of text, for the terminal and the page."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from ...envs.core.text import table
from ...envs.formula import shortened
from ..evaluation.units import Estimate, number
from .analyses import TABLES
from .results import Cell, Results, SprtResult, Standing

STYLES = {
    "vpip": ("VPIP", ".1%"),
    "pfr": ("PFR", ".1%"),
    "aggression": ("Aggression", ".2f"),
    "cooperation": ("Cooperation", ".1%"),
}
INTERVAL, TITLE_LENGTH = "95% interval", 200


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the heading


def printable(text: str) -> str:
    """With line breaks, terminal escapes and direction overrides spelled out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _texts(estimate: Estimate | None, *, whole: bool = False) -> list[str]:
    if estimate is None or estimate.mean is None:
        return ["none", "no interval"]
    values = estimate.mean, estimate.low or 0, estimate.high or 0
    mean, low, high = (number(round(value, 1) if whole else value) for value in values)
    return [mean, "no interval" if estimate.low is None else f"{low} to {high}"]


def _scores(results: Results, part: Standing | Cell) -> list[str]:
    adjusted = _texts(part.adjusted) if _adjusts(results) else []
    return [*results.unit.texts(part.mean, part.low, part.high), *adjusted]


def _adjusts(results: Results) -> bool:
    return any(standing.adjusted for standing in results.standings)


def _score_heads(results: Results) -> list[str]:
    return [results.unit.name, INTERVAL, *(["All-in adjusted", INTERVAL] if _adjusts(results) else [])]


def _standings(results: Results) -> Table:
    rows = [["#", "Player", *_score_heads(results), "Rating", INTERVAL, "Pairs"]]
    for each in results.standings:
        rating = _texts(each.rating, whole=True)
        rows.append([str(each.rank), each.name, *_scores(results, each), *rating, f"{each.pairs:,}"])
    if results.incomplete or results.failed:
        rows[0] += "Incomplete", "Failed", "Own faults", "Ranked by"
        for row, each in zip(rows[1:], results.standings, strict=True):
            row += (f"{count:,}" for count in (each.incomplete, each.failed, each.faults))
            row.append(results.unit.texts(each.ranked_by, None, None)[0])
    return Table(TABLES["standings"], rows)


def _percent(chance: float | None) -> str:
    if chance is None:
        return "none"
    return ">99.9%" if chance > 0.999 else "<0.1%" if chance < 0.001 else f"{chance:.1%}"


def _cross_table(results: Results) -> Table:
    rows = [["Player", "Against", *_score_heads(results), "LOS", "Pairs"]]
    rows[0] += ["Pairs scoring 0, ½, 1, 1½, 2"] if results.unit.is_elo else []
    for cell in results.cross_table:
        bins = [", ".join(map(str, cell.bins))] if cell.bins else []
        rows.append([cell.name, cell.opponent, *_scores(results, cell), _percent(cell.los), f"{cell.pairs:,}", *bins])
    return Table(TABLES["cross_table"], rows)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "none"
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:,.1f} {unit}"


def _amount(amount: float | None) -> str:
    return "unknown" if amount is None else f"{amount:,}" if isinstance(amount, int) else f"{amount:,.6g}"


def _style(results: Results) -> Table:
    styles = [key for key in STYLES if any(key in each.style for each in results.standings)]
    used = sorted({key for each in results.standings for key in each.usage})
    rows = [["Player", *(STYLES[key][0] for key in styles), "Decisions", "Time each", *used, "Endings"]]
    for each in results.standings:
        style = ("none" if each.style.get(key) is None else format(each.style[key], STYLES[key][1]) for key in styles)
        usage = (_amount(each.usage[key]) if key in each.usage else "" for key in used)
        endings = ", ".join(f"{reason} {count:,}" for reason, count in each.endings.items())
        rows.append([each.name, *style, f"{each.decisions:,}", _duration(each.seconds_per_decision), *usage, endings])
    return Table(TABLES["style"], rows)


def _troubles(results: Results) -> Table:
    rows = ([f"{each.games:,}", each.status, each.name or "nobody", each.reason] for each in results.troubles)
    return Table("Unfinished games", [["Games", "Status", "Caused by", "Reason"], *rows])


def tables(results: Results) -> Iterator[Table]:
    """Those that have something to show."""
    for build in _standings, _cross_table, _style, _troubles:
        title, rows = build(results)
        if len(rows) > 1:
            yield Table(title, [[printable(cell) for cell in row] for row in rows])


def headline(results: Results) -> str:
    games = f"{results.completed:,} completed, {results.incomplete:,} incomplete, {results.failed:,} failed"
    return f"{results.pairs:,} complete pairs; games: {games}"


def _sprt(test: SprtResult) -> str:
    outcome = f"{test.verdict} accepted" if test.verdict else "no verdict yet"
    return (
        f"SPRT of {test.name} against {test.opponent}, H0 {test.elo0:+g} Elo, H1 {test.elo1:+g} Elo: {outcome}. "
        f"LLR {test.llr:.2f} ({test.lower:.2f}, {test.upper:.2f})."
    )


def remarks(results: Results) -> list[str]:
    return [printable(line) for line in ([_sprt(results.sprt)] if results.sprt else []) + results.notes]


def game_title(results: Results) -> str:
    """A game's spec may hold a whole program, or a whole table of payoffs."""
    title = shortened(results.game)
    return printable(title if len(title) <= TITLE_LENGTH else f"{title[:TITLE_LENGTH]}…")


def as_text(results: Results, hidden: Container[str] = ()) -> str:
    """Without the tables that have the `hidden` titles."""
    parts = [f"{game_title(results)}: {headline(results)}"]
    parts += (f"{title}\n{table(rows)}" for title, rows in tables(results) if title not in hidden)
    return "\n\n".join([*parts, "\n".join(remarks(results))]).rstrip()
