"""The plots of a report, as SVG."""

import io
import re
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ..evaluation.units import Estimate
from .layout import printable
from .results import Results

BLUE, ORANGE, GREY = "#2563a8", "#d9822b", "#9aa5b1"
BINS = {"0": "#b5483a", "½": "#e5a79b", "1": "#d5dae0", "1½": "#94b8df", "2": BLUE}
LABEL_LENGTH, MAX_BARS, MAX_WRITTEN = 32, 30, 12
SETTINGS: Any = {
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gamelab",  # the same results give the same page
    "font.size": 9,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def _label(name: str) -> str:
    name = printable(name)
    return name if len(name) <= LABEL_LENGTH else f"{name[: LABEL_LENGTH // 2]}…{name[1 - LABEL_LENGTH // 2 :]}"


def _figure(rows: int, height: float = 0.38) -> Figure:
    return Figure(figsize=(10.5, 1.1 + height * rows), layout="constrained")


def _whiskers(axes: Any, estimates: Sequence[Estimate | None], shift: float, colour: str, label: str) -> None:
    for row, each in enumerate(estimates):
        if each and each.mean is not None:
            axes.plot(each.mean, row + shift, "o", color=colour, markersize=5, label=label)
            label = ""
            if each.low is not None and each.high is not None:
                axes.hlines(row + shift, each.low, each.high, colour, linewidth=2)


def _intervals(results: Results) -> Figure:
    standings, figure = results.standings, _figure(len(results.standings))
    scores, ratings = figure.subplots(1, 2, sharey=True)
    shift = 0.14 * any(each.adjusted for each in standings)
    if results.unit.is_elo:  # the share of points stays finite at a perfect score
        shares = [[None if end is None else 50 + 50 * end for end in (s.mean, s.low, s.high)] for s in standings]
        _whiskers(scores, [Estimate(*share) for share in shares], 0, BLUE, "")
    else:
        _whiskers(scores, [each.score for each in standings], -shift, BLUE, "raw")
    if shift:
        _whiskers(scores, [each.adjusted for each in standings], shift, ORANGE, "all-in adjusted")
        scores.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
    _whiskers(ratings, [each.rating for each in standings], 0, BLUE, "")
    scores.set_yticks(range(len(standings)), [_label(each.name) for each in standings])
    scores.set(xlabel="% of points" if results.unit.is_elo else results.unit.name, ylim=(len(standings) - 0.5, -0.5))
    ratings.set(xlabel="Bradley-Terry rating")
    for axes in scores, ratings:
        axes.grid(axis="x", color="#edf0f3")
    return figure


def _grid(results: Results) -> Figure:
    names = [each.name for each in results.standings]
    figure, means = (
        _figure(len(names) + 2, 0.55 if len(names) <= MAX_WRITTEN else 0.22),
        np.full([len(names)] * 2, np.nan),
    )
    axes, cells = figure.subplots(), [cell for cell in results.cross_table if cell.mean is not None]
    for cell in cells:
        row, column = names.index(cell.name), names.index(cell.opponent)
        means[row, column] = cell.mean
        if len(names) <= MAX_WRITTEN:
            score, reach = results.unit.texts(cell.mean, cell.low, cell.high)
            fits = len(names) <= MAX_WRITTEN // 2
            axes.text(column, row, f"{score}\n{reach}" if fits else score, ha="center", va="center")
    # The colours stop short of the map's dark ends, so that black text can be read on all of them.
    middle, spread = np.nanmean(means), 1.8 * np.nanmax(np.abs(means - np.nanmean(means))) or 1
    places, labels = np.arange(len(names)), [*map(_label, names)]
    axes.pcolormesh(
        places, places, means, cmap="RdBu", vmin=middle - spread, vmax=middle + spread, edgecolors="white", linewidth=2
    )
    axes.set_xticks(places, labels, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, labels)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure


def _bins(results: Results) -> Figure:
    ranks = {each.name: each.rank for each in results.standings}
    cells = [cell for cell in results.cross_table if cell.pairs and ranks[cell.name] < ranks[cell.opponent]][:MAX_BARS]
    figure, shares = _figure(len(cells)), np.array([100 * np.array(cell.bins) / cell.pairs for cell in cells])
    axes, lefts = figure.subplots(), shares.cumsum(axis=1) - shares
    for at, (points, colour) in enumerate(BINS.items()):
        axes.barh(range(len(cells)), shares[:, at], 0.7, lefts[:, at], color=colour, label=points)
    axes.set_yticks(range(len(cells)), [f"{_label(cell.name)} against {_label(cell.opponent)}" for cell in cells])
    axes.set(xlabel="% of pairs", xlim=(0, 100), ylim=(len(cells) - 0.5, -0.5))
    axes.legend(frameon=False, ncols=len(BINS), loc="lower left", bbox_to_anchor=(0, 1))
    return figure


def _svg(figure: Figure) -> str:
    """Without the prolog and the namespaces, which HTML does not need."""
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    opening, rest = text.getvalue().partition("<svg")[2].split(">", 1)
    return "<svg" + re.sub(r' xmlns(:\w+)?="[^"]*"', "", opening) + f' role="img">{rest}'


def plots(results: Results) -> list[tuple[str, str]]:
    """Each plot's title, and its SVG."""
    if not results.pairs:
        return []
    makers = {"Scores and ratings": _intervals, f"Row against column, {results.unit.name}": _grid}
    if results.unit.is_elo:
        makers["Points in a pair"] = _bins
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, with its own fonts
        return [(title, _svg(make(results))) for title, make in makers.items()]
