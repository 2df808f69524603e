"""Heads-up no-limit hold'em. Seat 0 posts the big blind; seat 1 has the button and posts the small one.

Actions below `params[MENU_SIZE]` are the menu: fold, call, the pot fractions, all-in. `MENU_SIZE + n` raises the
street's total to exactly n.
"""

import math
from typing import Any

from ...kernels.bits import as_float, u64
from ...kernels.jit import rule
from ...kernels.row import CHANCE, COUNT, HEADER, PLAYER, REASON, TERMINAL, Row, fill, finish, listed, pick, turn
from ...kernels.streams import below, draw
from .ranking import DECK_SIZE, EMPTY_TALLY, WORST, rank_of, with_cards

FOLD, CALL, FIRST_RAISE = 0, 1, 2
FOLDED, SHOWDOWN, MUCKED = 0, 1, 2
PREFLOP, FLOP, TURN, RIVER, SHOWING = range(5)  # only imported hands stop at SHOWING, to show (call) or muck (fold)
UNKNOWN = DECK_SIZE  # a hole card that an imported hand never shows
HOLE_CARDS, ALL_CARDS = 4, 9
MAX_FRACTIONS = 16
KEPT_ACTIONS = 8  # for each street, in the observation

# Parameters. FRACTIONS holds float bits.
STACKS, SMALL_BLIND, BIG_BLIND, IMPORTED, MENU_SIZE, ANTE, FRACTIONS = 0, 2, 3, 4, 5, 6, 7

STREET = HEADER
DEALT = STREET + 1
CARDS = DEALT + 1  # seat 0's two, seat 1's two, the board
SPENT = CARDS + ALL_CARDS  # by each seat, over the whole hand
BETS = SPENT + 2  # by each seat, on this street
LAST_RAISE = BETS + 2  # the size of this street's last full raise
LOSER = LAST_RAISE + 1  # once the hand is over; -1 for a split
MIN_RAISE, MAX_RAISE = LOSER + 1, LOSER + 2  # the actor's bounds; MIN_RAISE > MAX_RAISE if it cannot raise
ACTIONS = MAX_RAISE + 1  # how many each street has had
TOTALS = ACTIONS + 5  # [street, action]: the actor's street total after it
MENU = TOTALS + 4 * KEPT_ACTIONS  # the list of legal menu actions
TARGETS = MENU + MAX_FRACTIONS + 3  # by menu action: the total that it raises to
LEFT = TARGETS + MAX_FRACTIONS + 3  # cards in the deck
DECK = LEFT + 1  # ascending, so that it is also the list of chance outcomes
ROW_SIZE = DECK + DECK_SIZE + 1

# The observation.
SEE_HOLE = 0
SEE_BOARD = SEE_HOLE + DECK_SIZE  # 1 for a card of the flop, 0.75 for the turn, 0.5 for the river
SEE_RANKS = SEE_BOARD + DECK_SIZE  # 13 each: the higher and the lower hole card
SEE_DRAWS = SEE_RANKS + 2 * 13  # suited, paired; for each hole card, board cards of its rank and cards of its suit
SEE_STREET = SEE_DRAWS + 6
SEE_TURN = SEE_STREET + 4  # on the button; to act
SEE_CHIPS = SEE_TURN + 2  # own, then the other's: stack behind, spent, street bet. Then the amount to call.
SEE_BETTING = SEE_CHIPS + 7  # [street, action]: 0 until it is made, then from 0.25 to 1 with its street total
OBSERVATION_SIZE = SEE_BETTING + 4 * KEPT_ACTIONS

deal = pick


@rule
def behind(row: Row, params: Row, seat: int) -> int:
    return params[STACKS + seat] - row[SPENT + seat]


@rule
def to_call(row: Row, params: Row, seat: int) -> int:
    return max(0, min(row[BETS + 1 - seat] - row[BETS + seat], behind(row, params, seat)))


@rule
def pay(row: Row, seat: int, chips: int) -> None:
    row[SPENT + seat] += chips
    row[BETS + seat] += chips


@rule
def start(row: Row, params: Row) -> None:
    fill(row, STREET, TOTALS, 0)
    for card in range(DECK_SIZE):
        row[DECK + card] = card
    row[LEFT], row[LAST_RAISE] = DECK_SIZE, params[BIG_BLIND]
    row[SPENT] = row[SPENT + 1] = params[ANTE]
    pay(row, 0, min(params[BIG_BLIND], behind(row, params, 0)))
    pay(row, 1, min(params[SMALL_BLIND], behind(row, params, 1)))
    turn(row, CHANCE, DECK, DECK_SIZE)


