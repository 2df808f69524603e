"""Strength over time, with a panel for each opponent."""

import io
import math
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from ...envs import SpecError
from ..tournaments.plots import BLUE, GREY, SETTINGS
from .callback import Strength

ACROSS, TITLE_LENGTH = 3, 36


def _panel(axes: Any, points: list[Strength]) -> None:
    last = points[-1].result
    steps, mean, low, high = np.array([[at, each.mean, each.low, each.high] for at, _, each in points], float).T
    if last.unit.is_elo:  # the share of points stays finite at a perfect score
        mean, low, high = (50 + 50 * each for each in (mean, low, high))
        axes.set(ylim=(-2, 102), ylabel="% of points")
    else:
        axes.set(ylabel="return per game")
    axes.axhline(50 if last.unit.is_elo else 0, color=GREY, linewidth=1)
    axes.fill_between(steps, low, high, color=BLUE, alpha=0.18, linewidth=0)
    axes.vlines(steps, low, high, color=BLUE, alpha=0.3, linewidth=1)
    axes.plot(steps, mean, "o-", color=BLUE, markersize=3)
    axes.set(xlabel="steps", title="" if last.seats == 1 else f"against {points[-1].opponent}"[:TITLE_LENGTH])
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(color="#edf0f3")
    axes.set_axisbelow(True)


def picture(history: Sequence[Strength]) -> bytes:
    """A PNG."""
    if not history:
        raise SpecError("There is nothing to plot, as the model has not been evaluated yet.")
    curves: dict[str, list[Strength]] = {}
    for point in history:
        curves.setdefault(point.opponent, []).append(point)
    rows, columns = math.ceil(len(curves) / ACROSS), min(len(curves), ACROSS)
    with matplotlib.rc_context(SETTINGS):
        figure = Figure(figsize=(max(5.5, 3.8 * columns), 0.4 + 2.8 * rows), layout="constrained")
        figure.suptitle("Strength, with 95% intervals")
        for number, points in enumerate(curves.values(), 1):
            axes = figure.add_subplot(rows, columns, number)
            _panel(axes, points)
            axes.set_xlim(0, 1.03 * max(point.steps for point in history) or 1)
        figure.savefig(content := io.BytesIO(), format="png", dpi=120)
    return content.getvalue()
