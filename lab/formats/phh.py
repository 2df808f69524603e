"""Poker hand histories: PHH, and PHHS for several hands. p1 is seat 0, the big blind."""

import datetime
import re
import tomllib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from ...envs import SpecError, Unsupported
from ...envs.core.errors import shown
from ...envs.games.holdem.game import MAX_CHIPS
from ...envs.games.holdem.rules import UNKNOWN
from ..matches.draft import Draft
from ..matches.reader import Reader
from ..matches.records import Outcome, Record
from .entry import MAX_GAME, RECORDED, Entry, Lines, Source, claims_in, closed, is_from, result_of, source_of
from .hands import BOARD_SIZES, Bet, Hand, card_text, cards_in, hand_of, play

MATCH_FIELD, MAX_PLACES = "_gamelab_match", 8
NOISE = Decimal("1e-10")  # that floats leave in an amount, as in 0.30000000000000004
SECTION = re.compile(r"""[\s\ufeff]*\[\s*([\w-]+|"[^"]*"|'[^']*')\s*\]\s*(#.*)?$""")
_RULES = ("variant", "antes", "blinds_or_straddles", "min_bet", "starting_stacks", "actions", "players", MATCH_FIELD)
_SEATS, _MOVES = {"p1": 0, "p2": 1}, {"f": "fold", "cc": "call", "cbr": "raise"}
_CODES = {move: code for code, move in _MOVES.items()}
_AMOUNT = re.compile(r"\d{1,20}(\.\d{0,20})?|\.\d{1,20}", re.ASCII)
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f]')


def split(lines: Lines) -> Iterator[tuple[int, tuple[str, bool]]]:
    """Each hand's text, and whether it is a section. A file with a variant before its first section is one hand."""
    first, text, size, is_section, is_one = 0, list[str](), 0, False, False
    for number, line in lines:
        if not is_one and SECTION.match(line):
            if first:
                yield first, ("".join(text), is_section)
            first, text, size, is_section = 0, [], 0, True
        elif not is_section and line.lstrip().startswith("variant"):
            is_one = True
        first = first or (number if line.strip()[:1] not in ("", "#") else 0)
        if first and size <= MAX_GAME:
            text.append(line.removeprefix("\ufeff"))
            size += len(line)
    if first:
        yield first, ("".join(text), is_section)


def _toml(text: str) -> dict[str, Any]:
    if len(text) > MAX_GAME:
        raise SpecError(f"It is longer than the limit of {MAX_GAME:,} characters.")
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError) as error:
        raise SpecError(f"It is not valid TOML: {error}, counting from its first line.") from error


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _literal(name)


def _literal(value: Any) -> str:
    """A value as TOML, on one line."""
    match value:
        case str():
            return '"' + _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", value) + '"'
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case dict():
            return "{" + ", ".join(f"{_key(key)} = {_literal(item)}" for key, item in value.items()) + "}"
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value).lower().replace("infinity", "inf")


def _exact(name: str, value: Any) -> Fraction:
    if type(value) not in (int, Decimal) or not Decimal(value).is_finite() or not -MAX_CHIPS <= value <= MAX_CHIPS:
        raise SpecError(f"An amount in {name} is a number up to {MAX_CHIPS:,}, not {_literal(value)[:60]}.")
    if abs(value - (rounded := round(value, MAX_PLACES))) > NOISE:
        raise SpecError(f"{name} has {shown(str(value))}, which has more than {MAX_PLACES} decimal places.")
    return Fraction(rounded)


def _pair(fields: dict[str, Any], name: str) -> list[Fraction]:
    values = fields[name]
    if not isinstance(values, list) or len(values) != 2:
        raise SpecError(f"{name} must be a list of two amounts, not {shown(values)}.")
    return [_exact(name, value) for value in values]


def _texts(fields: dict[str, Any], name: str) -> list[str]:
    values = fields[name]
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise SpecError(f"{name} must be a list of strings, not {shown(values)}.")
    return values


def _require_scope(fields: dict[str, Any]) -> None:
    if fields.get("variant", "NT") != "NT":
        raise Unsupported(f"Its variant is {shown(fields['variant'])}; only no-limit hold'em, 'NT', can be imported.")
    for name in ("variant", "blinds_or_straddles", "starting_stacks", "actions"):
        if name not in fields:
            raise SpecError(f"It has no {name}.")
    if isinstance(stacks := fields["starting_stacks"], list) and len(stacks) != 2:
        raise Unsupported(f"It has {len(stacks)} players, and only heads-up hands can be imported.")
    if isinstance(stacks, list) and Decimal("inf") in stacks:
        raise Unsupported("Its starting_stacks are unknown, and the rules need them to tell which bets are legal.")
    big = _pair(fields, "blinds_or_straddles")[1]
    if "min_bet" in fields and _exact("min_bet", fields["min_bet"]) != big:
        raise Unsupported("Its min_bet is not its big blind, as it is in this hold'em.")


