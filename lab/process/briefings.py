"""The rules of each game, as a model is told them. They depend on the game's public parameters alone."""

import itertools
import math
from collections.abc import Callable

from ...envs import Game
from ...envs.games.matrix.game import MatrixGame

MAX_CELLS = 1000


def _kuhn(game: Game) -> str:
    return (
        "Everyone antes 1 chip and gets one private card, from a deck with one card more than there are seats. "
        "K beats Q, which beats J, then T, 9 and so on. There is one round of betting. While nobody has bet, `pass` "
        "checks and `bet` bets 1 chip. Facing a bet, `pass` folds and `bet` calls. The highest card that has not "
        "folded wins the pot. Your return is the chips that you win or lose."
    )


def _leduc(game: Game) -> str:
    return (
        "Everyone antes 1 chip and gets one private card. The deck has two cards of each rank, and one rank more than "
        "there are seats: K beats Q, which beats J, then T, 9 and so on. There is a round of betting, one public card, "
        "and a second round. `raise` adds 2 chips in the first round and 4 in the second, at most twice a round. "
        "`call` matches the bet, or checks if there is none. `fold` gives up. At a showdown, a pair with the public "
        "card wins, or else the highest card; equal hands share. Your return is the chips that you win or lose."
    )


def _holdem(game: Game) -> str:
    return (
        "This is one hand of heads-up no-limit Texas hold'em. Seat 0 is the big blind. Seat 1 is the button, and acts "
        "first before the flop and last after it. `hole` has your cards, such as Ts for the ten of spades. `call` "
        "matches the bet, or checks if there is none. `raise` bets or raises, and its amount is your total for this "
        "street after the raise, not what you add. Your return is the chips that you win or lose."
    )


def _chess(game: Game) -> str:
    castling = "onto its own rook, as this is Chess960" if game.parameters["chess960"] else "two squares"
    draws = " Threefold repetition, fifty moves and insufficient material draw at once." * game.parameters["auto_draw"]
    return (
        "Seat 0 is White, whose pieces are in capitals, and seat 1 is Black. The position is given in FEN. Moves are "
        f"in UCI notation, such as e2e4, or e7e8q to promote. To castle, move the king {castling}.{draws} "
        "A win returns 1, a draw 0 and a loss -1."
    )


def _connect_four(game: Game) -> str:
    return (
        "Seats take turns to drop a stone into a column, where it falls to the lowest empty cell. A move is the "
        "column's number, from 0 on the left. `board` has the top row first, and `mark` is your stone. The first to "
        f"get {game.parameters['x_in_row']} in a row, column or diagonal wins 1, and the other loses 1. "
        "A full board is a draw."
    )


def _tic_tac_toe(game: Game) -> str:
    return (
        "Seats take turns to mark an empty cell, from a1 at the bottom left to c3 at the top right. `board` has the "
        "top row first, and `mark` is yours. Three in a row, column or diagonal win 1, and the other loses 1. "
        "A full board is a draw."
    )


def _snake(game: Game) -> str:
    return (
        "All snakes move one square at the same time. Yours is `snakes[seat]`, and a body is listed from its head. "
        "Points are [x, y] from [0, 0] at the bottom left: `up` adds 1 to y, and `right` adds 1 to x. A snake dies if "
        "it leaves the board or runs into a body. When heads meet, only a strictly longest snake survives. Eating "
        "food pays 1 and adds a segment, dying costs 1, and the last survivor of several gets the highest return."
    )


def _cartpole(game: Game) -> str:
    return (
        "Push a cart `left` or `right` to balance the pole on it. Positive values are to the right, and angles are in "
        "radians. Each step pays 1, until the pole leans more than 0.209 or the cart is more than 2.4 from the middle."
    )


def _pendulum(game: Game) -> str:
    return (
        "Swing a pendulum upright and hold it there. Your move is a torque, and a positive one increases `spin`. "
        "`angle` is in radians from upright. Each step costs angle^2 + 0.1 spin^2 + 0.001 torque^2."
    )


def _matrix(game: MatrixGame) -> str:
    table = game.table
    text = (
        f"All seats choose at the same time, in each of {game.rounds:,} round(s). Your return is the sum of your "
        "payoffs. `recent` has the latest rounds, oldest first. Moves and payoffs are listed from seat 0 on."
    )
    if math.prod(map(len, table.moves)) > MAX_CELLS:
        return f"{text} The table of payoffs is too large to show."
    cells = zip(itertools.product(*table.moves), table.payoffs.reshape(-1, table.seats).tolist(), strict=True)
    lines = (f"{', '.join(moves)} pays {', '.join(f'{each:.12g}' for each in paid)}" for moves, paid in cells)
    return "\n".join([text, *lines])


def _generic(game: Game) -> str:
    kind = game.game_type
    facts = ", ".join(each.value.replace("_", " ") for each in (kind.dynamics, kind.information, kind.utility))
    return f"It is {facts}. Returns range from {game.min_utility():g} to {game.max_utility():g}."


BRIEFINGS: dict[str, Callable[[Game], str]] = {
    "cartpole": _cartpole,
    "chess": _chess,
    "connect_four": _connect_four,
    "holdem": _holdem,
    "kuhn_poker": _kuhn,
    "leduc_poker": _leduc,
    "pendulum": _pendulum,
    "snake": _snake,
    "tic_tac_toe": _tic_tac_toe,
}


def rules(game: Game, seat: int) -> str:
    kind = game.game_type
    briefing = _matrix(game) if isinstance(game, MatrixGame) else BRIEFINGS.get(kind.short_name, _generic)(game)
    return f"The game is {kind.long_name}, with {game.num_players()} seat(s). You are seat {seat}.\n{briefing}"
