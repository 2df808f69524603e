"""Runs the benchmarks and prints Markdown tables. Each contender gets a new process, pinned to its cores."""

import argparse

from . import startup
from .cases import CASES
from .timing import rates


def _main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="run only the rows whose title has one of these, 'start-up' or 'reading'"
    )
    parser.add_argument("--seconds", type=float, default=3, help="how long each contender is measured")
    options = parser.parse_args()

    def wanted(title: str) -> bool:
        return not options.words or any(word.lower() in title.lower() for word in options.words)

    print("| Work | gamelab, per second | Peers, per second | Ratio | Target |\n|---|--:|---|--:|--:|")
    for case in filter(lambda case: wanted(case.title), CASES):
        ours, *theirs = rates([case.ours, *case.peers.values()], options.seconds, case.cores, case.rounds)
        peers = dict(zip(case.peers, theirs, strict=True))
        ratio = ours / max(peers.values()) if peers else None
        target = "" if case.target is None else f"{case.target}x" + (" (missed)" if ratio < case.target else "")
        others = "; ".join(f"{name} {_round(value)}" for name, value in peers.items())
        print(
            f"| {case.title} | {_round(ours)} | {others} | {f'{_round(ratio)}x' if ratio else ''} | {target} |",
            flush=True,
        )
    if wanted("start-up"):
        _limits("Start-up", "s", startup.rows())
    if wanted("reading"):
        from .durable import reading_rows

        _limits("Reading, with 100,000 matches", "ms", reading_rows())


def _limits(heading: str, unit: str, rows) -> None:
    print(f"\n| {heading} | Time, {unit} | Limit |\n|---|--:|--:|")
    for title, value, limit in rows:
        print(f"| {title} | {_round(value)} | {limit}{' (missed)' if value > limit else ''} |", flush=True)


def _round(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


if __name__ == "__main__":
    _main()
