"""The command that writes the speed page. Nothing here is timed."""

import pkgutil

from PIL import Image

from benchmarks import page, plot
from benchmarks.cases import SECTIONS
from benchmarks.tables import GRIDS, TABLES, Table


def test_the_speed_page_has_every_row_that_is_measured_and_no_other():
    assert list(page.read()) == [(table.title, title) for table in TABLES for title in table.rows]


def test_every_contender_exists():
    calls = [call for cases in SECTIONS.values() for case in cases for call in (case.ours, *case.peers.values())]
    calls += [call for grid in GRIDS for row in grid.rows.values() for call in row if call]
    assert all(callable(pkgutil.resolve_name(f"benchmarks.{name}")) for name in {call[0] for call in calls})


def test_writing_some_rows_keeps_the_others_and_the_text(tmp_path):
    path = tmp_path / "speed.md"
    path.write_text(f"Before\n{page.BEGIN}{page.END}\nAfter\n")
    page.write([Table("Steps", ("1", "64"), dict.fromkeys("abc"))], {("Steps", t): [t, ""] for t in "abc"}, path)
    page.write([Table("Steps", ("1", "64"), dict.fromkeys("ba"))], {("Steps", "b"): ["5", "6"]}, path)
    table = "### Steps\n\n| Work | 1 | 64 |\n|---|--:|--:|\n| b | 5 | 6 |\n| a | a |  |\n"
    assert path.read_text() == f"Before\n{page.BEGIN}\n{table}\n{page.END}\nAfter\n"


def test_the_plot_colours_a_row_by_whether_it_met_its_target(tmp_path):
    section, cases = next(iter(SECTIONS.items()))
    for verdict, colour, other in [("20x", plot.MET, plot.MISSED), ("20x (missed)", plot.MISSED, plot.MET)]:
        plot.draw({(section, cases[0].title): ["1", "", "19x", verdict]}, tmp_path / "speed.png")
        picture = Image.open(tmp_path / "speed.png").convert("RGB")
        areas = {"#" + bytes(rgb).hex(): count for count, rgb in picture.getcolors(2**24)}
        assert areas[colour] > 10 * areas[other]  # the legend has both
