"""Repeated matrix games between built-in players, in rounds per second."""

import itertools

from ..timing import Case, Work


def ours(game: str, rounds: int, player: str, opponent: str, pairs: int) -> Work:
    from gamelab.lab import evaluate

    seeds, spec = itertools.count(), f"{game}(rounds={rounds})"
    return lambda: rounds * evaluate(spec, player, opponent, pairs=pairs, seed=next(seeds)).completed


def axelrod_match(rounds: int, player: str, opponent: str) -> Work:
    """Each match is played and scored. One player is stochastic, so no match comes from Axelrod's cache."""
    import axelrod

    match = axelrod.Match((getattr(axelrod, player)(), getattr(axelrod, opponent)()), turns=rounds, seed=0)

    def work() -> int:
        played = len(match.play())
        match.final_score()
        return played

    return work


_PAIRINGS = {
    ("tit_for_tat", "random"): ("TitForTat", "Random"),
    ("grim", "generous_tit_for_tat"): ("Grudger", "GTFT"),
    ("extortioner", "win_stay_lose_shift"): ("ZDExtort2", "WinStayLoseShift"),
}
CASES = [
    *(
        Case(
            f"Dilemma rounds, {' against '.join(players)}",
            ("features.matrix:ours", "prisoners_dilemma", 200, *players, 1000),
            {"Axelrod": ("features.matrix:axelrod_match", 200, *peers)},
            100,
        )
        for players, peers in _PAIRINGS.items()
    ),
    Case(
        "Dilemma rounds, one pair of 100,000 rounds",
        ("features.matrix:ours", "prisoners_dilemma", 100_000, "grim", "generous_tit_for_tat", 1),
        {"Axelrod": ("features.matrix:axelrod_match", 100_000, "Grudger", "GTFT")},
    ),
    Case(
        "Rock, paper, scissors rounds, predictor against regret_matching",
        ("features.matrix:ours", "rock_paper_scissors", 200, "predictor", "regret_matching", 1000),
        {},
    ),
]
