"""Batches, the AEC loop and the tree API, beside their peers."""

from ..timing import Case

TITLES = {
    "chess": "chess",
    "holdem": "hold'em",
    "kuhn_poker": "Kuhn",
    "leduc_poker": "Leduc",
    "connect_four": "Connect Four",
    "tic_tac_toe": "tic-tac-toe",
    "cartpole": "CartPole",
}


def _batch(game: str, target: float, **peers: tuple) -> Case:
    return Case(f"Batch of 1,024, {TITLES[game]}", ("ours:batch", game), peers, target)


def _threads(game: str, count: int, target: float | None = None) -> Case:
    alone = {"one thread": ("ours:batch", game, count)}
    return Case(
        f"Two threads, {count:,} games of {TITLES[game]}", ("ours:batch", game, count, 2), alone, target, cores=2
    )


def _aec(game: str, target: float, spec: str = "") -> Case:
    peers = {"PettingZoo": ("peers:pettingzoo_aec", game)}
    return Case(f"AEC loop, {spec or TITLES[game]}", ("ours:aec", spec or game), peers, target)


def _state(game: str, target: float) -> Case:
    peers = {"OpenSpiel": ("peers:openspiel_state", game)}
    return Case(f"State loop, {TITLES[game]}", ("ours:state", game), peers, target)


CASES = [
    _batch("chess", 20, OpenSpiel=("peers:openspiel_observed", "chess"), Pgx=("peers:pgx_batch", "chess")),
    _batch("holdem", 25, OpenSpiel=("peers:openspiel_observed", "holdem")),
    _batch("kuhn_poker", 5, Pgx=("peers:pgx_batch", "kuhn_poker")),
    _batch("leduc_poker", 10, Pgx=("peers:pgx_batch", "leduc_holdem")),
    _batch("connect_four", 10, Pgx=("peers:pgx_batch", "connect_four")),
    _batch("tic_tac_toe", 5, Pgx=("peers:pgx_batch", "tic_tac_toe")),
    _batch("cartpole", 3, Gymnasium=("peers:gymnasium_cartpole",)),
    *(_threads(game, count, 1.7) for game in ("chess", "holdem") for count in (1024, 16_384)),
    _aec("chess", 200, "chess(history=8)"),
    _aec("holdem", 25),
    _aec("connect_four", 12),
    _state("chess", 3),
    _state("holdem", 3),
    _state("holdem", 3)._replace(title="State loop, hold'em, sample_chance", ours=("ours:state_dealing", "holdem")),
    *(_state(game, 1) for game in ("kuhn_poker", "leduc_poker", "connect_four", "tic_tac_toe")),
]
