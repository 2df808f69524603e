"""The starting hands, in order of their equity against a random hand."""

import numpy as np

from ...games.holdem.notation import read_range
from ...games.holdem.ranking import DECK_SIZE
from ...kernels.bits import u64
from ...kernels.jit import rule

ORDER = """
AA KK QQ JJ TT 99 88 AKs 77 AQs AJs AKo ATs AQo AJo KQs 66 A9s ATo KJs A8s KTs KQo A7s A9o KJo 55 QJs K9s A6s A5s A8o
KTo QTs A4s A7o K8s A3s QJo K9o Q9s A6o A5o K7s JTs A2s QTo 44 A4o K6s K8o Q8s A3o K5s J9s Q9o JTo K7o A2o K4s Q7s K6o
K3s J8s T9s 33 Q8o Q6s K5o J9o K2s Q5s K4o T8s J7s Q4s Q7o T9o J8o K3o Q6o Q3s 98s J6s T7s K2o 22 Q2s Q5o J5s T8o J7o
Q4o 97s J4s T6s Q3o J3s 98o 87s T7o J6o 96s J2s Q2o T5s J5o T4s 97o 86s J4o T6o 95s T3s 76s J3o 87o T2s 85s 96o J2o
T5o 94s 75s T4o 86o 93s 65s 84s 95o T3o 92s 76o 74s T2o 54s 85o 64s 83s 94o 75o 82s 73s 93o 65o 53s 63s 84o 92o 43s
74o 54o 72s 64o 52s 62s 83o 42s 82o 73o 53o 63o 32s 43o 72o 52o 62o 42o 32o
"""
_classes = [read_range(name) for name in ORDER.split()]
HANDS = np.concatenate(_classes).astype(np.int8)  # [1326, 2], best first

_sizes = np.array([*map(len, _classes)])
_STANDING = np.zeros((DECK_SIZE, DECK_SIZE), np.float32)
_STANDING[HANDS[:, 0], HANDS[:, 1]] = np.repeat(np.cumsum(_sizes) - _sizes / 2, _sizes) / len(HANDS)
_STANDING += _STANDING.T


@rule
def standing(one: int, other: int) -> float:
    """The share of starting hands that are better than these two cards, counting equal ones as half."""
    return float(_STANDING[u64(one), u64(other)])