@rule
def list_menu(row: Row, params: Row, seat: int) -> None:
    """A fraction below the minimum raise is lifted to it. One that repeats another entry is left out."""
    owed, high = to_call(row, params, seat), max(row[BETS], row[BETS + 1])
    all_in = row[BETS + seat] + behind(row, params, seat)
    count = int(owed > 0)
    row[MENU], row[MENU + count] = FOLD, CALL
    count += 1
    row[MIN_RAISE], row[MAX_RAISE] = 1, 0
    if all_in > high and behind(row, params, 1 - seat) + row[BETS + 1 - seat] > high:
        row[MIN_RAISE], row[MAX_RAISE] = min(high + row[LAST_RAISE], all_in), all_in
        pot, last, previous = row[SPENT] + row[SPENT + 1] + owed, params[MENU_SIZE] - 1, 0
        for action in range(FIRST_RAISE, last):
            fraction = as_float(params[FRACTIONS + action - FIRST_RAISE])
            target = row[TARGETS + action] = max(high + int(fraction * pot + 0.5), row[MIN_RAISE])
            row[MENU + count] = action
            count += previous < target < all_in  # the fractions ascend
            previous = target
        row[MENU + count], row[TARGETS + last] = last, all_in
        count += 1
    turn(row, seat, MENU, count)


@rule
def must_act(row: Row, params: Row, seat: int) -> bool:
    """A seat with chips acts if it faces a bet, or has had no turn and the other seat could still answer a bet."""
    if behind(row, params, seat) == 0:
        return False
    answerable = behind(row, params, 1 - seat) + row[BETS + 1 - seat] > row[BETS + seat]
    return row[BETS + seat] < row[BETS + 1 - seat] or (row[ACTIONS + row[STREET]] < 2 and answerable)


@rule
def hand_rank(row: Row, seat: int) -> int:
    hole = CARDS + 2 * seat
    if row[hole] == UNKNOWN or row[hole + 1] == UNKNOWN:
        return WORST + 1
    tally, mask = with_cards(EMPTY_TALLY, 0, row, hole, hole + 2)
    tally, mask = with_cards(tally, mask, row, CARDS + HOLE_CARDS, CARDS + ALL_CARDS)
    return rank_of(tally, mask)


@rule
def show_down(row: Row) -> None:
    first, second = hand_rank(row, 0), hand_rank(row, 1)
    row[LOSER] = -1 if first == second else int(second > first)
    finish(row, SHOWDOWN)


@rule
def pass_turn(row: Row, params: Row, seat: int) -> None:
    """Give the turn to `seat` if it must act. Otherwise the street is over."""
    if must_act(row, params, seat):
        list_menu(row, params, seat)
        return
    row[SPENT] = row[SPENT + 1] = min(row[SPENT], row[SPENT + 1])  # unmatched chips go back
    row[BETS] = row[BETS + 1] = 0
    if row[STREET] < RIVER:
        row[STREET] += 1
        row[LAST_RAISE] = params[BIG_BLIND]
        turn(row, CHANCE, DECK, row[LEFT])
    elif params[IMPORTED]:
        row[STREET], row[MIN_RAISE], row[MAX_RAISE] = SHOWING, 1, 0
        row[MENU], row[MENU + 1] = FOLD, CALL
        turn(row, 0, MENU, 2)
    else:
        show_down(row)


@rule
def take_card(row: Row, card: int) -> None:
    row[CARDS + row[DEALT]] = card
    row[DEALT] += 1
    if card != UNKNOWN:
        for index in range(DECK_SIZE):  # a fixed length and no branch, so that closing the gap vectorises
            here, after = row[DECK + index], row[DECK + index + 1]
            row[DECK + index] = here if here < card and index < row[LEFT] else after
        row[LEFT] -= 1
        row[COUNT] = row[LEFT]


@rule
def raise_target(row: Row, params: Row, action: int) -> int:
    return row[TARGETS + action] if action < params[MENU_SIZE] else action - params[MENU_SIZE]


@rule
def allows(row: Row, params: Row, action: int) -> bool:
    if row[PLAYER] == CHANCE:
        return listed(row, params, action) or (action == UNKNOWN and params[IMPORTED] == 1 and row[DEALT] < HOLE_CARDS)
    if action < params[MENU_SIZE]:
        return listed(row, params, action)
    return row[MIN_RAISE] <= action - params[MENU_SIZE] <= row[MAX_RAISE]


