"""Plays one hand of hold'em between a player (by default `random`) and `equity`."""

import sys

from gamelab.envs import load_game, load_opponent

game = load_game("holdem")
players = [load_opponent(spec, game) for spec in (*(sys.argv[1:2] or ["random"]), "equity")]
state = game.new_initial_state()
state.sample_chance()
while not state.is_terminal():
    decision = players[state.current_player()].choose(state)
    state.apply_move(decision.action, decision.amount)
    state.sample_chance()
print(game.diagram(state.view(None)))
