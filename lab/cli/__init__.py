"""The `gamelab` command. Subcommands import what they need when they run, which keeps `--help` fast."""

import gc
import io
import sys

import typer

from . import agents, datasets, formats, formulas, games, matches, processes, replay, serve, solvers, tournaments
from .output import STYLE

app = typer.Typer(help="Train agents, evaluate them, and record and replay matches.", add_completion=False, **STYLE)
app.command()(games.games)
app.command()(games.play)
app.command()(agents.train)
app.command()(agents.evaluate)
app.command()(agents.ladder)
app.add_typer(tournaments.app, name="tournament")
app.command()(solvers.solve)
app.command()(solvers.exploitability)
app.add_typer(matches.app, name="match")
app.add_typer(processes.app, name="process")
app.command()(replay.replay)
app.command()(serve.serve)
app.command("import")(formats.import_files)
app.command()(formats.export)
app.command()(datasets.dataset)
app.command()(formulas.check)


def main() -> None:
    gc.set_threshold(10_000)  # importing numba makes many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the locale may lack a character of a report
    try:
        app(prog_name="gamelab")
    except Exception as error:
        from ...envs import GamelabError
        from .output import plain

        if not isinstance(error, GamelabError):
            raise
        sys.exit(f"Error: {plain(str(error))}")
