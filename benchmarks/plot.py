"""Each row that has a target, as a bar beside a mark at the target."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from .cases import SECTIONS
from .page import Figures

MET, MISSED, INK = "#2f7fbf", "#e08a2e", "#222222"
TICKS = [0.3, 1, 3, 10, 30, 100, 300]


def draw(figures: Figures, path: Path) -> None:
    rows = [
        (case.title, figures[section, case.title], case.target)
        for section, cases in SECTIONS.items()
        for case in cases
        if case.target and (section, case.title) in figures
    ]
    figure = Figure((10, 1.2 + 0.23 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, (_, (*_, shown, verdict), target) in enumerate(rows):
        ratio = float(shown.removesuffix("x").replace(",", ""))
        axes.barh(place, ratio, 0.7, color=MISSED if "missed" in verdict else MET)
        axes.plot([target, target], [place - 0.45, place + 0.45], color=INK)
        axes.text(1.08 * max(ratio, target), place, shown, va="center", fontsize=8)
    axes.set(xscale="log", xlim=(0.25, 600), ylim=(len(rows) - 0.4, -0.6), xlabel="Times the rate of the fastest peer")
    axes.set_xticks(TICKS, [f"{tick:g}x" for tick in TICKS])
    axes.set_yticks(range(len(rows)), [title for title, *_ in rows], fontsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    keys = [Patch(color=MET), Patch(color=MISSED), Line2D([], [], color=INK, marker="|", markersize=10, linestyle="")]
    axes.legend(keys, ["Met", "Missed", "Target"], loc="lower right", frameon=False)
    figure.savefig(path, dpi=110)
