"""`Lab`'s methods for files. They import the formats when they run, so that matches start without them."""

import os
from collections.abc import Callable, Iterable
from typing import IO, TYPE_CHECKING, Any

from ...envs import Game, SpecError
from ...envs.core.errors import shown
from ..matches.match import Match
from ..matches.reader import Reader

if TYPE_CHECKING:
    from .report import Imported

File = str | os.PathLike[str] | IO[Any]
Progress = Callable[[int], None] | None


def _checked(progress: Progress) -> Progress:
    if progress is not None and not callable(progress):
        raise SpecError(f"progress must be a function that takes a number, not {shown(progress)}.")
    return progress


class FormatCommands:
    _reader: Reader

    def import_file(
        self,
        file: File | bytes,
        *,
        format: str | None = None,
        game: Game | str | None = None,
        encoding: str = "utf-8",
        progress: Progress = None,
    ) -> "Imported":
        """Replay a file's games, and store those that the lab does not have. A bad one is refused; the rest come in.

        `format` is pgn, phh, phhs, acpc, openspiel or jsonl; by default the name or the first line tells. `game` gives
        the stacks and blinds of an ACPC log. `progress` gets the number of characters read.
        """
        from .importing import import_file

        return import_file(self._reader, file, format, game, encoding, _checked(progress))

    def export_file(
        self,
        file: File,
        matches: Iterable[Match | str] | Match | str | None = None,
        *,
        format: str | None = None,
        progress: Progress = None,
    ) -> int:
        """Write matches, by default all of the format's game, and return how many. A failure leaves a path as it was.

        Nothing is hidden. `progress` gets the number of matches written.
        """
        from .exporting import export_file

        return export_file(self._reader, file, matches, format, _checked(progress))
