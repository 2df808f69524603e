"""Logs of the Annual Computer Poker Competition's dealer. The first seat is the big blind."""

import itertools
import re
from collections.abc import Iterator

from ...envs import SpecError, Unsupported
from ...envs.core.errors import shown
from ...envs.core.registry import load_stored_game
from ...envs.games.holdem.rules import UNKNOWN
from ..matches.reader import Reader
from ..matches.records import Record
from .entry import Entry, Lines, Source, claims_in, closed, is_from, result_of, source_of
from .hands import Bet, Hand, card_text, cards_in, concession, hand_of, play, seated

STANDARD = "holdem(big_blind=100,small_blind=50,stack=[20000,20000])"
MAX_BETTING = 2**16  # characters
_OURS = re.compile(r"# gamelab match (\d+), (.*)")
_NUMBER = r"[-+]?\d{1,20}(?:\.\d{0,20})?"
_STATE = re.compile(rf"STATE:(\d{{1,18}}):([^:]*):([^:]*):({_NUMBER})\|({_NUMBER}):([^:|]*)\|([^:|]*)", re.ASCII)
_BETTING, _ACTION = re.compile(r"(?:[fck/]|r\d{1,20})*+", re.ASCII), re.compile(r"([fckr])(\d*)")
_MOVES = {"f": "fold", "c": "call", "k": "call", "r": "raise"}


def split(lines: Lines) -> Iterator[tuple[int, tuple[str, str | None, str | None]]]:
    """Each hand's line, with the id and game of the comment that our export puts before it."""
    ours = None
    for number, line in lines:
        line = line.strip().removeprefix("\ufeff")
        if line and not line.startswith(("#", "SCORE:")):
            yield number, (re.split(r"\s#", line, maxsplit=1)[0].rstrip(), ours and ours[1], ours and ours[2])
        ours = _OURS.fullmatch(line) if line else ours


def _bets(betting: str, big_blind: int) -> Iterator[Bet]:
    """A log's raise is a total for the hand, and ours for the street."""
    if len(betting) > MAX_BETTING or not _BETTING.fullmatch(betting):
        raise Unsupported(f"The betting {shown(betting)} is not that of no-limit hold'em, such as 'r300c/cr900f'.")
    highest = big_blind
    for street, actions in enumerate(betting.split("/")):
        matched = highest if street else 0
        for letter, amount in _ACTION.findall(actions):
            highest = int(amount or highest)
            yield Bet(street, None, _MOVES[letter], highest - matched if amount else None)


def read(text: tuple[str, str | None, str | None], reader: Reader, game: str = STANDARD) -> Entry:
    line, claim, ours = text
    if not (found := _STATE.fullmatch(line)):
        if line.startswith("STATE:") and (players := line.rpartition(":")[2].count("|") + 1) > 2:
            raise Unsupported(f"It has {players} players, and only heads-up hands can be imported.")
        raise SpecError(f"{shown(line)} is not a hand, which is STATE:number:betting:cards:payoffs:players.")
    number, betting, deal, *payoffs, first, second = found.groups()
    table = load_stored_game(ours or game)
    if table.game_type.short_name != "holdem":
        raise SpecError(f"The game of an ACPC log is holdem, not {shown(str(table))}.")
    hand = seated(table, [first, second])
    holes, *streets = deal.split("/")
    if holes.count("|") != 1:
        raise SpecError(f"The cards {shown(deal)} do not begin with two hands.")
    hand.holes = [cards_in(hole or "????", 2) for hole in holes.split("|")]
    hand.board, hand.bets = cards_in("".join(streets), 0, 3, 4, 5), list(_bets(betting, hand.blinds[1]))
    draft, outcome = play(hand, Source("acpc", {"hand": str(int(number))}, ["hand"]))
    entry = closed(draft, outcome, claims_in(claim), hand.cards)
    returns = result_of(entry.record)
    if returns != [*map(float, payoffs)]:
        ruled = "|".join(f"{each:.0f}" for each in returns) if returns else "no result"
        raise SpecError(
            f"Its payoffs are {'|'.join(payoffs)}, but the rules give {ruled} with stacks of {hand.stacks} and "
            f"blinds of {hand.blinds}. If the log has others, give its game."
        )
    return entry


def _betting(hand: Hand) -> str:
    streets, highest = [""] * max(1, len(hand.board) - 1), hand.blinds[1]
    for street, bets in itertools.groupby(hand.bets, lambda bet: bet.street):
        matched = highest if street else 0
        for bet in bets:
            highest = matched + bet.amount if bet.amount else highest
            streets[street] += f"r{highest}" if bet.amount else bet.move[0]
    return "/".join(streets)


def write(reader: Reader, record: Record, number: int) -> Iterator[str]:
    hand, standing = hand_of(reader, record), record.head.standing
    has_ended = concession(record) or (standing.status == "completed" and not standing.outcome)
    if not has_ended or hand.mucker is not None:
        raise Unsupported(f"An ACPC log holds hands that end by a fold or by the cards, unlike match {record.id}.")
    if hand.ante:
        raise Unsupported(f"Match {record.id} has antes, which an ACPC log cannot hold. Use phhs.")
    if not is_from(record, "acpc") or hand.game() != STANDARD:
        yield f"# gamelab match {record.id}, {hand.game()}\n"
    holes = "|".join("" if hole == [UNKNOWN] * 2 else card_text(hole) for hole in hand.holes)
    deal = "/".join(
        [holes, *(card_text(cards) for cards in (hand.board[:3], hand.board[3:4], hand.board[4:]) if cards)]
    )
    payoffs = "|".join(str(int(each)) for each in result_of(record) or ())
    names = "|".join(re.sub(r"[:|\x00-\x1f]|(?<=\s)#|\s\Z", "_", name) for name in hand.names)
    (index,) = claims_in(source_of(record).tags.get("hand")) or (record.id,)
    yield f"STATE:{index}:{_betting(hand)}:{deal}:{payoffs}:{names}\n"
