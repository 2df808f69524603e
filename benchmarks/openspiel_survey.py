"""Run `check_game` through the bridge on every OpenSpiel game that loads with default parameters.

python -m benchmarks.openspiel_survey [--seconds 60] [NAME ...]
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection

PASSED = "passed"


def _loadable() -> list[str]:
    import pyspiel

    return sorted(kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable)


def default_games() -> list[str]:
    """Those written in C++. A new process is asked, since importing OpenSpiel's Python games registers them too."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_loadable)


def _serve(pipe: Connection, options: dict[str, int]) -> None:
    from gamelab.envs import GamelabError, check_game

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # OpenSpiel prints each error that it raises
    while True:
        name, began = pipe.recv(), time.process_time()
        try:
            check_game(f"openspiel(game={name})", **options)
            verdict = PASSED
        except Exception as error:
            kind = "" if isinstance(error, GamelabError) else f"{type(error).__name__}: "
            verdict = kind + " ".join(str(error).partition(" The history is")[0].split())[:300]
        pipe.send((verdict, time.process_time() - began))


def survey(names: list[str], seconds: float = 60, **options: int) -> Iterator[tuple[str, str, float]]:
    """Each game's name, verdict and CPU seconds. The child that checks them is replaced if it crashes or hangs."""
    context, waiting = multiprocessing.get_context("spawn"), names[::-1]
    while waiting:
        pipe, far_end = context.Pipe()
        child = context.Process(target=_serve, args=(far_end, options))
        child.start()
        far_end.close()
        try:
            while waiting:
                pipe.send(name := waiting.pop())
                if not pipe.poll(seconds):
                    yield name, f"not finished in {seconds:g} seconds", seconds
                    break
                yield name, *pipe.recv()
        except (EOFError, ConnectionError):
            yield name, "OpenSpiel crashed", 0.0
        finally:
            child.kill()
            child.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, every game")
    parser.add_argument("--seconds", type=float, default=60, help="the time limit for each game")
    parser.add_argument("--episodes", type=int, default=2)
    parser.add_argument("--max-steps", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = vars(parser.parse_args())
    names, passed = options.pop("names") or default_games(), 0
    for name, verdict, seconds in survey(names, **options):
        passed += verdict == PASSED
        print(f"{name:30}{seconds:6.1f} s  {verdict}", flush=True)
    print(f"{passed} of {len(names)} games passed.")


if __name__ == "__main__":
    main()
