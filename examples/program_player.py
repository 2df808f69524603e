"""A player for any game that is a program of its own. It reads a line of JSON for each decision, and writes one.

gamelab evaluate kuhn_poker 'program(command="python examples/program_player.py")' random
"""

import json
import random
import sys


def decide(view, legal_moves, memory, limits):
    rng = random.Random(limits["key"])  # so that a seed repeats the game
    move = rng.choice(legal_moves)
    count = (memory or 0) + 1  # one process serves many games at once, so all that it remembers goes in `memory`
    is_vector = isinstance(move["min"], list)  # in a continuous game
    action, amount = (move["min"], None) if is_vector else (move["id"], move["min"])
    return {"action": action, "amount": amount, "memory": count, "explanation": f"random move {count}"}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(decide(**json.loads(line))), flush=True)
