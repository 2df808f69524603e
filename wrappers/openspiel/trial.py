"""A script that loads the game on its standard input, within limits. OpenSpiel itself checks few of its sizes."""

import json
import resource
import sys

MAX_GIB, MAX_SECONDS = 1, 5
OUT_OF_MEMORY = 3


def main() -> None:
    import pyspiel

    values = json.load(sys.stdin)
    for kind, most in [("AS", MAX_GIB * 2**30), ("CPU", MAX_SECONDS), ("CORE", 0)]:
        resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))
    try:
        state = pyspiel.load_game(values.pop("name"), values).new_initial_state()
        str(state)
        state.legal_actions()
    except MemoryError:
        sys.exit(OUT_OF_MEMORY)


if __name__ == "__main__":
    main()
