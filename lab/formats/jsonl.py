"""Our own record: one JSON object on a line for each match, with all that the lab keeps of it but its seals."""

from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec.structs import asdict

from ...envs import SpecError
from ...envs.core.errors import shown
from ...envs.core.registry import is_self_contained
from ...envs.core.spec import parse_spec
from ..matches import records, transitions
from ..matches.draft import chosen_limits, new_setup
from ..matches.errors import Damaged, RulesUnavailable
from ..matches.reader import Reader
from ..matches.records import (
    IMPORTED,
    Birth,
    Checkpoint,
    Chunk,
    Count,
    Head,
    Limits,
    Outcome,
    Record,
    Seat,
    Setup,
    Standing,
    Status,
    Step,
    encode,
)
from . import jsonl_processes
from .entry import Entry, Lines, Source, checked_steps, claims_in, source_of

VERSION = 1
MAX_LINE = 2**31
T = TypeVar("T")


# The stored records are arrays. These write their fields by name.
class _Seat(Seat, frozen=True, array_like=False): ...


class _Limits(Limits, frozen=True, array_like=False): ...


class _Outcome(Outcome, frozen=True, array_like=False): ...


class _Checkpoint(Checkpoint, frozen=True, array_like=False): ...


class _Step(Step, frozen=True, array_like=False):
    observation: Any
    after: _Checkpoint


class _Version(msgspec.Struct):
    gamelab: int


class _Line(_Version, omit_defaults=True):
    id: Count
    name: str
    game: str
    version: int
    verified: bool  # whether the lab that wrote it had its rules
    seats: list[_Seat]
    limits: _Limits
    public_moves: bool
    public_returns: bool
    seed: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,78}$")]  # text, since JSON readers round large numbers
    episode: Annotated[int, msgspec.Meta(ge=0, lt=2**62)]
    deals: tuple[int, ...]
    origin: dict[str, Any]
    created: Annotated[int, msgspec.Meta(ge=0, lt=2**36)]
    since: list[Count]
    revision: Annotated[int, msgspec.Meta(ge=0, lt=2**59)]
    status: Status
    reason: str | None
    blame: int | None
    outcome: _Outcome | None
    returns: list[float]
    start: _Checkpoint
    decisions: list[msgspec.Raw]
    processes: list[msgspec.Raw] = []


def _as(kind: type[T], struct: Any, **changes: Any) -> T:
    return kind(**asdict(struct) | changes)


def _is_verified(reader: Reader, record: Record) -> bool:
    try:
        for _ in checked_steps(reader, record):
            pass
    except RulesUnavailable:
        return False
    return True


def write(reader: Reader, record: Record, number: int) -> Iterator[str]:
    setup, birth, standing = record.setup, record.birth, record.head.standing
    line = _Line(
        VERSION,
        record.id,
        setup.name,
        setup.game,
        setup.version,
        verified := _is_verified(reader, record),
        [_as(_Seat, seat, token=None) for seat in setup.seats],
        _as(_Limits, setup.limits),
        setup.public_moves,
        setup.public_returns,
        str(birth.seed),
        birth.episode,
        birth.deals,
        {"kind": birth.origin, **birth.source},
        birth.created,
        birth.since,
        standing.revision,
        standing.status,
        standing.reason,
        standing.blame,
        _as(_Outcome, standing.outcome) if standing.outcome else None,
        record.head.latest.returns,
        _as(_Checkpoint, birth.start),
        [],
    )
    yield encode(line).decode().removesuffix("]}")
    for index, step in enumerate(reader.steps(record.id, 0, standing.decisions)):
        seen = step.observation if verified else step.view()  # only the rules have checked it
        yield (
            "," * bool(index) + encode(_as(_Step, step, observation=seen, after=_as(_Checkpoint, step.after))).decode()
        )
    for index, text in enumerate(jsonl_processes.write(reader, record)):
        yield ("," if index else '],"processes":[') + text
    yield "]}\n"


