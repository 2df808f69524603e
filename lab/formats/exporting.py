"""Writing a selection of matches to a file."""

import contextlib
import io
from array import array
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ...envs import SpecError, Unsupported
from ...envs.core.errors import listing, shown
from ...envs.core.files import replacing
from ..matches.listing import Matches
from ..matches.match import Match
from ..matches.reader import Reader, match_number
from . import kinds
from .reading import is_path, name_of


def _number(reader: Reader, match: Any) -> int:
    if isinstance(match, Match) and match.seat is not None:
        raise SpecError("An export hides nothing, so it is not made of a seat's match. Use that match's to_dict().")
    if isinstance(match, Match) and match._reader.path != reader.path:
        raise SpecError(f"Match {match.id} belongs to the lab {str(match._reader.path)!r}.")
    return match_number(match)


def _selected(reader: Reader, matches: Any, format: kinds.Format) -> Iterable[int]:
    """A lab's list runs newest first, and a file oldest first."""
    if matches is None:
        matches = Matches(reader, format.game, None, None, None, None)
    if isinstance(matches, Matches):
        return reversed(array("q", (_number(reader, match) for match in matches)))
    several = isinstance(matches, Iterable) and not isinstance(matches, str | bytes)
    return (_number(reader, match) for match in (matches if several else [matches]))


@contextlib.contextmanager
def _writer(file: Any) -> Iterator[Callable[[str], object]]:
    if isinstance(file, io.TextIOBase):
        yield file.write
    elif is_path(file):
        path = Path(name_of(file))
        try:
            with replacing(path) as draft:
                yield lambda text: draft.write(text.encode())
        except OSError as error:
            raise SpecError(f"Cannot write {str(path)!r}: {error.strerror}.") from error
    elif hasattr(file, "write"):
        yield lambda text: file.write(text.encode())
    else:
        raise SpecError(f"Give a path or an open file, not {shown(file)}.")


def export_file(
    reader: Reader, file: Any, matches: Any, format: str | None, progress: Callable[[int], None] | None
) -> int:
    if (kind := kinds.named(format, name_of(file))) is None:
        raise SpecError(f"Give a format ({listing(kinds.FORMATS)}), or end the name with {listing(kinds.SUFFIXES)}.")
    count = 0
    with _writer(file) as write:
        for count, match in enumerate(_selected(reader, matches, kind), 1):
            record = reader.record(match)
            if kind.game not in (None, record.setup.name):
                raise Unsupported(f"Match {match} is {record.setup.name}, and {kind.name} holds only {kind.game}.")
            if kind.single and count > 1:
                raise SpecError(f"{kind.name} holds one match. Choose one, or use {'phhs' if kind.game else 'jsonl'}.")
            for text in kind.write(reader, record, count):
                write(text)
            if progress:
                progress(count)
        if not count and is_path(file):
            raise SpecError(f"There are no {f'{kind.game} ' if kind.game else ''}matches to export.")
    return count
