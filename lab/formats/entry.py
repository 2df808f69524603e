"""What the readers make, and the writers take."""

import codecs
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import msgspec

from ...envs import Game, SpecError, Unsupported
from ...envs.core.opponent import Choice
from ..matches import records, transitions
from ..matches.draft import Draft, default_limits, new_setup
from ..matches.reader import Reader
from ..matches.records import IMPORTED, Chunk, Outcome, Record, Seat, Step, encode
from ..process.store import Intent

MAX_GAME = 2**24  # characters
UNFINISHED, RECORDED = "unfinished", "recorded"

Lines = Iterable[tuple[int, str]]  # numbered from 1

# PGN's standard says Latin-1, and most of today's files are UTF-8.
OR_LATIN_1 = "gamelab.latin-1"
codecs.register_error(OR_LATIN_1, lambda e: (e.object[e.start : e.end].decode("latin-1"), e.end))  # type: ignore


class Source(msgspec.Struct, omit_defaults=True, frozen=True):
    """The details of an imported match's origin."""

    format: str = ""
    tags: dict[str, str] = {}
    literals: list[str] = []  # the tags whose text is a TOML value other than a string
    scale: Annotated[int, msgspec.Meta(ge=1, le=10**8)] = 1  # chips to one unit of the file's amounts
    original: dict[str, Any] | None = None  # for a match that a lab played: its origin, id and time there


class Entry(NamedTuple):
    """A match that is ready to store."""

    record: Record
    chunks: list[Chunk]
    claims: tuple[int, ...] = ()  # its ids in the labs that exported it
    processes: Sequence[tuple[Intent, dict[str, bytes]]] = ()  # each with its evidence

    def fingerprint(self) -> bytes:
        """The same for the same game, however its file was saved."""
        setup, birth, standing = self.record.setup, self.record.birth, self.record.head.standing
        streams = None if birth.foreign else (birth.seed, birth.episode)
        facts = setup.game, setup.seats, birth.source, streams, birth.start, standing
        digest = hashlib.blake2b(msgspec.json.encode(facts, order="sorted"), digest_size=16)
        for chunk in self.chunks:
            digest.update(records.inflated(chunk))
        for process in self.processes:  # a late answer or a reconciliation changes these alone
            digest.update(encode(process))
        return digest.digest()


def source_of(record: Record) -> Source:
    try:
        return msgspec.convert(record.birth.source, Source) if record.birth.origin == IMPORTED else Source()
    except msgspec.ValidationError as error:
        raise SpecError(f"The origin of match {record.id} is damaged: {error}.") from error


def claims_in(text: object) -> tuple[int, ...]:
    word = str(text)
    return (int(word),) if word.isascii() and word.isdecimal() and len(word) <= 18 else ()


def replayed(
    game: Game, names: Iterable[str], script: Sequence[int], source: Source, notes: Mapping[int, Choice] | None = None
) -> Draft:
    """A match of these actions and chance outcomes. Its seed deals what they leave open, as after a fold."""
    setup = new_setup(game, (Seat(name, "external") for name in names), default_limits(game))
    seed = int.from_bytes(hashlib.blake2b(encode(script), digest_size=16).digest())
    details = msgspec.to_builtins(source)
    draft = Draft.new(game, setup, seed, script, origin=IMPORTED, source=details, choices=notes)
    if draft.standing.status == "truncated" and (
        draft.standing.reason == transitions.BYTE_LIMIT or len(draft.playout.state.turns()) < len(script)
    ):
        raise Unsupported(f"It passes the limit of {setup.limits.decisions:,} decisions or {setup.limits.bytes:,} B.")
    return draft


def closed(draft: Draft, outcome: Outcome | None, claims: tuple[int, ...], deals: Sequence[int] = ()) -> Entry:
    """A replayed game, ended where its file ends. `outcome` is kept unless the rules gave the same."""
    if draft.standing.status in ("ready", "truncated"):
        stopped = transitions.become(draft.standing, "stopped", outcome.reason if outcome else UNFINISHED)
        draft.standing = stopped.but(outcome=outcome)
    elif outcome and outcome.returns != draft.head.latest.returns:
        draft.standing = draft.standing.but(outcome=outcome)
    chunks, record = draft.prepare(), draft.record
    return Entry(record.but(birth=record.birth.but(deals=tuple(deals))), chunks, claims)


def checked_steps(reader: Reader, record: Record) -> Iterator[Step]:
    return reader.advance(record, reader.start(record), record.head.standing.decisions)


def result_of(record: Record) -> list[float] | None:
    """The recorded returns, or else the rules' if the game was played out."""
    standing = record.head.standing
    if standing.outcome:
        return standing.outcome.returns
    return record.head.latest.returns if standing.status == "completed" else None


def is_from(record: Record, format: str) -> bool:
    """Whether it was read from this format, and so is known again by its content, without its id."""
    return record.birth.foreign and source_of(record).format == format
