"""Finding games and opponents by name."""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from importlib import metadata
from typing import Any

from .errors import SpecError, shown, unknown
from .game import Game
from .parameters import UnknownParameter, gives_local
from .spec import Spec, parse_spec
from .types import GameType

PACKAGE = __name__.rsplit(".", 2)[0]


class Registry:
    """Names mapped to classes, or lazily to `module:attribute`. Installed packages add to it with entry points."""

    def __init__(self, kind: str, built_in: Mapping[str, str]) -> None:
        self.kind = kind
        installed = {point.name: point.value for point in metadata.entry_points(group=f"gamelab.{kind}s")}
        self.entries: dict[str, Any] = installed | {name: PACKAGE + target for name, target in built_in.items()}

    def add(self, name: str, target: Any) -> None:
        if not (isinstance(name, str) and name.isascii() and name.isidentifier()):
            raise SpecError(f"A {self.kind} name has ASCII letters, digits and underscores, unlike {shown(name)}.")
        if _origin(self.entries.get(name, target)) != _origin(target):
            raise SpecError(f"The {self.kind} name {name!r} is taken by {_origin(self.entries[name])}.")
        self.entries[name] = target

    def get(self, name: str) -> Any:
        if name not in self.entries:
            raise unknown(self.kind, name, self.entries)
        target = self.entries[name]
        return pkgutil.resolve_name(target) if isinstance(target, str) else target


def _origin(target: Any) -> str:
    """Where an entry was defined. A class that a notebook defines again keeps its origin, and so its name."""
    return target if isinstance(target, str) else f"{target.__module__}:{target.__qualname__}"


_MATRICES = ["matrix_bos", "matrix_brps", "matrix_cd", "matrix_coordination", "matrix_mp", "matrix_pd", "matrix_rps"]
_MATRICES += ["matrix_rpsw", "matrix_sh", "matrix_shapleys_game", "prisoners_dilemma", "rock_paper_scissors"]
GAMES = Registry(
    "game",
    {
        "cartpole": ".games.control.game:CartPole",
        "chess": ".games.chess.game:Chess",
        "connect_four": ".games.connect_four.game:ConnectFour",
        "formula": ".formula.game:FormulaGame",
        "holdem": ".games.holdem.game:Holdem",
        "kuhn_poker": ".games.kuhn.game:Kuhn",
        "leduc_poker": ".games.leduc.game:Leduc",
        "matrix": ".games.matrix.game:Matrix",
        "pendulum": ".games.control.game:Pendulum",
        "repeated_game": ".games.matrix.game:Repeated",
        "snake": ".games.snake.game:Snake",
        "tic_tac_toe": ".games.tic_tac_toe.game:TicTacToe",
        **{name: f".games.matrix.catalog:{name}" for name in _MATRICES},
    },
)
ON_REGISTER: list[Callable[[str, int], None]] = []


def register_game(game: Any, target: Any = None, *, version: int = 0) -> Any:
    """Register a `Game` subclass (this works as a decorator), or a name with a class or a lazy "module:attribute".

    `version` is the rules version in a lazy entry's environment ids.
    """
    name = game if target is not None else getattr(getattr(game, "game_type", None), "short_name", None)
    target = game if target is None else target
    is_class = isinstance(target, type) and issubclass(target, Game)
    if not isinstance(name, str) or not (is_class or isinstance(target, str)):
        raise SpecError(f"register_game needs a Game subclass that has a game_type, not {shown(target)}.")
    if is_class and target.game_type.short_name != name:
        raise SpecError(f"{target.__name__} calls itself {target.game_type.short_name!r}, so it cannot be {name!r}.")
    GAMES.add(name, target)
    _load_text.cache_clear()
    for listener in ON_REGISTER:
        listener(name, target.game_type.version if is_class else version)
    return target


def registered_games() -> list[str]:
    return sorted(GAMES.entries)


def registered_game_types() -> list[GameType]:
    return [GAMES.get(name).game_type for name in registered_games()]


def is_game_registered(name: str) -> bool:
    return name in GAMES.entries


def _build(spec: Spec, extra: Mapping[str, Any]) -> Game:
    game: Game = GAMES.get(spec.name)(**{**spec.parameters, **extra})
    return game


@functools.lru_cache(maxsize=64)
def _load_text(text: str) -> Game | None:
    """None for a game that reads a file, which may have changed."""
    spec = parse_spec(text)
    return _build(spec, {}) if is_self_contained(spec) else None


def load_game(game: Any, parameters: Mapping[str, Any] | None = None, /, **more: Any) -> Game:
    """The game for a spec string, a `Game`, or a mapping with a "name". Other parameters override the spec's."""
    if parameters is not None and not isinstance(parameters, Mapping):
        raise SpecError(f"A game's parameters are a mapping or keywords, not {shown(parameters)}.")
    extra = {**(parameters or {}), **more}
    if isinstance(game, Game):
        return type(game)(**{**game.spec.parameters, **extra}) if extra else game
    if isinstance(game, str):
        return (None if extra else _load_text(game)) or _build(parse_spec(game), extra)
    if isinstance(game, Mapping) and isinstance(game.get("name"), str):
        game = Spec(game["name"], {key: value for key, value in game.items() if key != "name"})
    if not isinstance(game, Spec):
        raise SpecError(f"A game is a spec string such as 'chess', or a Game, not {shown(game)}.")
    return _build(game, extra)


def is_self_contained(spec: Spec) -> bool:
    """Whether loading it would open no file."""
    declared = GAMES.get(spec.name).game_type.parameter_specification if spec.name in GAMES.entries else {}
    inner = [value for key, value in spec.parameters.items() if key in declared and Spec in declared[key].kinds]
    games = [parse_spec(each) if isinstance(each, str) else each for each in inner]
    nested = all(is_self_contained(each) for each in games if isinstance(each, Spec))
    return nested and not gives_local(declared, spec.parameters)


def load_stored_game(text: str) -> Game:
    """`load_game` for a spec that someone else may have written. It cannot open a file."""
    if (game := _load_text(text)) is None:
        raise SpecError(f"The game {shown(text)} names a file, but a stored game must hold all of its rules.")
    return game


def load_for(face: type, game: Any, parameters: Mapping[str, Any]) -> Game:
    """The game of an environment, whose leftover keywords are the game's parameters, or mistyped options."""
    try:
        return load_game(game, parameters)
    except UnknownParameter as error:
        if error.name not in parameters:
            raise
        options = [name for name, each in inspect.signature(face).parameters.items() if each.kind == each.KEYWORD_ONLY]
        raise unknown("option or game parameter", error.name, [*options, *error.declared]) from None
