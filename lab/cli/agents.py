"""`gamelab train`, `gamelab evaluate` and `gamelab ladder`."""

import contextlib
import itertools
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from .output import GameSpec, Json, Seed, plain, progress_bar, report


@contextlib.contextmanager
def _claimed(path: Path) -> Iterator[bool]:
    """Keeps other runs from saving to this path while the block lasts. False if one already does."""
    from .. import locks

    claim = path.with_name(f".{path.name}.lock")
    with locks.held(claim) as ours:
        try:
            yield ours
        finally:
            if ours:
                with contextlib.suppress(OSError):
                    claim.unlink()


@contextlib.contextmanager
def _destination(out: Path | None, stem: str) -> Iterator[Path]:
    """Where the model goes: `out`, or else the first name that no file or other run has."""
    from ...envs import SpecError
    from ...wrappers.sb3_player import model_path

    for number in itertools.count(1):
        path = model_path(out or f"{stem}{f'-{number}' if number > 1 else ''}.zip")
        with _claimed(path) as ours:
            if ours and (out or not path.exists()):
                yield path
                return
        if out:
            raise SpecError(f"Another run is about to save to {str(path)!r}. Wait for it, or give another --out.")


def _remark(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def train(
    game: GameSpec,
    opponent: Annotated[list[str] | None, typer.Option(help="Repeat it to meet several. 'self' is self-play.")] = None,
    steps: Annotated[int | None, typer.Option(help="Stop after this many steps; a million by default.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Stop after this long.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to save. By default a new file named after the game.")] = None,
    folder: Annotated[
        Path | None, typer.Option(help="For checkpoints, logs and a plot. Self-play has one beside the model.")
    ] = None,
    envs: Annotated[int | None, typer.Option(help="How many games run at once.")] = None,
    policy: Annotated[str | None, typer.Option(help="The network: dense, sparse, chess or lines.")] = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Train a PPO agent and save it. If the run has a folder, the same command resumes it."""
    from ...envs import load_game
    from ...envs.core.spec import Spec
    from ..training import ppo

    loaded = load_game(game)
    with contextlib.ExitStack() as stack, warnings.catch_warnings():
        path = stack.enter_context(_destination(out, loaded.game_type.short_name))
        if folder := ppo.run_folder(opponent, path, folder):
            _remark(f"Resuming from {folder}" if any(folder.glob("*.pt")) else f"Keeping checkpoints in {folder}")
        began, progress = time.monotonic(), stack.enter_context(progress_bar("Training", 1))
        warnings.showwarning = lambda message, *_, **__: _remark(f"Warning: {message}")
        model = ppo.train(
            loaded,
            opponent or None,
            steps=steps,
            seconds=seconds,
            path=path,
            folder=folder,
            num_envs=envs,
            policy=policy,
            seed=seed,
            progress=progress,
        )
    took, player = time.monotonic() - began, str(Spec("sb3", {"path": str(path)}))
    seed = model.seed if seed is None else seed
    data = {"path": str(path), "player": player, "steps": model.num_timesteps, "seconds": took, "seed": seed}
    text = f"Trained for {model.num_timesteps:,} steps in {took:.0f} s from seed {seed}. The agent is {player}"
    if folder:
        text += f"\nIts strength over time is in {folder / 'strength.png'}"
    report(as_json, data | {"folder": folder and str(folder)}, text)


def evaluate(
    game: GameSpec,
    player: Annotated[str, typer.Argument(help="The player to measure, such as 'sb3(path=holdem.zip)'.")],
    opponents: Annotated[list[str] | None, typer.Argument(help="To measure it against; random by default.")] = None,
    pairs: Annotated[int, typer.Option(help="Seat-swapped pairs of games against each.")] = 1000,
    opening: Annotated[int | None, typer.Option(help="Random decisions that open each pair.")] = None,
    max_steps: Annotated[int | None, typer.Option(help="Count longer games as incomplete.")] = None,
    threads: int = 1,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Measure a player's return per game, with a 95% interval. JSON output has one line for each opponent."""
    from ...envs import load_opponent
    from ...envs.core.seeds import checked_seed
    from ..evaluation.pairs import evaluate as run

    seed, measured = checked_seed(seed), True
    subject, *others = (load_opponent(spec, game) for spec in [player, *(opponents or ["random"])])
    for other in others:
        with progress_bar("Evaluating", pairs) as progress:
            result = run(
                game,
                subject,
                other,
                pairs=pairs,
                seed=seed,
                opening=opening,
                max_steps=max_steps,
                threads=threads,
                progress=progress,
            )
        report(as_json, result.to_dict(), result)
        measured &= result.mean is not None
    if not measured:
        raise typer.Exit(1)


def ladder(
    game: GameSpec,
    players: Annotated[list[str] | None, typer.Argument(help="Weakest first. By default, the game's own.")] = None,
    pairs: Annotated[int, typer.Option(help="Seat-swapped pairs of games for each rung.")] = 200,
    threads: int = 1,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Measure each player against the one below, or in a general-sum game against the whole field."""
    from ...envs import load_game
    from ...envs.core.seeds import checked_seed
    from ...envs.core.text import table
    from ..evaluation import ladder as ladders

    loaded, seed, results = load_game(game), checked_seed(seed), []
    names, by_field = players or ladders.rungs_of(loaded), loaded.utility_sum() is None
    with progress_bar("Climbing", len(names) - (not by_field)) as progress:
        for result in ladders.ladder(loaded, names, pairs=pairs, seed=seed, threads=threads):
            results.append(result)
            progress(len(results))
    rows, notes = [["Player", "Against", "Return", "95% interval", "Pairs"]], []
    field = "the field" if loaded.num_players() > 1 else "nobody"
    for name, below, each in zip(names[not by_field :], names, results, strict=False):
        mean = "none" if each.mean is None else f"{each.mean:+.4g}"
        interval = "none" if each.low is None else f"{each.low:+.4g} to {each.high:+.4g}"
        rows.append([name, field if by_field else below, mean, interval, f"{each.pairs:,}"])
        if each.incomplete:
            notes.append(f"{name}: {each.incomplete:,} games were cut off by a limit.")
        notes += (f"{name}: {count:,} games failed. {reason}" for reason, count in each.failures.items())
    report(as_json, [each.to_dict() for each in results], "\n".join([table(rows), *notes, f"seed {seed}"]))
    if any(each.mean is None for each in results):
        raise typer.Exit(1)
