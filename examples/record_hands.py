"""Stores hold'em hands of a player against `equity`, until one reaches a showdown: record_hands.py PLAYER FILE"""

import sys

from gamelab.lab import Lab

player, path = sys.argv[1:]
with Lab(path) as lab:
    for _ in range(100):
        match = lab.create("holdem", [player, "equity"])
        match = lab.run(match.id, revision=match.revision)
        print(match)
        if match.reason == "showdown":
            break
