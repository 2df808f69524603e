"""One suite of checks that every game must pass. Run it on your own with `check_game`."""

import random
from typing import Any

from ..core.errors import shown, whole
from ..core.game import Game
from ..core.registry import load_game
from .errors import ConformanceError
from .faces import check_faces
from .tree import check_episode

__all__ = ["ConformanceError", "check_game"]


def check_game(game: Game | str, *, episodes: int = 10, seed: int = 0, max_steps: int = 200) -> None:
    """Play random episodes through the tree API and the environments, and raise ConformanceError at the first fault.

    Each episode is followed for at most `max_steps` decisions. A game without a tensor has no environments to check.
    """
    game = load_game(game)
    kind = game.game_type
    if not kind.min_num_players <= game.num_players() <= kind.max_num_players:
        raise ConformanceError(f"{game}: its type does not allow {shown(game.num_players())} players.")
    if not set(kind.truncations) <= set(kind.terminal_reasons):
        raise ConformanceError(f"{game}: its truncations must be among its terminal reasons.")
    rng = random.Random(seed)
    recalled: dict[tuple[int, str], Any] = {}
    for _ in range(whole("episodes", episodes, 1, 10**9)):
        check_episode(game, rng, recalled, max_steps)
    for number in range(seed, seed + min(episodes, 3) * game.has_tensor):
        check_faces(game, number, max_steps)