def _ante(fields: dict[str, Any]) -> Fraction:
    antes = fields.get("antes", 0)
    first, second = _pair(fields, "antes") if isinstance(antes, list) else [_exact("antes", antes)] * 2
    if first != second:
        raise Unsupported(f"Its antes are {_literal(antes)}, and in this hold'em both seats pay the same.")
    return first


def _reveal(hand: Hand, seat: int, text: str) -> None:
    known = [card for card in dict.fromkeys([*hand.holes[seat], *cards_in(text, 1, 2)]) if card != UNKNOWN]
    if len(known) > 2:
        raise SpecError(f"p{seat + 1} was dealt {card_text(hand.holes[seat])}, but shows {text}.")
    hand.holes[seat] = [*known, UNKNOWN, UNKNOWN][:2]


def _follow(hand: Hand, actions: list[str]) -> list[tuple[int, int, str, Fraction | None]]:
    """Put the cards into `hand`, and return the bets, whose amounts are not yet scaled."""
    bets: list[tuple[int, int, str, Fraction | None]] = []
    for action in actions:
        street = sum(size <= len(hand.board) for size in BOARD_SIZES[1:])
        match action.partition("#")[0].split():
            case []:
                pass
            case ["d", "dh", ("p1" | "p2") as player, cards]:
                _reveal(hand, _SEATS[player], cards)
            case [("p1" | "p2") as player, "sm", cards]:
                _reveal(hand, _SEATS[player], "????" if cards == "-" else cards)
                hand.shown.add(_SEATS[player])
            case ["d", "db", cards] if len(hand.board) < BOARD_SIZES[-1]:
                hand.board += cards_in(cards, 1, 2, 3, 4, 5)
            case ["d", "db", _]:
                raise Unsupported("It deals more than one board.")
            case [("p1" | "p2") as player, "sm"]:
                hand.mucker = _SEATS[player] if hand.mucker is None else hand.mucker
            case [("p1" | "p2") as player, ("f" | "cc") as code]:
                bets.append((street, _SEATS[player], _MOVES[code], None))
            case [("p1" | "p2") as player, "cbr", amount] if _AMOUNT.fullmatch(amount):
                bets.append((street, _SEATS[player], "raise", _exact("actions", Decimal(amount))))
            case _:
                raise SpecError(f"Cannot read the action {shown(action)}.")
    if bets and bets[-1][2] == "fold":
        hand.mucker = None
    return bets


def _scale(amounts: list[Fraction]) -> int:
    """1 for whole amounts and 100 for cents. Finer ones take the least power of ten that makes them whole."""
    scales = (int(10**places) for places in (0, *range(2, MAX_PLACES + 1)))
    return next(scale for scale in scales if all(scale % amount.denominator == 0 for amount in amounts))


def _shares(fields: dict[str, Any], hand: Hand, stake: float, scale: int) -> list[float] | None:
    """The returns of a showdown by its `winnings`. The deeper stack's may include a bet that was not called."""
    won, short = _pair(fields, "winnings"), int(hand.stacks[1] < hand.stacks[0])
    if all(won) and won[short] * scale > stake:
        won[1 - short] = Fraction(0)
    lead = (won[0] > 0) - (won[1] > 0)
    return [lead * stake + 0.0, -lead * stake + 0.0] if max(won) > 0 else None


