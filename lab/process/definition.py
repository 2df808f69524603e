"""What a Process is made of: profiles of models, and the steps that call them. It holds no address and no key."""

import re
import tomllib
from pathlib import Path
from string import Template
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from ...envs import SpecError
from ...envs.core.errors import unknown

T = TypeVar("T")
MAX_FILE = 2**20
VALUES = ("rules", "view", "diagram", "legal_moves", "memory", "limits", "format")
SYSTEM = "You are playing a game. Play to get the highest return for yourself.\n\n$rules"
PROMPT = "What you see:\n$view\n\n$diagram\n\nYour legal moves: $legal_moves\n\n$format"
MEMORY = "Your notes from your last turn: $memory\n\n"

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_.-]{1,64}\Z")]
Price = Annotated[float, Meta(ge=0, le=1e9)]


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE + 1)
        if len(data) > MAX_FILE:
            raise ValueError("it is larger than the limit of 1 MiB")
        return msgspec.convert(tomllib.loads(data.decode("utf-8-sig")), shape)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        why = str(getattr(error, "strerror", error)).rstrip(".")
        raise SpecError(f"Cannot use {str(path)!r}: {why}.") from None


class Prices(Table, frozen=True):
    """For a million tokens."""

    input: Price
    output: Price


class Profile(Table, frozen=True):
    connection: Name
    model: Annotated[str, Meta(min_length=1, max_length=200)]
    max_tokens: Annotated[int, Meta(ge=1, le=1_000_000)] = 4096
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    prices: Prices | None = None


class Step(Table, frozen=True):
    name: Annotated[str, Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_]{0,63}\Z")]
    profile: Name
    system: str = SYSTEM
    prompt: Annotated[str, Meta(min_length=1)] | None = None  # a lone step may leave it out


class Limits(Table, frozen=True):
    calls: Annotated[int, Meta(ge=1, le=64)] | None = None  # for each decision; by default, all steps and retries
    milliseconds: Annotated[int, Meta(ge=1000, le=60_000)] = 60_000
    match_calls: Annotated[int, Meta(ge=1, le=10_000)] = 10_000


class Definition(Table, frozen=True, kw_only=True):
    version: Literal[1] = 1
    profiles: dict[Name, Profile]
    steps: Annotated[list[Step], Meta(min_length=1, max_length=64)]
    retries: Annotated[int, Meta(ge=0, le=63)] = 0
    explain: bool = False
    memory: bool = False
    limits: Limits = Limits()

    def __post_init__(self) -> None:
        known = list(VALUES)
        for step in self.steps:
            if step.profile not in self.profiles:
                raise unknown("profile", step.profile, self.profiles)
            if step.prompt is None and len(self.steps) > 1:
                raise SpecError(f"The step {step.name!r} needs a prompt, as there is more than one step.")
            for template in map(Template, (step.system, step.prompt or "")):
                if not template.is_valid():
                    raise SpecError(f"The step {step.name!r} has a $ without a name. Write a dollar sign as $$.")
                for name in set(template.get_identifiers()) - set(known):
                    raise unknown(f"value in the step {step.name!r}:", name, known)
                if braced := re.search(rf"(?<!\$)\{{ ?({'|'.join(known)}) ?\}}", template.template):
                    raise SpecError(f"The step {step.name!r} has {braced[0]}. Write a value as ${braced[1]}.")
            if step.name in known:
                raise SpecError(f"The step name {step.name!r} is already that of a value or of another step.")
            known.append(step.name)
        if self.calls < len(self.steps):
            raise SpecError(f"The limit of {self.calls} calls cannot cover {len(self.steps)} steps.")

    @property
    def calls(self) -> int:
        return self.limits.calls or min(64, len(self.steps) + self.retries)

    @property
    def connections(self) -> list[str]:
        return sorted({self.profiles[step.profile].connection for step in self.steps})

    def prompt(self, step: Step) -> str:
        return MEMORY * self.memory + PROMPT if step.prompt is None else step.prompt
