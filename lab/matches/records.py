"""What is stored, and its encoding.

Records are JSON arrays in the order of their fields, which keeps rows small. A later version may append fields that
have defaults; any other change needs a migration.
"""

import json
import zlib
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

import msgspec
import numpy as np

from ...envs import Unsupported
from ...envs.core.opponent import memory_text
from .errors import Damaged

Status = Literal["ready", "running", "paused", "completed", "truncated", "stopped", "failed"]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**60)]
HUMAN, IMPORTED = "human", "imported"
SMALL_CHUNK = 400  # below this many bytes a chunk stays plain JSON: zlib would save little
CHUNK_STEPS, CHUNK_BYTES, MAX_STEP_BYTES = 256, 2**20, 2**25


T = TypeVar("T")


class Stored(msgspec.Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    def but(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)


class Seat(Stored, frozen=True):
    name: str  # "human", a spec, or a description of an object
    kind: Literal["external", "spec", "object"]  # who moves: a caller of `act`; what the spec loads; a Python object
    identity: str | None = None  # a hash of its model
    token: str | None = None  # finds the object again within the process that made the match


class Limits(Stored, frozen=True):
    decisions: int
    seconds: float  # for each run
    bytes: int


class Setup(Stored, frozen=True):
    """What many matches share."""

    name: str
    game: str  # the spec, with every parameter written out
    version: int
    seats: tuple[Seat, ...]
    limits: Limits
    public_moves: bool
    public_returns: bool


class Checkpoint(Stored, frozen=True):
    """The state at the start, or after a decision, once chance has been played."""

    chance: list[int]
    position: str
    returns: list[float]
    actors: list[int]
    mid_round: bool  # a simultaneous round has submissions, which are still private


class Step(Stored, frozen=True):
    """An accepted decision."""

    seat: int
    action: int | list[float]  # a vector in a continuous game
    move: str
    amount: int | None
    observation: msgspec.Raw  # most readers only compare it or pass it on, and decoding it is most of their work
    after: Checkpoint
    memory: str | None = None
    explanation: str | None = None
    weights: dict[str, float] | None = None

    def view(self) -> Any:
        return decode(object, self.observation, "A recorded observation")


class Birth(Stored, frozen=True):
    """What a match is given once."""

    seed: int
    episode: int  # which of the seed's episodes supplies its random streams
    origin: str  # created, branch, recorded, fixture or imported
    source: dict[str, Any]  # details of the origin, such as a branch's parent
    since: list[int]  # by seat: memory from decisions before this one belongs to an earlier player
    start: Checkpoint
    created: int  # Unix time
    deals: tuple[int, ...] = ()  # an imported game's chance outcomes, which go before the stream's

    @property
    def foreign(self) -> bool:
        """Whether it was played outside any lab."""
        return self.origin == IMPORTED and "original" not in self.source


class Outcome(Stored, frozen=True):
    """A result apart from the rules', such as a resignation."""

    reason: str
    returns: list[float]


class Standing(Stored, frozen=True):
    """How a match stood after a change. This is all that a receipt keeps."""

    revision: Count
    status: Status
    reason: str | None
    decisions: Count
    run: int | None = None  # the revision that admitted a worker, until anyone else changes the match
    blame: int | None = None  # the seat that failed; only it may read `reason` in full
    outcome: Outcome | None = None


class Worker(Stored, frozen=True):
    lease: str
    attempt: str


class Head(Stored, frozen=True):
    """The part of a match that changes."""

    standing: Standing
    latest: Checkpoint
    size: int  # bytes of the steps' JSON
    seals: tuple[str | None, ...] = ()  # by seat: shows which user chose it
    worker: Worker | None = None
    clock: tuple[tuple[int, float], ...] = ()  # in a fixture, by seat: its player's decisions, and their seconds
    evidence: int = 0  # bytes that its Processes retain


class Record(Stored, frozen=True):
    id: int  # 0 until it is stored
    setup: Setup
    birth: Birth
    head: Head
    controller: int | None = None  # the tournament that alone may change it


class Chunk(NamedTuple):
    """Consecutive steps, stored together. `first` counts from 0."""

    first: int
    length: int
    data: bytes


def _from_numpy(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise Unsupported(f"A view must be made of JSON values, not of {type(value).__name__}.")


encode = msgspec.json.Encoder(enc_hook=_from_numpy).encode


def as_stored(value: Any) -> Any:
    return msgspec.json.decode(encode(value))


def decode(shape: type[T], data: Any, what: str) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, TypeError, RecursionError, UnicodeError) as error:
        raise Damaged(f"{what} is damaged: {error}.") from error


def pack(first: int, steps: list[bytes]) -> Chunk:
    raw = b"[%b]" % b",".join(steps)
    if len(raw) < SMALL_CHUNK:
        return Chunk(first, len(steps), raw)
    window = max(9, min(15, len(raw).bit_length()))  # setting up a large window takes longer than packing one hand
    compressor = zlib.compressobj(1, zlib.DEFLATED, window, max(1, window - 7))
    return Chunk(first, len(steps), compressor.compress(raw) + compressor.flush())


def inflated(chunk: Chunk) -> bytes:
    """The JSON of a chunk that `pack` has just made."""
    return chunk.data if chunk.data.startswith(b"[") else zlib.decompress(chunk.data)


def _decode_steps(raw: bytes, what: str) -> list[Step]:
    steps = decode(list[Step], raw, what)
    for step in steps:
        if step.memory is not None:
            try:
                memory_text(json.loads(step.memory))
            except (ValueError, RecursionError) as error:
                raise Damaged(f"{what} is damaged: a memory cannot be read.") from error
    return steps


def unpack(match: int, chunk: Chunk) -> list[Step]:
    """The cap stops a chunk that would inflate without end."""
    what, inflater = f"Match {match}, from decision {chunk.first + 1},", zlib.decompressobj()
    plain = chunk.data.startswith(b"[")  # as no zlib stream does
    try:
        raw = chunk.data if plain else inflater.decompress(chunk.data, CHUNK_BYTES + 2 * MAX_STEP_BYTES)
    except zlib.error as error:
        raise Damaged(f"{what} is damaged: {error}.", chunk.first + 1) from error
    steps = _decode_steps(raw, what) if plain or inflater.eof else []
    if not steps or len(steps) != chunk.length:
        raise Damaged(f"{what} is damaged: its steps are cut short.", chunk.first + 1)
    return steps
