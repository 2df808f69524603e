"""Playing on from an imported hand whose hole cards were not all shown."""

import itertools
from collections.abc import Iterator
from typing import Any

from ...envs import SpecError, load_game
from ...envs.core.seeds import as_key, checked_seed
from ...envs.kernels.streams import below, draw
from .draft import Draft, new_setup
from .reader import Reader
from .records import Record, Step, unpack


def with_known_cards(reader: Reader, record: Record, at: int, seed: int | None) -> tuple[Record, Iterator[Step] | None]:
    """The record, and None for its stored steps; or a stand-in with its unknown cards drawn, and its `at` steps."""
    seed, birth = None if seed is None else checked_seed(seed), record.birth
    if not birth.foreign or record.setup.name != "holdem":
        return record, None
    from ...envs.games.holdem.rules import UNKNOWN

    if UNKNOWN not in birth.start.chance:
        return record, None
    if seed is None:
        raise SpecError(f"Match {record.id} has unknown cards. To play on from it, draw them with resample=SEED.")
    steps = list(reader.advance(record, playout := reader.start(record), record.head.standing.decisions))
    seen = {*birth.start.chance, *(card for step in steps for card in step.after.chance)}
    deck, key = [card for card in range(UNKNOWN) if card not in seen], draw(as_key(seed), birth.seed % 2**62)
    start = [deck.pop(below(draw(key, len(deck)), len(deck))) if c == UNKNOWN else c for c in birth.start.chance]
    script: list[Any] = [
        *start,
        *itertools.chain.from_iterable([step.action, *step.after.chance] for step in steps[:at]),
    ]
    game = load_game(playout.game, imported=any(step.move in ("show", "muck") for step in steps[:at]))
    draft = Draft.new(game, new_setup(game, record.setup.seats, record.setup.limits), birth.seed, script)
    stand_in = draft.record.but(id=record.id, birth=birth.but(start=draft.base.birth.start))
    return stand_in, (step for chunk in draft.prepare() for step in unpack(record.id, chunk))