def split(lines: Lines) -> Iterator[tuple[int, str]]:
    return ((number, line.removeprefix("\ufeff")) for number, line in lines if not line.isspace())


def _steps(line: _Line) -> tuple[list[Chunk], Checkpoint, int]:
    """The packed decisions, the last checkpoint, and their size."""
    chunks, waiting, latest, size, packed = list[Chunk](), list[bytes](), _as(Checkpoint, line.start), 0, 0
    for number, raw in enumerate(line.decisions, 1):
        step = records.decode(_Step, raw, f"Decision {number}")
        latest = _as(Checkpoint, step.after)
        waiting.append(data := encode(_as(Step, step, after=latest)))
        size += len(data)
        if len(data) > records.MAX_STEP_BYTES or not 0 <= step.seat < len(line.seats):
            raise SpecError(f"Decision {number} is too large, or its seat is not one of the match's.")
        if len(waiting) >= records.CHUNK_STEPS or size - packed >= records.CHUNK_BYTES or number == len(line.decisions):
            chunks.append(records.pack(number - len(waiting), waiting))
            waiting, packed = [], size
    return chunks, latest, size


def _birth(line: _Line) -> Birth:
    """A match that was itself imported keeps its origin. Another's ids mean nothing here, and are set apart."""
    source = {key: value for key, value in line.origin.items() if key != "kind"}
    if line.origin.get("kind") != IMPORTED:
        source = msgspec.to_builtins(Source("jsonl", original=line.origin | {"id": line.id, "created": line.created}))
    start = _as(Checkpoint, line.start)
    return Birth(int(line.seed), line.episode, IMPORTED, source, line.since, start, line.created, line.deals)


def _standing(line: _Line) -> Standing:
    outcome = line.outcome and _as(Outcome, line.outcome)
    standing = Standing(line.revision, line.status, line.reason, len(line.decisions), None, line.blame, outcome)
    return transitions.interrupted(standing) if line.status == "running" else standing


def _verify(reader: Reader, record: Record, chunks: list[Chunk]) -> None:
    steps: Iterator[Step] = (step for chunk in chunks for step in records.unpack(record.id, chunk))
    try:
        playout = reader.start(record)
    except RulesUnavailable:
        if not is_self_contained(parse_spec(record.setup.game)):
            raise SpecError(f"Its game, {shown(record.setup.game)}, names a file and lacks the contents.") from None
    else:
        if record.setup != new_setup(playout.game, record.setup.seats, record.setup.limits):
            raise Damaged(f"Its name, game or public fields are not those of {shown(playout.game.identity)}.")
        steps = reader.advance(record, playout, record.head.standing.decisions, steps)
    for _ in steps:
        pass


def read(text: str, reader: Reader) -> Entry:
    if (version := msgspec.json.decode(text, type=_Version).gamelab) != VERSION:
        raise SpecError(f"It has format version {version}, and this gamelab reads version {VERSION}.")
    line = msgspec.json.decode(text, type=_Line)
    chunks, latest, size = _steps(line)
    by_seat = line.since, line.returns, line.outcome.returns if line.outcome else line.returns
    if any(len(each) != len(line.seats) for each in by_seat) or line.returns != latest.returns or int(line.seed) >> 256:
        raise SpecError("Its seats, seed, returns and decisions contradict each other.")
    limits = chosen_limits(_as(Limits, line.limits), {f"max_{name}": v for name, v in asdict(line.limits).items()})
    seats = tuple(_as(Seat, seat, token=None) for seat in line.seats)
    setup = Setup(line.name, line.game, line.version, seats, limits, line.public_moves, line.public_returns)
    record = Record(line.id, setup, _birth(line), Head(_standing(line), latest, size))
    original = source_of(record).original or {}
    _verify(reader, record, chunks)
    processes = jsonl_processes.read(line.processes, record)
    head = record.head.but(evidence=processes[-1][0].retained if processes else 0)
    return Entry(record.but(id=0, head=head), chunks, tuple({line.id, *claims_in(original.get("id"))}), processes)
