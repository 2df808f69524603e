"""What is stored, and its encoding. This is format version 1.

Records are JSON arrays in the order of their fields, which keeps rows small. A later version may append fields that
have defaults; any other change needs a migration.
"""

import zlib
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, from_json, to_json

from ...envs import Unsupported
from .errors import Damaged

Status = Literal["ready", "running", "paused", "completed", "truncated", "stopped", "failed"]
HUMAN = "human"
CHUNK_STEPS, CHUNK_BYTES, MAX_STEP_BYTES = 256, 2**20, 2**25


class Seat(NamedTuple):
    name: str  # "human", a spec, or a description of an object
    kind: Literal["external", "spec", "object"]  # who moves: a caller of `act`; what the spec loads; a Python object
    identity: str | None = None  # a hash of its model
    token: str | None = None  # finds the object again within the process that made the match
    seal: str | None = None  # shows which user chose this seat


class Limits(NamedTuple):
    decisions: int
    seconds: float  # for each run
    bytes: int


class Setup(NamedTuple):
    """What many matches share."""

    name: str
    game: str  # the spec, with every parameter written out
    version: int
    seats: tuple[Seat, ...]
    limits: Limits
    public_moves: bool
    public_returns: bool


class Checkpoint(NamedTuple):
    """The state at the start, or after a decision, once chance has been played."""

    chance: list[int]
    position: str
    returns: list[float]
    actors: list[int]
    mid_round: bool  # a simultaneous round has submissions, which are still private


class Step(NamedTuple):
    """An accepted decision."""

    seat: int
    action: int | list[float]  # a vector in a continuous game
    move: str
    amount: int | None
    observation: Any
    after: Checkpoint
    memory: str | None = None
    explanation: str | None = None
    weights: dict[str, float] | None = None


class Birth(NamedTuple):
    """What a match is given once."""

    seed: int
    episode: int  # which of the seed's episodes supplies its random streams
    origin: str  # created, branch or recorded
    source: dict[str, Any]  # details of the origin, such as a branch's parent
    since: list[int]  # by seat: memory from decisions before this one belongs to an earlier player
    start: Checkpoint


class Outcome(NamedTuple):
    """A result apart from the rules', such as a resignation."""

    reason: str
    returns: list[float]


class Standing(NamedTuple):
    """How a match stood after a change. This is all that a receipt keeps."""

    revision: int
    status: Status
    reason: str | None
    decisions: int
    run: int | None = None  # the revision that admitted a worker, until anyone else changes the match
    blame: int | None = None  # the seat that failed; only it may read `reason` in full
    outcome: Outcome | None = None


class Worker(NamedTuple):
    lease: str
    attempt: str


class Head(NamedTuple):
    """The part of a match that changes."""

    standing: Standing
    latest: Checkpoint
    size: int  # bytes of the steps' JSON
    worker: Worker | None = None


class Record(NamedTuple):
    id: int  # 0 until it is stored
    setup: Setup
    birth: Birth
    head: Head


class Chunk(NamedTuple):
    """Consecutive steps, compressed together. `first` counts from 0."""

    first: int
    length: int
    data: bytes


SETUP, BIRTH, HEAD, STANDING = TypeAdapter(Setup), TypeAdapter(Birth), TypeAdapter(Head), TypeAdapter(Standing)
_STEPS = TypeAdapter(list[Step])


def encode(value: Any) -> bytes:
    try:
        return to_json(value)
    except PydanticSerializationError as error:
        raise Unsupported(f"A view must be made of JSON values: {error}") from error


def encode_step(step: Step) -> bytes:
    """As `encode`, which is slower on named tuples than on plain ones."""
    return encode((*step[:5], step.after[:], *step[6:]))


def as_stored(value: Any) -> Any:
    return from_json(encode(value))


def decode(shape: TypeAdapter[Any], data: Any, what: str) -> Any:
    try:
        return shape.validator.validate_json(data)
    except ValidationError as error:
        raise Damaged(f"{what} is damaged: {error.errors()[0]['msg']}.") from error


def pack(first: int, steps: list[bytes]) -> Chunk:
    raw = b"[%b]" % b",".join(steps)
    window = max(9, min(15, len(raw).bit_length()))  # setting up a large window takes longer than packing one hand
    compressor = zlib.compressobj(1, zlib.DEFLATED, window, max(1, window - 7))
    return Chunk(first, len(steps), compressor.compress(raw) + compressor.flush())


def unpack(match: int, chunk: Chunk) -> list[Step]:
    """zlib's checksum finds damage to the bytes, and the cap stops a chunk that would inflate without end."""
    what, inflater = f"Match {match}, from decision {chunk.first + 1},", zlib.decompressobj()
    try:
        raw = inflater.decompress(chunk.data, CHUNK_BYTES + 2 * MAX_STEP_BYTES)
    except (zlib.error, TypeError) as error:
        raise Damaged(f"{what} is damaged: {error}.", chunk.first + 1) from error
    steps: list[Step] = decode(_STEPS, raw, what) if inflater.eof else []
    if not steps or len(steps) != chunk.length:
        raise Damaged(f"{what} is damaged: its steps are cut short.", chunk.first + 1)
    return steps
