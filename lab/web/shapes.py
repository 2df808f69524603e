"""The JSON of requests and answers."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from ...envs.core.errors import shown
from ...envs.core.spec import Spec

T = TypeVar("T")
MAX_NUMBER = 2**53 - 1  # the largest that JavaScript holds exactly
Count = Annotated[int, Field(ge=0, le=MAX_NUMBER)]
Key = Annotated[str, Field(min_length=1, max_length=128, description="Repeating it returns the first receipt.")]
_DIGITS = "^[0-9]{1,78}$"


def _from_digits(value: Any) -> Any:
    return int(value) if isinstance(value, str) and re.fullmatch(_DIGITS, value) else value


Seed = Annotated[
    int,
    Field(ge=0, description="A whole number of up to 256 bits. Send a large one as text."),
    BeforeValidator(_from_digits, json_schema_input_type=Annotated[str, Field(pattern=_DIGITS)] | Count),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Named(Body):
    """A game or a player, as a form gives it."""

    name: str
    parameters: dict[str, JsonValue] = {}
    spec: str | None = Field(default=None, description="Ignored, so that a parsed spec can be sent back as it is.")

    def __str__(self) -> str:
        return str(Spec(self.name, self.parameters)) if self.parameters else self.name


GameSpec = Annotated[str | Named, Field(examples=["kuhn_poker", "tic_tac_toe"])]
PlayerSpec = Annotated[str | Named, Field(examples=["human", "random"])]


class Limits(Body):
    max_decisions: Count | None = None
    max_seconds: float | None = None
    max_bytes: Count | None = None


class Attempt(Body):
    attempt_key: Key


class Change(Attempt):
    revision: Count


class Halt(Attempt):
    revision: Count | None = None
    run_revision: Count | None = Field(default=None, description="The run to end, whatever it has played since.")


class Outcome(Body):
    reason: str
    returns: list[float]


class Stop(Halt):
    outcome: Outcome | None = None


class Start(Body):
    seed: Seed | None = None
    limits: Limits = Limits()
    run: bool = Field(False, description="Start a run too, if a player is then to move.")


class NewMatch(Attempt, Start):
    game: GameSpec
    seats: list[PlayerSpec]


class Branch(Change, Start):
    at: Count | None = None
    seats: list[PlayerSpec | None] | None = Field(default=None, description="Null keeps a seat's player.")
    resample: Seed | None = Field(default=None, description="The seed that draws an imported hand's unknown cards.")


class Act(Change):
    seat: Count
    action: str | list[float]
    amount: int | None = None
    run: bool = Field(False, description="Start a run too, if a player is then to move.")


class Reconcile(Attempt):
    process: str
    outcome: Literal["retry", "abandon"]
    note: str | None = None


class Settings(Body):
    pairs: Count | None = None
    gauntlet: bool | None = None
    opening: Count | None = None
    book: str | list[str] | None = Field(default=None, description="FENs and lines, or the name of an admitted book.")
    sprt: dict[str, float] | None = None


class Competitor(Body):
    """A list of these keeps its order in any client. JavaScript sorts an object's keys that look like integers."""

    label: str
    player: PlayerSpec


def _by_label(competitors: list[Any] | dict[str, Any]) -> list[Any] | dict[str, Any]:
    named = {}
    for each in competitors:
        if isinstance(each, Competitor):
            if each.label in named:
                raise ValueError(f"two competitors are named {shown(each.label)}")
            named[each.label] = each.player
    return named or competitors


class Binding(Body):
    game: GameSpec
    competitors: Annotated[list[PlayerSpec] | list[Competitor] | dict[str, PlayerSpec], AfterValidator(_by_label)]
    seed: Seed | None = None
    analyses: list[str] | None = None
    limits: Limits = Limits()


def each_competitor(change: Callable[[Any], T], competitors: list[Any] | dict[str, Any]) -> list[T] | dict[str, T]:
    if isinstance(competitors, dict):
        return {name: change(player) for name, player in competitors.items()}
    return [*map(change, competitors)]


