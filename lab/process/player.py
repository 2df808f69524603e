"""The `process` opponent: a definition, frozen with the endpoints that its connections had."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any, ClassVar, NoReturn

import msgspec

from ...envs import Game, Opponent, Parameter, SpecError
from ...envs.core.errors import shown
from ...envs.core.files import as_path
from ...envs.core.opponent import EPSILON
from ...envs.core.parameters import resolve
from .connections import configuration
from .definition import Definition, read_toml


def _definition(given: Mapping[str, Any]) -> Definition:
    one_step = given["connection"] or given["model"] or given["retries"]
    forms = [bool(given["file"]), bool(given["definition"]), bool(one_step)]
    if forms.count(True) != 1 or (one_step and not (given["connection"] and given["model"])):
        raise SpecError("process needs either a file, as in process(file=player.toml), or a connection and a model.")
    if given["file"]:
        return read_toml(as_path(given["file"]), Definition)
    try:
        if given["definition"]:
            return msgspec.json.decode(given["definition"], type=Definition)
        profiles = {"model": {"connection": given["connection"], "model": given["model"]}}
        steps = [{"name": "decide", "profile": "model"}]
        return msgspec.convert({"profiles": profiles, "steps": steps, "retries": given["retries"]}, Definition)
    except (msgspec.DecodeError, UnicodeError) as error:
        asked = "its definition" if given["definition"] else f"{shown(given['connection'])} and {shown(given['model'])}"
        raise SpecError(f"process needs a valid connection and model, and cannot use {asked}: {error}.") from None


def _frozen(parameters: Mapping[str, Any]) -> tuple[Definition, dict[str, Any]]:
    """The definition, and the parameters that give it again without a file or a look at the configuration."""
    given = resolve(Process.name, Process.parameter_specification, parameters)
    definition = _definition(given)
    if not given["endpoints"]:
        known = configuration()
        given["endpoints"] = [known.connection(name).endpoint(name) for name in definition.connections]
    if not given["connection"]:
        given["definition"] = msgspec.json.encode(definition).decode()
    return definition, {name: value for name, value in given.items() if value and name != "file"}


def _identity(definition: Definition, endpoints: list[Any]) -> str:
    return hashlib.sha256(msgspec.json.encode(definition) + ascii(endpoints).encode()).hexdigest()


def label(seat: str) -> str:
    """A seat's name for people, with a Process's models in place of its whole definition."""
    models = re.findall(r'\\"model\\":\\"([^"]*)\\"', seat) if seat.startswith("process(definition=") else ()
    return f"process({', '.join(dict.fromkeys(models))})" if models else seat


class Process(Opponent):
    """A language model, or a short workflow of them. It plays only in a lab, which records every call."""

    name = "process"
    sequential = True
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "file": Parameter(str, "", "A TOML definition.", local=True),
        "connection": Parameter(str, "", "Without a file: the name of one of your connections."),
        "model": Parameter(str, "", "Without a file: the provider's name for the model."),
        "retries": Parameter(int, 0, "Without a file: how often to ask again after an invalid reply.", 0, 63),
        "definition": Parameter(str, "", "The file's content, as a match stores it."),
        "endpoints": Parameter(list, [], "The connections' addresses, as a match stores them. Never called."),
    }

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        self.game = game
        self.definition, self.parameters = _frozen(parameters)

    def identity(self) -> str:
        return _identity(self.definition, self.parameters["endpoints"])

    @classmethod
    def identity_of(cls, parameters: Mapping[str, Any]) -> str:
        definition, frozen = _frozen({name: value for name, value in parameters.items() if name != EPSILON})
        return _identity(definition, frozen["endpoints"])

    def standalone(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise SpecError(
            "A Process plays only in a Lab's matches and tournaments, which record each call before it is sent. "
            "It takes a seat by itself, without an epsilon or a mixture. "
            "Use Lab.create or Lab.tournament, or `gamelab match` or `gamelab tournament`."
        )

    ask = act = decide = standalone
