"""Snake's rates. No peer has the game."""

from ..timing import Case

CASES = [
    Case("Batch of 1,024, snake", ("ours:batch", "snake"), {}),
    Case("Batch of 1,024, snake, four players", ("ours:batch", "snake(players=4)"), {}),
    Case("AEC loop, snake", ("ours:aec", "snake"), {}),
    Case("evaluate, snake's forager against random (games)", ("ours:evaluation", "snake", "forager", 1000), {}),
]