@rule
def apply(row: Row, params: Row, action: int) -> None:
    seat, street = row[PLAYER], row[STREET]
    if seat == CHANCE:
        take_card(row, action)
        if row[DEALT] == HOLE_CARDS + (0 if street == PREFLOP else street + 2):
            pass_turn(row, params, int(street == PREFLOP))
    elif action == FOLD:
        row[LOSER] = seat
        finish(row, MUCKED if street == SHOWING else FOLDED)
    elif street == SHOWING:
        row[PLAYER] = 1
        row[ACTIONS + SHOWING] += 1
        if seat == 1:
            show_down(row)
    else:
        chips = to_call(row, params, seat)
        if action != CALL:
            target = raise_target(row, params, action)
            row[LAST_RAISE] = max(row[LAST_RAISE], target - max(row[BETS], row[BETS + 1]))
            chips = target - row[BETS + seat]
        pay(row, seat, chips)
        if row[ACTIONS + street] < KEPT_ACTIONS:
            row[TOTALS + street * KEPT_ACTIONS + row[ACTIONS + street]] = row[BETS + seat]
        row[ACTIONS + street] += 1
        pass_turn(row, params, 1 - seat)


@rule
def reward(row: Row, params: Row, seat: int) -> float:
    if row[PLAYER] != TERMINAL or row[LOSER] < 0:
        return 0.0
    matched = min(row[SPENT], row[SPENT + 1])
    return float(-matched if seat == row[LOSER] else matched)


@rule
def is_shown(row: Row, seat: int) -> bool:
    return (row[PLAYER] == TERMINAL and row[REASON] == SHOWDOWN) or seat < row[ACTIONS + SHOWING]


@rule
def observe_cards(row: Row, seat: int, out: Any) -> None:
    hole = CARDS + 2 * seat
    for index in range(hole, min(hole + 2, CARDS + row[DEALT])):
        if row[index] != UNKNOWN:
            out[SEE_HOLE + row[index]] = 1
    for index in range(row[DEALT] - HOLE_CARDS):
        out[SEE_BOARD + row[CARDS + HOLE_CARDS + index]] = 1 - 0.25 * max(0, index - 2)
    high, low = max(row[hole], row[hole + 1]), min(row[hole], row[hole + 1])
    if row[DEALT] < 2 * seat + 2 or high == UNKNOWN:
        return
    suited = high & 3 == low & 3
    out[SEE_DRAWS], out[SEE_DRAWS + 1] = suited, high >> 2 == low >> 2
    for slot in range(2):
        card = low if slot else high
        same_rank, same_suit = 0, 1 + suited
        for index in range(CARDS + HOLE_CARDS, CARDS + row[DEALT]):
            same_rank += row[index] >> 2 == card >> 2
            same_suit += row[index] & 3 == card & 3
        out[SEE_RANKS + 13 * slot + (card >> 2)] = 1
        out[SEE_DRAWS + 2 + slot], out[SEE_DRAWS + 4 + slot] = min(same_rank, 2) * 0.5, min(same_suit, 5) * 0.2


@rule
def observe(row: Row, params: Row, seat: int, out: Any) -> None:
    """Chips appear as the square root of their share of the larger stack, which keeps small bets apart."""
    observe_cards(row, seat, out)
    out[SEE_STREET + min(row[STREET], RIVER)] = 1
    out[SEE_TURN], out[SEE_TURN + 1] = seat, row[PLAYER] == seat
    scale = 1 / max(params[STACKS], params[STACKS + 1])
    for side in range(2):
        owner = seat ^ side
        out[SEE_CHIPS + 3 * side] = math.sqrt(behind(row, params, owner) * scale)
        out[SEE_CHIPS + 3 * side + 1] = math.sqrt(row[SPENT + owner] * scale)
        out[SEE_CHIPS + 3 * side + 2] = math.sqrt(row[BETS + owner] * scale)
    out[SEE_CHIPS + 6] = math.sqrt(to_call(row, params, seat) * scale)
    for street in range(min(row[STREET], RIVER) + 1):
        first = street * KEPT_ACTIONS
        for slot in range(first, first + min(row[ACTIONS + street], KEPT_ACTIONS)):
            out[SEE_BETTING + slot] = 0.25 + 0.75 * math.sqrt(row[TOTALS + slot] * scale)


@rule
def list_unseen(row: Row, seat: int, out: Row, first: int) -> int:
    """Write the cards that a seat has not seen into `out`, ascending from `first`, and return how many there are."""
    seen = 0
    for index in range(row[DEALT]):
        if index >> 1 != 1 - seat:
            seen |= 1 << row[CARDS + index]
    count = 0
    for card in range(DECK_SIZE):
        out[u64(first + count)] = card
        count += 1 - (seen >> card & 1)
    return count


@rule
def resample(row: Row, params: Row, seat: int, key: int) -> None:
    if is_shown(row, 1 - seat):
        return
    dealt, count, other = row[DEALT], row[COUNT], 2 * (1 - seat)
    row[LEFT] = list_unseen(row, seat, row, DECK)
    for index in range(other, min(other + 2, dealt)):
        row[DEALT] = index
        take_card(row, row[DECK + below(draw(key, index), row[LEFT])])
    row[DEALT], row[COUNT] = dealt, row[LEFT] if row[PLAYER] == CHANCE else count