def _outcome(fields: dict[str, Any], hand: Hand, draft: Draft, conceded: Outcome | None, scale: int) -> Outcome | None:
    """The file's result where the cards cannot give one. Where they can, it may differ only by a rake."""
    state = draft.playout.state
    view, ruled = state.view(None), conceded.returns if conceded else state.returns()
    is_over, stake = bool(conceded) or state.is_terminal(), float(view["pot"] // 2)
    is_blind = view["street"] == "showdown" and hand.mucker is None and UNKNOWN in hand.cards
    if "finishing_stacks" in fields:
        ends = _pair(fields, "finishing_stacks")
        gains = [float(end * scale - start) for end, start in zip(ends, hand.stacks, strict=True)]
        if not (is_over or is_blind):
            return Outcome(RECORDED, gains)
        possible = [ruled] * is_over + [[stake, -stake], [-stake, stake], [0.0, 0.0]] * is_blind
        for returns in possible:
            if all(gain <= most for gain, most in zip(gains, returns, strict=True)):
                return conceded if returns is ruled else Outcome(RECORDED, returns)
        allowed = " or ".join(dict.fromkeys(_literal(_finish(hand, returns, scale)) for returns in possible))
        recorded = _literal(fields["finishing_stacks"])
        raise SpecError(f"Its finishing_stacks are {recorded}, but the rules give {allowed}.")
    if is_blind and "winnings" in fields and (shares := _shares(fields, hand, stake, scale)):
        return Outcome(RECORDED, shares)
    return conceded


def read(text: tuple[str, bool], reader: Reader) -> Entry:
    fields = _toml(text[0])
    if text[1]:
        fields = next(iter(fields.values()))
    _require_scope(fields)
    names = _texts(fields, "players") if "players" in fields else [*_SEATS]
    if len(names) != 2:
        raise SpecError(f"players must be two names, not {shown(names)}.")
    hand, ante = Hand([], [], names), _ante(fields)
    stacks, blinds = _pair(fields, "starting_stacks"), _pair(fields, "blinds_or_straddles")
    bets = _follow(hand, _texts(fields, "actions"))
    scale = _scale([*stacks, *blinds, ante, *(bet[-1] for bet in bets if bet[-1])])
    hand.ante = int(ante * scale)
    hand.stacks, hand.blinds = [int(each * scale) for each in stacks], [int(each * scale) for each in blinds]
    hand.bets = [Bet(*bet[:3], None if bet[3] is None else int(bet[3] * scale)) for bet in bets]
    others = {name: value for name, value in fields.items() if name not in _RULES}
    tags = {name: value if isinstance(value, str) else _literal(value) for name, value in others.items()}
    literals = sorted(name for name, value in others.items() if not isinstance(value, str))
    draft, conceded = play(hand, Source("phh", tags, literals, scale))
    outcome = _outcome(fields, hand, draft, conceded, scale)
    return closed(draft, outcome, claims_in(fields.get(MATCH_FIELD)), hand.cards)


def _amount(chips: int, scale: int) -> int | Decimal:
    whole, part = divmod(chips, scale)
    return Decimal(f"{whole}.{part:0{len(str(scale)) - 1}}") if part else whole


def _actions(hand: Hand, scale: int) -> list[str]:
    """Hands are shown when the betting ends, before the board of an all-in is run out."""
    actions = [f"d dh p{seat + 1} {card_text(hole)}" for seat, hole in enumerate(hand.holes)]
    streets = [hand.board[:3], hand.board[3:4], hand.board[4:]]
    deals, dealt = [f"d db {card_text(cards)}" for cards in streets if cards], 0
    for street, seat, move, amount in hand.bets:
        assert seat is not None
        actions += deals[dealt:street]
        actions.append(f"p{seat + 1} {_CODES[move]}" + (f" {Decimal(_amount(amount, scale)):f}" if amount else ""))
        dealt = street
    if not hand.showdown:
        return actions + deals[dealt:]
    shows = [f"p{seat + 1} sm {card_text(hole)}" for seat, hole in enumerate(hand.holes)]
    if hand.mucker is None:
        return actions + shows + deals[dealt:]
    if not deals[dealt:]:
        shows = shows[1:] if hand.mucker == 0 else [shows[seat] for seat in hand.shown]
    return [*actions, *shows, *deals[dealt:], f"p{hand.mucker + 1} sm"]


def _amounts(chips: Sequence[float], scale: int) -> list[int | Decimal]:
    return [_amount(round(each), scale) for each in chips]


def _finish(hand: Hand, returns: list[float], scale: int) -> list[int | Decimal]:
    return _amounts([stack + gain for stack, gain in zip(hand.stacks, returns, strict=True)], scale)


def write_one(reader: Reader, record: Record, number: int) -> Iterator[str]:
    hand, source = hand_of(reader, record), source_of(record)
    fields: dict[str, Any] = {
        "variant": "NT",
        "antes": _amounts([hand.ante] * 2, source.scale),
        "blinds_or_straddles": _amounts(hand.blinds, source.scale),
        "min_bet": _amount(hand.blinds[1], source.scale),
        "starting_stacks": _amounts(hand.stacks, source.scale),
        "actions": _actions(hand, source.scale),
        "players": hand.names,
    }
    if not is_from(record, "phh"):
        if returns := result_of(record):
            fields["finishing_stacks"] = _finish(hand, returns, source.scale)
        fields[MATCH_FIELD] = record.id
    for name, text in source.tags.items():
        fields.setdefault(name, _toml(f"value = {text}")["value"] if name in source.literals else text)
    yield "".join(f"{_key(name)} = {_literal(value)}\n" for name, value in fields.items())


def write(reader: Reader, record: Record, number: int) -> Iterator[str]:
    yield f"[{number}]\n"
    yield from write_one(reader, record, number)
    yield "\n"
