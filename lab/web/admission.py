"""What a request may name: anything that is only data, and whatever was admitted at start-up."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...envs import Game, GamelabError, SpecError, load_game, load_opponent
from ...envs.core.errors import shown
from ...envs.core.opponent import EPSILON, OPPONENTS
from ...envs.core.parameters import gives_local, resolve
from ...envs.core.registry import GAMES, PACKAGE, load_stored_game
from ...envs.core.spec import Spec, parse_spec
from ...envs.formula import Formula, load_formula, shortened
from ..matches.records import HUMAN
from . import costs
from .errors import NotAdmitted, TooCostly

FOREIGN_GAMES = ("openspiel",)  # their parameters are not declared, and their size has no bound
BUILT_IN_ANALYSES = {"equity": "Equity", "search": "Search"}


def _plain(spec: Spec) -> Spec:
    """Without `epsilon`, which any player takes."""
    return Spec(spec.name, {key: value for key, value in spec.parameters.items() if key != EPSILON})


def _games_in(spec: Spec) -> Iterator[Spec]:
    yield spec
    declared = GAMES.get(spec.name).game_type.parameter_specification
    for key, value in spec.parameters.items():
        if key in declared and Spec in declared[key].kinds and isinstance(value, Spec | str):
            yield from _games_in(parse_spec(value) if isinstance(value, str) else value)


def _existing(what: str, paths: Mapping[str, Path]) -> dict[str, Path]:
    for name, path in paths.items():
        if not Path(path).is_file():
            raise SpecError(f"The {what} {name!r} is not a file: {str(path)!r}.")
    return {name: Path(path).resolve() for name, path in paths.items()}


def _require_new_names(what: str, names: Mapping[str, Any], taken: Sequence[str]) -> None:
    for name in names:
        if not (name.isascii() and name.isidentifier()) or name in taken:
            raise SpecError(
                f"An admitted {what} needs a new name of ASCII letters, digits and underscores, not {shown(name)}."
            )


class Admission:
    """Each mapping is from the name that requests use. A renderer goes by the name of the game that it draws."""

    def __init__(
        self,
        *,
        players: Mapping[str, str] = {},
        games: Mapping[str, str] = {},
        books: Mapping[str, Path] = {},
        analyses: Mapping[str, Path] = {},
        renderers: Mapping[str, Path] = {},
    ) -> None:
        _require_new_names("player", players, [HUMAN, *OPPONENTS.entries])
        _require_new_names("game", games, [*GAMES.entries])
        _require_new_names("analysis", analyses, [*BUILT_IN_ANALYSES])
        self.players = {name: parse_spec(text) for name, text in players.items()}
        for spec in self.players.values():
            OPPONENTS.get(spec.name)
        self.games = {name: load_game(text) for name, text in games.items()}
        self.books, self.renderers = _existing("book", books), _existing("renderer", renderers)
        self.analyses: dict[str, Formula] = {name: load_formula(name, file=path) for name, path in analyses.items()}
        for name in renderers.keys() - self.games.keys():
            GAMES.get(name)
        self._stored_forms = functools.lru_cache(maxsize=64)(self._load_stored_forms)
        self._as_given = {str(_plain(spec)): name for name, spec in self.players.items()}

    # Games.

    def game(self, text: str) -> Game:
        spec = parse_spec(text)
        for name, game in self.games.items():
            if str(spec) in (f"{name}()", str(game), game.identity):
                return game
        if spec.name in self.games:
            raise SpecError(f"The admitted game {spec.name!r} takes no parameters.")
        for each in _games_in(spec):
            declared = GAMES.get(each.name).game_type.parameter_specification
            if each.name in FOREIGN_GAMES or gives_local(declared, each.parameters):
                raise NotAdmitted(
                    f"The game {shown(text)} opens a file or runs another library. "
                    "Admit it with `gamelab serve --game NAME=SPEC`, and ask for it by that name."
                )
        return load_stored_game(text)

    def game_name(self, identity: str) -> str:
        """Its admitted name, or else its registered one."""
        admitted = (name for name, game in self.games.items() if game.identity == identity)
        return next(admitted, identity.partition("(")[0])

    def book(self, book: str | list[str] | None) -> Path | list[str] | None:
        if isinstance(book, str) and book not in self.books:
            raise NotAdmitted(f"There is no book {shown(book)}. Admit a file with `gamelab serve --book NAME=FILE`.")
        return self.books[book] if isinstance(book, str) else book

    def analysis(self, text: str) -> str:
        """As a tournament takes it: a built-in one, or a formula that is written out."""
        if formula := self.analyses.get(text):
            return f"{Spec('formula', {'source': formula.source})}:{text}"
        where = text.rpartition(":")[0]
        if where and not (where.startswith("formula(") and parse_spec(where).parameters.keys() == {"source"}):
            raise NotAdmitted(f"{shown(text)} opens a file. Admit it with `gamelab serve --analysis NAME=FILE`.")
        return text

    # Players.

    def lineup(self, texts: Sequence[str | None], game: Game) -> list[str | None]:
        """The specs that a request's players stand for, if it may name them all. None and "human" stay as they are."""
        typed = {text: parse_spec(text) for text in texts if text is not None and text.strip() != HUMAN}
        meant = {text: self._expanded(spec) for text, spec in typed.items()}
        self._require([meant[text] for text in texts if text in meant], game)
        return [str(meant[text]) if text in meant and meant[text] != typed[text] else text for text in texts]

    def require_stored(self, seats: Iterable[str], game: Game) -> None:
        """This user may have sealed a seat elsewhere, or a stranger written it. A request may start neither."""
        try:
            self._require([parse_spec(seat) for seat in seats if seat != HUMAN], game)
        except SpecError as error:
            raise NotAdmitted(f"A seat cannot be played here. Branch with another player. {error}") from error

    def _expanded(self, spec: Spec) -> Spec:
        """With its spec in place of each admitted name, and a bound on the tree of a search that has only a time."""
        if admitted := self.players.get(spec.name):
            if _plain(spec).parameters:
                raise NotAdmitted(f"The admitted player {spec.name!r} takes no parameter but {EPSILON}.")
            return Spec(admitted.name, {**admitted.parameters, **spec.parameters})
        if spec.name == "mixture":
            inner = [*map(self._expanded, OPPONENTS.get(spec.name).specs_in(spec.parameters))]
            return Spec(spec.name, {**spec.parameters, "players": inner})
        if spec.name == "mcts" and "seconds" in spec.parameters and str(_plain(spec)) not in self._as_given:
            return Spec(spec.name, {"simulations": costs.MAX_SIMULATIONS, **spec.parameters})
        return spec

    def _require(self, specs: list[Spec], game: Game) -> None:
        for count, spec in enumerate(specs, 1):  # which grows by the players that each one names
            if count > costs.MAX_PLAYERS:
                raise TooCostly(f"A request may name at most {costs.MAX_PLAYERS} players.")
            own = _plain(spec)
            if self._admitted_name(spec, game.identity):
                continue
            kind = OPPONENTS.get(spec.name)
            declared = kind.parameter_specification
            if not kind.trusted or gives_local(declared, own.parameters):
                raise NotAdmitted(
                    f"The player {shown(str(spec))} runs code, opens a file or spends money. "
                    "Admit it with `gamelab serve --player NAME=SPEC`, and ask for it by that name."
                )
            known = {key: value for key, value in own.parameters.items() if key in declared}
            costs.require_cheap(own, resolve(own.name, declared, known), game)
            specs += kind.specs_in(own.parameters)

    def _admitted_name(self, spec: Spec, game: str) -> str | None:
        """Of a player that is written as it was admitted, or as a record of this game writes it."""
        text = str(_plain(spec))
        return self._as_given.get(text) or self._stored_forms(spec.name, game).get(text)

    def _load_stored_forms(self, kind: str, game: str) -> dict[str, str]:
        forms = {}
        for name, spec in self.players.items():
            if spec.name == kind:
                with contextlib.suppress(GamelabError):  # it does not play this game
                    forms[str(_plain(parse_spec(str(load_opponent(spec, load_stored_game(game))))))] = name
        return forms

    def label(self, seat: str, game: str, *, to_a_guest: bool) -> str:
        """A stored seat's short name. A guest is told no command, path or prompt."""
        try:
            spec = parse_spec(seat)
        except SpecError:
            return "player" if to_a_guest else seat
        if name := self._admitted_name(spec, game):
            return f"{name}({EPSILON}={spec.parameters[EPSILON]})" if EPSILON in spec.parameters else name
        return spec.name if to_a_guest else _without_defaults(spec)


def is_built_in(player: str) -> bool:
    """Told without importing it, which for another could take seconds."""
    return str(OPPONENTS.entries.get(player)).startswith(f"{PACKAGE}.")


def _without_defaults(spec: Spec) -> str:
    binds = spec.name == "alphabeta" and len(spec.parameters) > 1  # beside another limit, nodes has no default
    declared = OPPONENTS.get(spec.name).parameter_specification if is_built_in(spec.name) and not binds else {}
    given = {
        key: value for key, value in spec.parameters.items() if key not in declared or value != declared[key].default
    }
    return shortened(str(Spec(spec.name, given)) if given else spec.name)[:200]
