"""Who is calling, what there is to play, and specs."""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import msgspec
from fastapi import APIRouter, Request

from ...envs import Game, GamelabError, Parameter, load_opponent, registered_games
from ...envs.core.opponent import OPPONENTS, registered_opponents
from ...envs.core.registry import GAMES
from ...envs.core.spec import Spec, parse_spec
from ...envs.games.matrix.game import MatrixGame
from ...envs.opponents.ladders import LADDERS
from ..tournaments.spec import VERSION, Experiment
from . import analyses, shapes, views
from .admission import BUILT_IN_ANALYSES, FOREIGN_GAMES, is_built_in
from .service import Owner

router = APIRouter()


def _declared(parameters: Mapping[str, Parameter]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "kinds": ["game" if kind is Spec else kind.__name__ for kind in each.kinds],
            "default": None if each.default == math.inf else views.plain(each.default),
            "required": each.is_mandatory,
            "low": each.low,
            "high": each.high,
            "doc": each.doc,
        }
        for name, each in parameters.items()
        if not each.local
    ]


def _open_players() -> dict[str, Any]:
    """The classes of the players that any request may name."""
    return {
        name: kind for name in registered_opponents() if is_built_in(name) and (kind := OPPONENTS.get(name)).trusted
    }


def _plays(name: str, game: Game) -> bool:
    if name == "nash":  # loading it solves the game
        return isinstance(game, MatrixGame) or game.game_type.short_name in ("kuhn_poker", "leduc_poker", "tic_tac_toe")
    if any(each.is_mandatory for each in OPPONENTS.get(name).parameter_specification.values()):
        return True
    try:
        load_opponent(name, game)
    except GamelabError:
        return False
    return True


@router.get("/me", response_model=shapes.Me)
async def me(request: Request) -> Any:
    """Whose token this is."""
    caller = request.state.caller
    return {"principal": None if caller.is_guest else caller.principal, "match": caller.match, "seat": caller.seat}


@router.get("/catalogue", response_model=shapes.Catalogue)
def catalogue(owner: Owner) -> Any:
    """The games and players that a request may name, with their parameters, and what was admitted."""
    admission = owner.admission
    kinds = {name: GAMES.get(name).game_type for name in registered_games() if name not in FOREIGN_GAMES}
    games = [
        {"name": name, "title": kind.long_name, "parameters": _declared(kind.parameter_specification)}
        for name, kind in kinds.items()
    ]
    players = [
        {
            "name": name,
            "title": (inspect.getdoc(kind) or name).partition("\n")[0],
            "parameters": _declared(kind.parameter_specification),
        }
        for name, kind in _open_players().items()
    ]
    return {
        "games": [*({"name": name, "title": name, "admitted": True} for name in admission.games), *games],
        "players": [*({"name": name, "title": name, "admitted": True} for name in admission.players), *players],
        "books": [*admission.books],
        "analyses": [
            {"name": name, "title": analyses.title(name)} for name in (*BUILT_IN_ANALYSES, *admission.analyses)
        ],
    }


@router.post("/games/describe", response_model=shapes.Description)
def describe_game(owner: Owner, body: shapes.Describe) -> Any:
    """A game with its parameters fixed, and who can play it. Nothing is stored."""
    with owner.background.jobs.held():
        game = owner.admission.game(str(body.game))
        players = [name for name in _open_players() if _plays(name, game)]
    ladder = [spec for spec in LADDERS.get(game.game_type.short_name, []) if parse_spec(spec).name in players]
    return views.rules(owner, game) | {"players": [*owner.admission.players, *players], "ladder": ladder}


def _named(text: str) -> dict[str, Any]:
    spec = parse_spec(text)
    parameters = {key: views.plain(value) for key, value in spec.parameters.items()}
    return {"name": spec.name, "parameters": parameters, "spec": text}


@router.post("/specs/parse", response_model=shapes.ParsedSpec)
def parse_spec_file(owner: Owner, body: shapes.Text) -> Any:
    """A spec's TOML, as the values of a form. It loads no game and no player."""
    spec = Experiment.parse(body.text.removeprefix("\ufeff"))
    players: list[Any] | dict[str, Any] = shapes.each_competitor(_named, spec.competitors)
    if isinstance(players, dict):
        players = [{"label": label, "player": player} for label, player in players.items()]
    return msgspec.to_builtins(spec) | {
        "game": _named(spec.game),
        "competitors": players,
        "seed": None if spec.seed is None else str(spec.seed),
    }


@router.post("/specs/format", response_model=shapes.Text)
def format_spec_file(owner: Owner, body: shapes.SpecBody) -> Any:
    """The TOML of a spec."""
    named = {"game": str(body.game), "competitors": shapes.each_competitor(str, body.competitors)}
    spec = msgspec.convert(body.model_dump(exclude_defaults=True) | named | {"version": VERSION}, Experiment)
    return {"text": spec.to_toml()}
