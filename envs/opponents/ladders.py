"""Each game's built-in players in order of strength, weakest first."""

LADDERS = {
    "cartpole": ["random", "balance(epsilon=0.7)", "balance"],
    "chess": ["random", "greedy", *(f"alphabeta(depth={depth})" for depth in (1, 2, 4, 6))],
    "connect_four": [
        "random",
        "mcts(simulations=30)",
        "mcts(simulations=200)",
        "alphabeta(depth=4)",
        "alphabeta(depth=8)",
    ],
    "holdem": ["call", "aggressive", "equity", "loose", "tight", "strong"],
    "kuhn_poker": ["random", "mcts(simulations=100)", "nash"],
    "leduc_poker": ["random", "mcts(simulations=10)", "mcts(simulations=100)", "nash"],
    "pendulum": ["random", "balance(epsilon=0.5)", "balance"],
    "prisoners_dilemma": [
        "extortioner",
        "always_defect",
        "random",
        "always_cooperate",
        "tit_for_two_tats",
        "tit_for_tat",
        "win_stay_lose_shift",
        "generous_tit_for_tat",
        "grim",
    ],
    "snake": ["random", "mcts(simulations=200)", "forager"],
    "tic_tac_toe": ["random", "alphabeta(depth=1)", "alphabeta(depth=2)", "alphabeta"],
    "rock_paper_scissors": ["tit_for_tat", "regret_matching", "fictitious_play", "predictor"],
}
