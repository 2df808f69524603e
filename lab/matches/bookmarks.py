"""Games that the rules have confirmed up to some decision, kept so that browsing a match need not start it again."""

import copy
import threading
from collections import OrderedDict
from typing import TYPE_CHECKING

from .playout import Playout
from .records import Birth, Record

if TYPE_CHECKING:
    from .reader import Reader

KEPT_MATCHES, MARKS, LEAST_SPACING = 16, 32, 16


def _copy(playout: Playout) -> Playout:
    other = copy.copy(playout)
    other.state, other.memories = playout.state.clone(), playout.memories.copy()
    return other


class Bookmarks:
    """For each recent match: evenly spaced checkpoints, the furthest one, and the last one asked for."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._matches: OrderedDict[int, tuple[Birth, dict[int, Playout]]] = OrderedDict()

    def playout(self, reader: "Reader", record: Record, at: int) -> Playout:
        """The game after `at` decisions. What is kept is replaced and never changed, so threads can share it."""
        game = reader.game(record)
        with self._lock:
            birth, kept = self._matches.get(record.id, (None, {}))
        marks = {count: each for count, each in kept.items() if birth == record.birth and each.game is game}
        before = [count for count in marks if count <= at]
        playout = _copy(marks[max(before)]) if before else reader.start(record)
        spacing = max(LEAST_SPACING, 1 << (record.head.standing.decisions // MARKS).bit_length())
        for _ in reader.advance(record, playout, at):
            if playout.decisions % spacing == 0:
                marks[playout.decisions] = _copy(playout)
        furthest = max([at, *marks])
        marks = {count: each for count, each in marks.items() if count % spacing == 0 or count == furthest}
        with self._lock:
            self._matches[record.id] = record.birth, marks | {at: _copy(playout)}
            self._matches.move_to_end(record.id)
            if len(self._matches) > KEPT_MATCHES:
                self._matches.popitem(last=False)
        return playout
