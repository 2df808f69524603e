"""`gamelab games` and `gamelab play`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from .output import GameSpec, Json, Seed, report, say, split_move

if TYPE_CHECKING:
    from ...envs import State


def games(
    game: Annotated[str | None, typer.Argument(help="Describe this game instead of listing all.")] = None,
    as_json: Json = False,
) -> None:
    """List the games, or describe one."""
    from ...envs import load_game, registered_game_types
    from ...envs.core.text import table
    from ...envs.facts import facts, parameter_rows

    if game is None:
        kinds = registered_game_types()
        data: Any = [
            {"name": k.short_name, "title": k.long_name, "parameters": [*k.parameter_specification]} for k in kinds
        ]
        rows = [[each["name"], each["title"], ", ".join(each["parameters"])] for each in data]
        report(as_json, data, table([["NAME", "TITLE", "PARAMETERS"], *rows]))
        return
    loaded = load_game(game)
    data, rows = facts(loaded), parameter_rows(loaded.game_type.parameter_specification)
    text = table(data.items()) + ("\n\n" + table([["PARAMETER", "DEFAULT", "ALLOWED", ""], *rows]) if rows else "")
    parameters = {name: {"default": default, "allowed": allowed, "doc": doc} for name, default, allowed, doc in rows}
    report(as_json, data | {"parameters": parameters}, text)


def _ask(state: "State", seat: int) -> int:
    from ...envs import IllegalAction

    moves = state.legal_moves(seat)
    say(f"\n{state.get_game().diagram(state.view(seat))}\nMoves: {', '.join(map(str, moves))}")
    while True:
        try:
            text = input("Your move (or quit): ")
        except EOFError:
            text = "quit"
        try:
            typed = (text, None) if state.get_game().action_box else split_move(text, [move.id for move in moves])
            return state.move_to_action(*typed, seat)
        except IllegalAction as error:
            if text.strip().lower() == "quit":
                raise typer.Exit from None
            say(error)


def play(
    game: GameSpec,
    opponent: Annotated[str, typer.Option(help="Who plays the other seats.")] = "random",
    seat: Annotated[int, typer.Option(help="Your seat.")] = 0,
    seed: Seed = None,
) -> None:
    """Play one game in the terminal."""
    import random

    from ...envs import load_game, load_opponent
    from ...envs.core.errors import whole
    from ...envs.core.seeds import checked_seed
    from ...envs.core.types import move_text

    loaded, seed = load_game(game), checked_seed(seed)
    whole("The seat", seat, 0, loaded.num_players() - 1)
    player, state = load_opponent(opponent, loaded).standalone(), loaded.new_initial_state()
    chance, *streams = (random.Random(f"{seed} {lane}") for lane in range(1 + loaded.num_players()))
    memories: dict[int, Any] = {}
    state.sample_chance(chance)
    while actors := state.actors():
        if actors[0] == seat:
            state.submit(_ask(state, seat))
        else:
            decision = player.choose(state, streams[actors[0]], memory=memories.get(actors[0]))
            memories[actors[0]], move = decision.memory, str(decision.action)
            if loaded.moves_are_public and not state.is_simultaneous_node():
                say(f"Seat {actors[0]} plays {move_text(move, decision.amount)}")
            state.apply_move(move, decision.amount)
        state.sample_chance(chance)
    say(f"\n{loaded.diagram(state.view(seat))}")
    say(f"Result: {state.terminal_reason()}. Your return is {state.returns()[seat]:+.10g}.")
