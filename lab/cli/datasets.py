"""`gamelab dataset`"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .matches import DB, Db, Principal, opened
from .output import Json, progress_bar, report

if TYPE_CHECKING:
    from .. import Match


def _counted(matches: Iterable["Match"], progress: Callable[[float], None]) -> Iterator["Match"]:
    for done, match in enumerate(matches):
        progress(done)
        yield match


def dataset(
    out: Annotated[Path, typer.Argument(help="A .npz file, or with --minari a new folder such as games-v0.")],
    ids: Annotated[list[str] | None, typer.Argument(help="Matches. By default, all that the options select.")] = None,
    game: Annotated[str | None, typer.Option(help="A name, or a spec for exact parameters.")] = None,
    origin: Annotated[str | None, typer.Option(help="As in 'match list'.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many of the newest matches.")] = None,
    player: Annotated[str | None, typer.Option(help="Only this player's decisions.")] = None,
    seat: Annotated[int | None, typer.Option(help="Only this seat's decisions.")] = None,
    unfinished: Annotated[bool, typer.Option("--unfinished", help="Also take matches without a result.")] = False,
    minari: Annotated[bool, typer.Option("--minari", help="Write a Minari dataset.")] = False,
    max_bytes: Annotated[int | None, typer.Option(help="The memory that a .npz may need. 4 GiB by default.")] = None,
    db: Db = DB,
    principal: Principal = "local",
    as_json: Json = False,
) -> None:
    """Save matches' observations, masks, actions, rewards and returns, for imitation and offline learning."""
    from ...envs import SpecError
    from ...envs.core.files import as_path, replacing
    from ..formats import datasets
    from ..formats.datasets_minari import save_minari

    if ids and (game or origin or limit):
        raise SpecError("Give either ids, or --game, --origin and --limit.")
    if not minari and out.suffix.lower() != ".npz":
        raise SpecError(f"The file's name must end in .npz, unlike {str(out)!r}. For a Minari folder, add --minari.")
    options: dict[str, Any] = {"seat": seat, "player": player, "unfinished": unfinished}
    with opened(db, principal) as lab:
        found = [*map(lab.get, ids)] if ids else lab.matches(game=game, player=player, origin=origin, limit=limit)
        with progress_bar("Reading matches", len(found)) as progress:
            if minari:
                saved = save_minari(_counted(found, progress), out, **options)
                counts = int(saved.total_steps), int(saved.total_episodes), saved.storage.metadata["left_out"]
            else:
                with replacing(as_path(out)) as file:
                    most = datasets.MAX_BYTES if max_bytes is None else max_bytes
                    data = datasets.dataset(_counted(found, progress), max_bytes=most, **options)
                    data.write(file)
                counts = len(data), len(data.final_observations), data.left_out
    decisions, episodes, left_out = counts
    words = f"Wrote {decisions:,} decisions in {episodes:,} episodes to {out}."
    words += "".join(f"\nEpisodes left out, {cause.replace('_', ' ')}: {count:,}" for cause, count in left_out.items())
    report(as_json, {"path": str(out), "decisions": decisions, "episodes": episodes, "left_out": left_out}, words)
