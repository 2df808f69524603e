"""The snake opponent `forager`."""

from typing import Any

from ..games.snake.board import (
    FOOD,
    GRID,
    HEAD,
    LENGTH,
    MOVES,
    SEATS,
    SQUARES,
    WALL,
    is_alive,
    neighbour,
    rounds_held,
)
from ..games.snake.game import Snake
from ..kernels.jit import rule
from ..kernels.row import COUNT, FIRST, PLAYER, Row, fill
from ..kernels.streams import below
from .compiled import CompiledOpponent

# A move's cost is one of these dangers, plus a fraction that ranks the moves which share it.
SAFE, HEAD_ON_RISK, DEAD_END, FATAL = range(4)
_WORDS = ("a safe move, towards food if any is in reach", "risks a head-on collision", "a dead end", "no way out")
ROOM = 2  # a move is a dead end unless it leads to this many squares for each segment
UNSEEN, LAST = -1, -2  # a seen square holds the next one in the search's queue


@rule
def _contested(row: Row, params: Row, square: int) -> bool:
    """Whether a rival that is at least as long can enter a square in this round."""
    seat = row[PLAYER]
    for rival in range(params[SEATS]):
        if rival != seat and is_alive(row, rival) and row[LENGTH + rival] >= row[LENGTH + seat]:
            for move in range(MOVES):
                if neighbour(params, row[HEAD + rival], move) == square:
                    return True
    return False


@rule
def _close_rivals_squares(row: Row, params: Row, links: Row) -> None:
    for rival in range(params[SEATS]):
        if rival != row[PLAYER] and is_alive(row, rival):
            for move in range(MOVES):
                square = neighbour(params, row[HEAD + rival], move)
                if square != WALL:
                    links[square] = LAST


@rule
def _explore(row: Row, params: Row, start: int, enough: int, links: Row) -> tuple[int, int]:
    """Search outwards from the head's next square, through squares that bodies will have left by then.

    Return the squares found, which stop counting once there are enough and food, and the rounds to the nearest food.
    """
    none = params[SQUARES]
    fill(links, 0, none, UNSEEN)
    _close_rivals_squares(row, params, links)
    square = last = last_of_round = start
    links[start], room, rounds, to_food = LAST, 0, 1, none
    while square != LAST and (room < enough or to_food == none):
        room += 1
        if row[GRID + square] == FOOD:
            to_food = min(to_food, rounds)
        arrival = rounds + (to_food == none)  # after a meal the tail is a round late
        for move in range(MOVES):
            beside = neighbour(params, square, move)
            if beside != WALL and links[beside] == UNSEEN and rounds_held(row, beside) <= arrival:
                links[last], links[beside], last = beside, LAST, beside
        if square == last_of_round:
            rounds, last_of_round = rounds + 1, last
        square = links[square]
    return room, to_food


@rule
def _cost(row: Row, params: Row, move: int, scratch: Row) -> float:
    seat, squares = row[PLAYER], params[SQUARES]
    square = neighbour(params, row[HEAD + seat], move)
    if square == WALL or rounds_held(row, square) > 1:
        return FATAL
    enough = min(ROOM * row[LENGTH + seat], squares // 2)
    room, to_food = _explore(row, params, square, enough, scratch)
    contested = _contested(row, params, square)
    if room < enough:
        return DEAD_END + 1 - room / enough / (1 + contested)
    return (HEAD_ON_RISK if contested else SAFE) + to_food / (squares + 1)


@rule
def forage(row: Row, params: Row, settings: Any, scratch: Row, key: int) -> tuple[int, float]:
    count, choice, least = row[COUNT], 0, FATAL + 1.0
    first = below(key, count)  # so that ties fall at random
    for offset in range(count):
        move = row[row[FIRST] + (first + offset) % count]
        cost = _cost(row, params, move, scratch)
        if cost < least:
            choice, least = move, cost
    return choice, least


class Forager(CompiledOpponent):
    """Takes the shortest way to food, but first avoids collisions, then dead ends, then heads that it would lose to."""

    name, chooser, plays = "forager", forage, (Snake, "snake")

    def explain(self, score: float) -> str:
        return _WORDS[int(score)]
