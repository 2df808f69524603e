"""What is compared. A contender is a call in this package, written out so that a new process can make it."""

import importlib
import pkgutil

from . import features
from .timing import Case

CASES = [
    Case(
        "Batch of 1,024, chess",
        ("ours:batch", "chess"),
        {"OpenSpiel": ("peers:openspiel_observed", "chess"), "Pgx": ("peers:pgx_batch", "chess")},
        10,
    ),
    Case(
        "Batch of 1,024, hold'em", ("ours:batch", "holdem"), {"OpenSpiel": ("peers:openspiel_observed", "holdem")}, 10
    ),
    Case(
        "Batch of 1,024, Kuhn",
        ("ours:batch", "kuhn_poker"),
        {"Pgx": ("peers:pgx_batch", "kuhn_poker"), "OpenSpiel": ("peers:openspiel_observed", "kuhn_poker")},
        2,
    ),
    Case(
        "Batch of 1,024, chess, two threads",
        ("ours:batch", "chess", 1024, 2),
        {"one thread": ("ours:batch", "chess")},
        cores=2,
    ),
    Case(
        "AEC loop, chess, history=8",
        ("ours:aec", "chess(history=8)"),
        {"PettingZoo": ("peers:pettingzoo_aec", "chess")},
        100,
    ),
    Case("AEC loop, hold'em", ("ours:aec", "holdem"), {"PettingZoo": ("peers:pettingzoo_aec", "holdem")}, 15),
    Case("State loop, chess", ("ours:state", "chess"), {"OpenSpiel": ("peers:openspiel_state", "chess")}, 2),
    Case("State loop, hold'em", ("ours:state", "holdem"), {"OpenSpiel": ("peers:openspiel_state", "holdem")}, 2),
    Case(
        "State loop, hold'em, sample_chance",
        ("ours:state_dealing", "holdem"),
        {"OpenSpiel": ("peers:openspiel_state", "holdem")},
        2,
    ),
    Case("State loop, Kuhn", ("ours:state", "kuhn_poker"), {"OpenSpiel": ("peers:openspiel_state", "kuhn_poker")}),
    Case(
        "MaskablePPO, hold'em", ("ours:ppo", "holdem", 256), {"PettingZoo": ("peers:pettingzoo_ppo", "holdem", 256)}, 10
    ),
    Case("Durable run, chess", ("durable:run", "chess"), {"PettingZoo": ("peers:pettingzoo_aec", "chess")}, 10),
    Case(
        "Durable run_many, hold'em",
        ("durable:run_many", "holdem"),
        {"PettingZoo": ("peers:pettingzoo_aec", "holdem")},
        2,
    ),
    Case(
        "Durable run_many, hold'em, timing creation too",
        ("durable:run_many", "holdem", True),
        {"PettingZoo": ("peers:pettingzoo_aec", "holdem")},
    ),
    Case(
        "Durable run, hold'em, a commit for each hand",
        ("durable:run", "holdem"),
        {"PettingZoo": ("peers:pettingzoo_aec", "holdem")},
    ),
    Case(
        "Durable act, chess, a commit for each",
        ("durable:act", "chess"),
        {"bare SQLite": ("durable:bare_sqlite",)},
        0.4,
    ),
    Case("Batch of 16, hold'em", ("ours:batch", "holdem", 16), {}),
    Case("Batch of 65,536, hold'em", ("ours:batch", "holdem", 65536), {}),
    Case("parallel_env, hold'em", ("ours:parallel", "holdem"), {}),
    Case("parallel_env, 100-round dilemma", ("ours:parallel", "prisoners_dilemma(rounds=100)"), {}),
    Case("gym_env, hold'em", ("ours:gym", "holdem"), {}),
    Case("gym_env, chess", ("ours:gym", "chess"), {}),
    Case("vector_env of 1,024, hold'em", ("ours:vector", "holdem"), {}),
    Case("vector_env of 1,024, chess", ("ours:vector", "chess"), {}),
    Case("evaluate, equity against random (games)", ("ours:evaluation", "holdem", "equity", 10_000), {}),
    Case("evaluate, greedy against random (games)", ("ours:evaluation", "chess", "greedy", 500), {}),
]
for _module in pkgutil.iter_modules(features.__path__):
    CASES += importlib.import_module(f"{features.__name__}.{_module.name}").CASES
