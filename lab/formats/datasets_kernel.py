"""Template: replaying a recorded match into a dataset's arrays."""

from typing import Any

from ...envs.kernels.jit import UNBOUND
from ...envs.kernels.row import COUNT, FIRST, PLAYER, Row, Rules

rules: Rules = UNBOUND


def replay(row: Row, params: Row, script: Any, latest: Any, episodes: Any, arrays: Any, kept_from: int) -> int:
    """Play the script, checking every action. Return the index of the first that fails, or -1.

    `script` has each event's actor, its action, and its place in the arrays or -1. By seat, `latest` is the place that
    its rewards go to and `episodes` that of its final observation; both are -1 for a seat that is left out. `cells`
    takes a stretch of the row from `kept_from`. All of `arrays` start as zeros.
    """
    actors, actions, places = script
    observations, masks, rewards, finals, cells = arrays
    rules.start(row, params)
    for at in range(len(actions)):
        actor, place = actors[at], places[at]
        if row[PLAYER] != actor or not rules.allows(row, params, actions[at]):
            return at
        if place >= 0:
            latest[actor] = place
            rules.observe(row, params, actor, observations[place])
            for index in range(row[FIRST], row[FIRST] + (row[COUNT] if masks.shape[1] else 0)):
                masks[place, row[index]] = True
            for index in range(cells.shape[1]):
                cells[place, index] = row[kept_from + index]
        rules.apply(row, params, actions[at])
        for seat in range(len(latest)):
            if latest[seat] >= 0:
                rewards[latest[seat]] += rules.reward(row, params, seat)
    for seat in range(len(episodes)):
        if episodes[seat] >= 0:
            rules.observe(row, params, seat, finals[episodes[seat]])
    return -1
