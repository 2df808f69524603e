"""`gamelab solve` and `gamelab exploitability`."""

import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .output import GameSpec, Json, progress_bar, report

if TYPE_CHECKING:
    from ...envs import Game
    from ...envs.solvers.table import PolicyTable

ITERATIONS = 1000
SHOWN_ROWS = 60


def _numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{round(value, 12) + 0.0:.6g}" for value in values)


def _mix(probabilities: Mapping[str, float]) -> str:
    return ", ".join(f"{move} {p:.4f}" for move, p in probabilities.items() if p >= 0.00005)


def _assessment(game: "Game", policy: Any, samples: int | None) -> tuple[dict[str, Any], str]:
    from ...envs.core import text
    from ...envs.solvers.values import assess

    returns, responses, gain, mean_gain = assess(game, policy, samples)
    samples = getattr(gain, "samples", None)
    data = {"returns": returns, "best_responses": responses, "nash_conv": gain, "exploitability": mean_gain}
    rows = {"Value by seat": returns, "Best responses": responses, "NashConv": [gain], "Exploitability": [mean_gain]}
    words = text.table([title, _numbers(values)] for title, values in rows.items())
    if samples:
        words += f"\nThese are estimates, from {samples:,} of the player's decisions in each information state."
    return {"game": str(game), **data, "samples": samples}, words


def _strategy(table: "PolicyTable") -> str:
    from ...envs.core import text

    tree, rows = table.tree, [["Seat", "Information state", "Plays"]]
    for infoset in tree.of(range(tree.seats))[:SHOWN_ROWS]:
        state, seat = tree.state(infoset), tree.infosets.seat.item(infoset)
        moves = {state.action_to_move(action, seat)[0]: p for action, p in table.row(infoset).items()}
        rows.append([str(seat), " ".join(tree.texts[infoset].split()), _mix(moves)])
    rest = len(table) - SHOWN_ROWS
    return text.table(rows) + f"\n... and {rest:,} more, which --out and --json give." * (rest > 0)


def _by_equilibria(game: "Game") -> tuple["PolicyTable", dict[str, Any], str]:
    from ...envs.core import text
    from ...envs.solvers.matrix import equilibria
    from ...envs.solvers.table import PolicyTable

    found, state = equilibria(game), game.new_initial_state()
    first = {state.information_state_string(seat): mix for seat, mix in enumerate(found[0].strategies)}
    rows = [["Seat 0 plays", "Seat 1 plays", "Returns"]]
    rows += ([*map(_mix, each.strategies), _numbers(each.returns)] for each in found)
    return PolicyTable(game, first), {"equilibria": [each._asdict() for each in found]}, text.table(rows)


def _by_cfr(game: "Game", iterations: int, algorithm: str) -> tuple["PolicyTable", dict[str, Any], str]:
    from ...envs.solvers import cfr

    with progress_bar("Solving", iterations) as progress:
        table = cfr.solve(game, iterations, algorithm, progress=progress)
    return table, {"algorithm": algorithm, "iterations": iterations}, _strategy(table)


def solve(
    game: GameSpec,
    iterations: Annotated[int | None, typer.Option(help=f"{ITERATIONS:,} by default.")] = None,
    algorithm: Annotated[str | None, typer.Option(help="cfr+, the default, or cfr.")] = None,
    out: Annotated[Path | None, typer.Option(help="Save the strategy, for the player table(file=...).")] = None,
    as_json: Json = False,
) -> None:
    """Solve a small game, and print the strategy, its value and its exploitability.

    One round of a two-player matrix game gets its exact equilibria, unless --iterations or --algorithm asks for CFR.
    """
    from ...envs import load_game
    from ...envs.core.files import as_path, replacing
    from ...envs.games.matrix.game import MatrixGame

    loaded = load_game(game)
    is_table = isinstance(loaded, MatrixGame) and not loaded.repeats and loaded.num_players() == 2
    with replacing(as_path(out)) if out else contextlib.nullcontext() as file:
        if is_table and iterations is None and algorithm is None:
            table, method, strategy = _by_equilibria(loaded)
        else:
            count = ITERATIONS if iterations is None else iterations
            table, method, strategy = _by_cfr(loaded, count, algorithm or "cfr+")
        if file:
            file.write(table.to_json().encode())
    data, words = _assessment(loaded, table, None)
    report(as_json, {**data, **method, "policy": dict(table)} if as_json else None, f"{strategy}\n\n{words}")


def exploitability(
    game: GameSpec,
    player: Annotated[str, typer.Argument(help="Such as 'nash', 'table(file=kuhn.json)' or 'sb3(path=kuhn.zip)'.")],
    samples: Annotated[int | None, typer.Option(help="Decisions in each place, if it gives no probabilities.")] = None,
    as_json: Json = False,
) -> None:
    """Measure what best responses gain against a player of a small game."""
    from ...envs import load_game

    with progress_bar("Measuring", None):
        data, words = _assessment(load_game(game), player, samples)
    report(as_json, {**data, "player": player}, words)