class NewTournament(Attempt, Binding, Settings):
    pass


class RunTournament(Change):
    seconds: float | None = None
    until_done: bool = False


class SpecBody(Binding):
    tournament: Settings = Settings()


class Text(Body):
    text: str


class Describe(Body):
    game: GameSpec


# Answers.


class Cause(BaseModel):
    code: str
    message: str


class Problem(BaseModel):
    error: Cause


class Page(BaseModel, Generic[T]):
    total: int
    items: list[T]


class Gone(BaseModel):
    id: str


class Me(BaseModel):
    principal: str | None
    match: str | None
    seat: int | None


class Declared(BaseModel):
    name: str
    kinds: list[str]
    default: Any
    required: bool
    low: int | float | None
    high: int | float | None
    doc: str


class Title(BaseModel):
    name: str
    title: str


class Entry(Title):
    admitted: bool = False
    parameters: list[Declared] = []


class Catalogue(BaseModel):
    games: list[Entry]
    players: list[Entry]
    books: list[str]
    analyses: list[Title]


class Rules(Title):
    spec: str
    parameters: dict[str, Any]
    seats: int
    simultaneous: bool
    hidden: bool
    returns: list[float]
    analyses: list[str]
    table: dict[str, Any] | None
    box: dict[str, list[float]] | None


class Description(Rules):
    players: list[str]
    ladder: list[str]


class Parsed(BaseModel):
    name: str
    parameters: dict[str, Any]
    spec: str


class ParsedCompetitor(BaseModel):
    label: str
    player: Parsed


class ParsedSpec(BaseModel):
    game: Parsed
    competitors: list[Parsed] | list[ParsedCompetitor]
    seed: str | None
    analyses: list[str] | None = None
    limits: dict[str, Any] = {}
    tournament: dict[str, Any] = {}


class Record(BaseModel):
    id: str
    revision: int
    run_revision: int | None
    status: str
    reason: str | None
    name: str
    label: str
    game: str
    limits: dict[str, int | float]
    created: int


class Summary(Record):
    outcome: dict[str, Any] | None
    version: int
    seats: list[str]
    names: list[str]
    humans: list[int]
    origin: dict[str, Any] | None
    at: int
    actors: list[int]
    returns: list[float | None]


class Decision(BaseModel):
    number: int
    seat: int
    action: str | list[float] | None
    amount: int | None
    text: str | None
    explanation: str | None
    weights: dict[str, float] | None
    returns: list[float | None]


class LastDecision(Decision):
    memory: Any


class Latest(BaseModel):
    at: int
    status: str
    reason: str | None


class Snapshot(Summary):
    seat: int | None
    seed: str | None
    position: str | None
    verified: bool
    view: Any
    diagram: str
    legal_moves: list[dict[str, Any]]
    last: LastDecision | None
    analyses: list[str]
    renderer: str | None
    latest: Latest
    fixture: bool
    tournament: str | None
    reconciled: bool


class Rewards(BaseModel):
    at: list[int]
    returns: list[list[float | None]]


class Analysis(Title):
    at: int
    value: Any


class Link(BaseModel):
    seat: int
    token: str
    url: str


class Imported(Page[Summary]):
    duplicates: int
    refused: list[str]


class Process(BaseModel):
    id: str
    match: str
    seat: int
    at: int
    status: str
    reason: str | None
    note: str | None
    usage: dict[str, Any]


class Evidence(Process):
    revision: int
    recipe: dict[str, Any]
    arguments: dict[str, Any]
    calls: list[dict[str, Any]]


class Heading(Record):
    competitors: list[str]
    seed: str
    pairs: int
    played: int
    total: int
    gauntlet: bool
    opening: int
    book: int


class Standings(Heading):
    analyses: list[str]
    current: str | None
    reconciled: bool
    results: dict[str, Any]
