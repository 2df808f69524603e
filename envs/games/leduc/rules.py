"""Leduc poker: one private card each, a round of betting, one public card, and a second round."""

from typing import Any

from ...kernels.bits import lowest, popcount, u64
from ...kernels.jit import rule
from ...kernels.row import CHANCE, COUNT, FIRST, HEADER, PLAYER, REASON, TERMINAL, Row, finish, pick, turn
from ...kernels.streams import below
from ...kernels.unpack import unpack
from ..hands import NO_CARD, SPARE, held, holding, nth_card, offer, redrawn, without

FOLD, CALL, RAISE = 0, 1, 2
FOLDED_OUT, SHOWDOWN = 0, 1
ANTE, FIRST_RAISE, MAX_RAISES = 1, 2, 2  # a raise is twice as large in the second round
PAIR = 16  # more than any rank

# The parameters. KINDS counts the card ids, SUITED is 1 if they tell the suits apart, and ROUND_BITS is the size of a
# round's longest betting.
PLAYERS, KINDS, SUITED, FULL_DECK, OPENER, MAPS_ACTIONS, ROUND_BITS = range(7)

HANDS, DECK, DEALT = range(HEADER, HEADER + 3)
ACTIVE = DEALT + 1  # a bit set of the seats that have not folded
WINNERS = ACTIVE + 1
BETS = WINNERS + 1  # four bits for each seat: its stake beyond the ante
LEVEL = BETS + 1  # the highest of those
POT = LEVEL + 1
LAST = POT + 1  # the seat that moved last
ROUND, RAISES, WAITING, WRITTEN = range(LAST + 1, LAST + 5)  # WAITING seats must still act; WRITTEN counts bits
BETTING = WRITTEN + 1  # for each round, two bits a move: a call's, a raise's, or both for a fold
LIST = BETTING + 2


@rule
def start(row: Row, params: Row) -> None:
    for cell in range(HANDS, LIST):
        row[cell] = 0
    row[DECK], row[ACTIVE], row[POT] = params[FULL_DECK], (1 << params[PLAYERS]) - 1, ANTE * params[PLAYERS]
    offer(row, LIST, row[DECK])


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    if row[PLAYER] == CHANCE:
        return 0 <= action < SPARE and row[DECK] >> action & 1 != 0
    return (action >= row[FIRST] - LIST) & (action < row[FIRST] - LIST + row[COUNT])


@rule
def deal(row: Row, params: Row, key: int) -> int:
    return pick(row, params, key) if params[SUITED] else nth_card(row[DECK], below(key, popcount(row[DECK])))


@rule
def bet(row: Row, seat: int) -> int:
    return row[BETS] >> 4 * seat & 15


@rule
def makes_sense(row: Row, seat: int, action: int) -> bool:
    return ((action != FOLD) | (bet(row, seat) < row[LEVEL])) & ((action != RAISE) | (row[RAISES] < MAX_RAISES))


@rule
def ask_from(row: Row, params: Row, first: int) -> None:
    """Give the turn to the first active seat from `first` on. Its actions are a stretch of fold, call, raise."""
    seat, mapped = lowest(row[ACTIVE] >> first << first or row[ACTIVE]), params[MAPS_ACTIONS]
    folds, raises = mapped | makes_sense(row, seat, FOLD), mapped | makes_sense(row, seat, RAISE)
    turn(row, seat, LIST + 1 - folds, 1 + folds + raises)


@rule
def take_card(row: Row, params: Row, card: int) -> None:
    row[HANDS] += holding(row[DEALT], card)
    row[DECK] = without(row[DECK], card)
    row[DEALT] += 1
    if row[DEALT] < params[PLAYERS]:
        offer(row, LIST, row[DECK])
        return
    row[RAISES], row[WRITTEN], row[WAITING] = 0, 0, popcount(row[ACTIVE])
    row[LIST + FOLD], row[LIST + CALL], row[LIST + RAISE] = FOLD, CALL, RAISE
    ask_from(row, params, params[OPENER])


@rule
def best_hands(row: Row, params: Row) -> int:
    """A bit set of seats."""
    public, best, winners = held(row[HANDS], params[PLAYERS]) >> params[SUITED], 0, 0
    for seat in range(params[PLAYERS]):
        rank = held(row[HANDS], seat) >> params[SUITED]
        strength = (row[ACTIVE] >> seat & 1) * (1 + rank + PAIR * (rank == public))
        winners = winners * (strength <= best) | (strength >= best) << seat
        best = max(best, strength)
    return winners


@rule
def play(row: Row, params: Row, seat: int, action: int) -> None:
    """Arithmetic stands in for branches on the action, which random play would mispredict."""
    folds, raises = action == FOLD, action == RAISE
    row[u64(BETTING + row[ROUND])] |= (action + 3 * folds) << row[WRITTEN]
    row[WRITTEN] += 2
    row[ACTIVE] ^= folds << seat
    row[RAISES] += raises
    row[LEVEL] += raises * FIRST_RAISE << row[ROUND]
    paid = (row[LEVEL] - bet(row, seat)) * (1 - folds)
    row[BETS] += paid << 4 * seat
    row[POT] += paid
    row[LAST], row[WAITING] = seat, (popcount(row[ACTIVE]) if raises else row[WAITING]) - 1


@rule
def apply(row: Row, params: Row, action: int) -> None:
    seat = row[PLAYER]
    if seat == CHANCE:
        take_card(row, params, action)
        return
    play(row, params, seat, CALL if params[MAPS_ACTIONS] and not makes_sense(row, seat, action) else action)
    if row[WAITING]:
        ask_from(row, params, seat + 1)
    elif popcount(row[ACTIVE]) == 1:
        row[WINNERS] = row[ACTIVE]
        finish(row, FOLDED_OUT)
    elif row[ROUND]:
        row[WINNERS] = best_hands(row, params)
        finish(row, SHOWDOWN)
    else:
        row[ROUND] = 1
        offer(row, LIST, row[DECK])


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    if row[PLAYER] != TERMINAL:
        return 0.0
    return (row[WINNERS] >> seat & 1) * row[POT] / popcount(row[WINNERS]) - ANTE - bet(row, seat)


@rule
def shown(row: Row) -> int:
    """A bit set of the seats whose cards lie open."""
    return row[ACTIVE] if row[PLAYER] == TERMINAL and row[REASON] == SHOWDOWN else 0


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    """The seat; each round's betting; the public card; then each seat's card, from the observer's on."""
    players, kinds, bits = params[PLAYERS], params[KINDS], params[ROUND_BITS]
    out[u64(seat)] = 1
    unpack(out, players, row[BETTING], bits, 1)
    unpack(out, players + bits, row[BETTING + 1], bits, 1)
    cards = players + 2 * bits
    see(out, cards, held(row[HANDS], players))
    see(out, cards + kinds, held(row[HANDS], seat))
    others = shown(row) & ~(1 << seat)
    while others:
        other, others = lowest(others), others & others - 1
        see(out, cards + kinds * (1 + other - seat + players * (other < seat)), held(row[HANDS], other))


@rule
def see(out: Any, at: int, card: int) -> None:
    out[u64(at + max(card, 0))] = card != NO_CARD


@rule
def resample(row: Row, params: Row, seat: int, key: int) -> None:
    hidden = (1 << min(row[DEALT], params[PLAYERS])) - 1 & ~(shown(row) | 1 << seat)
    row[HANDS], row[DECK] = redrawn(row[HANDS], row[DECK], hidden, seat, key)
    if row[PLAYER] == CHANCE:
        offer(row, LIST, row[DECK])
