"""The spec file: one TOML document that binds a game, its competitors, the analyses to show, a seed and limits."""

import json
import os
import tomllib
from typing import Any, Self

import msgspec

from ...envs import SpecError
from ...envs.core.errors import shown, unknown
from ...envs.core.files import as_path
from .analyses import located

VERSION, MAX_BYTES = 1, 2**26


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Limits(_Table, frozen=True):
    max_decisions: int | None = None
    max_seconds: float | None = None
    max_bytes: int | None = None


class Settings(_Table, frozen=True):
    pairs: int | None = None
    gauntlet: bool | None = None
    opening: int | None = None
    book: str | list[str] | None = None
    sprt: dict[str, float] | None = None


class Experiment(_Table, frozen=True):
    """A spec, for a tournament or for one match. Reading it loads no game and no player."""

    version: int
    game: str
    competitors: list[str] | dict[str, str]
    seed: int | str | None = None  # TOML's integers end at 2**63 - 1, so a larger seed is written as text
    analyses: list[str] | None = None
    limits: Limits = Limits()
    tournament: Settings = Settings()

    @classmethod
    def parse(cls, text: str, title: str = "The spec") -> Self:
        try:
            data = tomllib.loads(text)
            if (version := data.get("version")) != VERSION:
                found = "no version" if version is None else f"version {shown(version)}"
                raise SpecError(f"it has {found}, and this gamelab reads version = {VERSION}")
            for table, shape in (data, cls), (data.get("limits"), Limits), (data.get("tournament"), Settings):
                for key in table if isinstance(table, dict) else ():
                    if key not in shape.__struct_fields__:
                        raise unknown("key", key, shape.__struct_fields__)
            spec = msgspec.convert(data, cls)
            if isinstance(spec.seed, str) and not (spec.seed.isascii() and spec.seed.isdecimal()):
                raise SpecError(f"seed must be a whole number, not {shown(spec.seed)}")
            return msgspec.structs.replace(spec, seed=int(spec.seed)) if spec.seed else spec
        except (ValueError, RecursionError) as error:
            raise SpecError(f"{title} is not valid: {str(error).replace('`$.', '`').rstrip('.')}.") from error

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """The paths of a book and of analyses are taken from the spec's folder."""
        path = as_path(path)
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
            if len(data) > MAX_BYTES:
                raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB")
            text = data.decode("utf-8-sig")
        except (OSError, ValueError) as error:
            raise SpecError(f"Cannot read the spec {str(path)!r}: {getattr(error, 'strerror', error)}.") from error
        spec = cls.parse(text, f"The spec {str(path)!r}")
        if spec.analyses:
            spec = msgspec.structs.replace(spec, analyses=[located(each, path.parent) for each in spec.analyses])
        if not isinstance(book := spec.tournament.book, str):
            return spec
        settings = msgspec.structs.replace(spec.tournament, book=str(path.parent / os.path.expanduser(book)))
        return msgspec.structs.replace(spec, tournament=settings)

    def to_toml(self) -> str:
        data = msgspec.to_builtins(self)
        if isinstance(self.seed, int) and self.seed >= 2**63:
            data["seed"] = str(self.seed)
        tables = {key: value for key, value in data.items() if isinstance(value, dict)}
        parts = [_pairs({key: value for key, value in data.items() if key not in tables}, "\n")]
        parts += (f"[{name}]\n" + _pairs(table, "\n") for name, table in tables.items())
        return "\n\n".join(parts) + "\n"

    def for_tournament(self) -> dict[str, Any]:
        """The arguments of `Lab.tournament`."""
        data: dict[str, Any] = msgspec.to_builtins(self)
        del data["version"]
        return dict(**data.pop("limits", {}), **data.pop("tournament", {}), **data)

    def for_match(self) -> dict[str, Any]:
        """The arguments of `Lab.create`: the competitors take the seats in their order."""
        seats = list(self.competitors.values() if isinstance(self.competitors, dict) else self.competitors)
        return {"game": self.game, "seats": seats, "seed": self.seed, **msgspec.to_builtins(self.limits)}


def _pairs(table: dict[str, Any], separator: str) -> str:
    pairs = ((key if key.isascii() and key.isidentifier() else _value(key), value) for key, value in table.items())
    return separator.join(f"{key} = {_value(value)}" for key, value in pairs)


def _value(value: Any) -> str:
    """JSON's strings, numbers and lists are TOML's too, but for one character."""
    if isinstance(value, dict):
        return f"{{ {_pairs(value, ', ')} }}"
    indent = 4 if isinstance(value, list) and len(value) > 4 else None
    return json.dumps(value, ensure_ascii=False, indent=indent).replace("\x7f", "\\u007f")
