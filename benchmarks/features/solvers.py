"""The solvers against OpenSpiel's C++. Both measure the same policy, from a table in the form that OpenSpiel takes."""

from ..timing import Case, Work

ITERATIONS = 200  # in one solve, from the start


def cfr_plus(game: str) -> Work:
    from gamelab.lab import solve

    def work() -> int:
        solve(game, ITERATIONS)
        return ITERATIONS

    return work


def openspiel_cfr_plus(game: str) -> Work:
    import pyspiel

    solver = pyspiel.CFRPlusSolver(pyspiel.load_game(game))

    def work() -> int:
        solver.evaluate_and_update_policy()
        return 1

    return work


def _pairs(game: str) -> dict[str, list[tuple[int, float]]]:
    from gamelab.lab import solve

    return {key: list(row.items()) for key, row in solve(game, ITERATIONS).items()}


def exploitability(game: str) -> Work:
    from gamelab import lab

    table = _pairs(game)

    def work() -> int:
        lab.exploitability(game, table)
        return 1

    return work


def openspiel_exploitability(game: str) -> Work:
    import pyspiel

    loaded, policy = pyspiel.load_game(game), pyspiel.TabularPolicy(_pairs(game))

    def work() -> int:
        pyspiel.exploitability(loaded, policy)
        return 1

    return work


def _cases(game: str, title: str, target: float | None = None) -> list[Case]:
    return [
        Case(
            f"{work}, {title}",
            (f"features.solvers:{function}", game),
            {"OpenSpiel": (f"features.solvers:openspiel_{function}", game)},
            target,
        )
        for work, function in (("CFR+ iterations", "cfr_plus"), ("Exploitability", "exploitability"))
    ]


CASES = [
    *_cases("kuhn_poker", "Kuhn"),
    *_cases("leduc_poker", "Leduc", 20),
]
