"""Specs of OpenSpiel's games. Each parameter is checked here, because a stored spec is someone else's data."""

import functools
import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

from ...envs import Parameter, SpecError, Unsupported
from ...envs.core.errors import shown, unknown
from ...envs.core.spec import MAX_DEPTH, Spec, parse_spec
from ..extra import require_openspiel
from . import trial
from .quirks import REFUSED

_OPENS_A_FILE = re.compile(r"(^|_)(file|filename|path|root|dir)$")


class TheirSpec(Spec):
    """A spec that prints as OpenSpiel reads it: nothing is quoted."""

    def __str__(self) -> str:
        return require_openspiel().game_parameters_to_string(as_dict(self))  # type: ignore[no-any-return]


def as_dict(spec: Spec) -> dict[str, Any]:
    values = {key: as_dict(value) if isinstance(value, Spec) else value for key, value in spec.parameters.items()}
    return {**values, "name": spec.name}


def _from_dict(values: Mapping[str, Any]) -> Spec:
    return Spec(values.get("name", ""), {key: value for key, value in values.items() if key != "name"})


def read(text: str) -> Spec:
    """Text in our grammar or in OpenSpiel's, which also has empty values and unbalanced brackets."""
    try:
        return parse_spec(text)
    except SpecError as error:
        if text.count("(") > MAX_DEPTH:  # OpenSpiel's parser recurses without a limit
            raise
        try:
            return _from_dict(require_openspiel().game_parameters_from_string(text))
        except (RuntimeError, TypeError):
            raise error from None


def writable(spec: Spec) -> Spec | str:
    """The spec, or its text if our grammar cannot nest it: the name 2048 would read as a number."""
    try:
        return parse_spec(str(spec))
    except SpecError:
        return str(TheirSpec(*spec))


def checked(game: Any) -> Spec:
    """The spec of a game that is safe to load, with each value in the type that the game declares."""
    spec = read(game) if isinstance(game, str) else _from_dict(game) if isinstance(game, Mapping) else game
    if not isinstance(spec, Spec):
        raise SpecError(f"An OpenSpiel game is a name or a spec such as go(board_size=9), not {shown(game)}.")
    kinds = {kind.short_name: kind for kind in require_openspiel().registered_games()}
    if spec.name not in kinds:
        raise SpecError(f"In OpenSpiel: {unknown('game', spec.name, kinds)}")
    if spec.name in REFUSED:
        raise Unsupported(f"OpenSpiel's {spec.name} cannot be opened: {REFUSED[spec.name]}.")
    declared, values = kinds[spec.name].parameter_specification, {}
    for key in filter(_OPENS_A_FILE.search, declared):
        if key == "filename" or spec.parameters.get(key, "") != "":  # a filename is never optional
            raise SpecError(
                f"A spec may not open a file, as {spec.name}'s {key} would. Load the game with pyspiel, and pass that."
            )
    for key, value in spec.parameters.items():
        if key not in declared:
            raise unknown(f"{spec.name} parameter", key, declared)
        values[key] = _value(f"{spec.name}'s {key}", value, declared[key])
    if values.get("random_start_player"):  # Hanabi's
        raise Unsupported("random_start_player draws from a generator of its own, so its games cannot be replayed.")
    if spec.name == "start_at" and values.keys() >= {"game", "history"}:
        _check_history(values["game"], values["history"])
    return Spec(spec.name, values)


def _value(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, dict):
        return checked(str(value) if type(value) is int else value)
    if not isinstance(default, str):
        return Parameter(type(default), low=-(2**31), high=2**31 - 1).check(name, value)
    if isinstance(value, list) and default.startswith("["):
        value = f"[{';'.join(map(str, value))}]"
    elif type(value) in (int, float):  # as in stack=1200, which is text
        value = str(value)
    text = Parameter(str).check(name, value)
    if "=" in text:  # some games print their parameters and parse them again
        raise SpecError(f"{name} may not contain '=', as {shown(text)} does.")
    return text


def _check_history(spec: Spec, history: str) -> None:
    """`start_at` plays its history without looking at it."""
    game = load(spec)
    if game.get_type().chance_mode.name == "SAMPLED_STOCHASTIC":
        raise Unsupported(f"start_at cannot replay {spec.name}, which has sampled chance.")
    state = game.new_initial_state()
    for action in history.split(";") if history else []:
        if action not in map(str, state.legal_actions()):
            raise SpecError(f"start_at's history has the action {shown(action)} where it is not legal.")
        state.apply_action(int(action))


def load(spec: Spec) -> Any:
    """The pyspiel game of a checked spec."""
    try:
        return _load(json.dumps(as_dict(spec), sort_keys=True))
    except (RuntimeError, ValueError, LookupError, MemoryError) as error:
        raise SpecError(f"OpenSpiel cannot load {shown(str(spec))}: {str(error)[:500]}") from error


def _try_apart(text: str) -> None:
    """Refuse parameters that would crash this process or use it up. An ordinary error is left to the real load."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers would count against the limit
    command = [sys.executable, "-P", trial.__file__]
    code = subprocess.run(command, input=text.encode(), capture_output=True, env=environment, check=False).returncode
    if code < 0 or code == trial.OUT_OF_MEMORY:
        raise ValueError(
            f"these parameters crash it, or need more than the limit of {trial.MAX_GIB} GiB and {trial.MAX_SECONDS} s."
        )


@functools.lru_cache(maxsize=16)  # some games take a second to load
def _load(text: str) -> Any:
    values = json.loads(text)
    if values.keys() != {"name"}:
        _try_apart(text)
    game = require_openspiel().load_game(values.pop("name"), values)
    game.new_initial_state()  # where many games first look at their parameters
    return game
