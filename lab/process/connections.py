"""The user's connections. Only this file says where a key may be sent."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta

from ...envs import SpecError
from ...envs.core.errors import unknown
from ..matches.trust import key_path
from .definition import Name, Table, read_toml

Api = Literal["openai", "anthropic"]


class Connection(Table, frozen=True):
    api: Api
    url: Annotated[str, Meta(max_length=500)]
    key_env: str | None = None
    structured: bool = True
    max_tokens_field: Literal["max_completion_tokens", "max_tokens"] = "max_completion_tokens"

    def __post_init__(self) -> None:
        """The address is stored with matches, so it may have no part that could hold a secret."""
        if self.key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,99}", self.key_env):
            raise SpecError("key_env is the name of a variable in capitals, such as OPENAI_API_KEY, and never the key")
        if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", self.url) or not self.url.isprintable():
            raise SpecError("A url starts with http:// or https://, and has no user, password or query")
        try:
            _ = urlsplit(self.url).port
        except ValueError:
            raise SpecError("A url needs a valid host and port") from None

    def endpoint(self, name: str) -> str:
        """What a match freezes."""
        return f"{name} {self.api} {self.url.rstrip('/')}"

    def key(self) -> str:
        """Empty for a server that needs none."""
        key = os.environ.get(self.key_env, "").strip() if self.key_env else ""
        if self.key_env and not re.fullmatch(r"[!-~]{1,4096}", key):
            raise SpecError(f"The environment variable {self.key_env} is not set, or does not hold a key.")
        return key


class Configuration(Table, frozen=True):
    connections: dict[Name, Connection] = {}  # noqa: RUF012  (msgspec copies it)
    slots: Annotated[int, Meta(ge=1, le=256)] = 4

    def connection(self, name: str) -> Connection:
        if name not in self.connections:
            advice = f"Connections are named in {str(configuration_path())!r}, and there is no default."
            raise SpecError(f"{unknown('connection', name, self.connections)} {advice}")
        return self.connections[name]


def configuration_path() -> Path:
    return key_path().with_name("connections.toml")


def configuration() -> Configuration:
    """As the file is now."""
    path = configuration_path()
    return read_toml(path, Configuration) if path.exists() else Configuration()
