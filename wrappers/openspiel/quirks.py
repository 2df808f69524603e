"""Where OpenSpiel's games differ from what their types say, by short name."""

import re

REFUSED = {
    "add_noise": "it draws its noise in the order that states are visited, so its games cannot be replayed",
    "crossword": "it has no integer actions",
    "stones_and_gems": "all its states draw from one generator that cannot be seeded, so its games cannot be replayed",
}

# Sampled chance that is one deal at the first node, drawn from the parameter `rng_seed`.
SEEDED_DEAL = {"bridge_uncontested_bidding", "negotiation", "tarok"}

# Their resampling is legal and depends only on what the seat sees. Of the others that have one, euchre and oh_hell keep
# the undealt cards, gin_rummy keeps the true history, bridge deals hands that could not have been played, and blackjack
# and hearts read the hidden cards.
RESAMPLED = {"bargaining", "colored_trails", "kuhn_poker", "leduc_poker", "universal_poker"}

# Their information-state strings do not have perfect recall.
FORGETFUL = {"dark_hex", "dark_hex_ir", "go_fish", "liars_dice_ir", "phantom_ttt_ir", "repeated_leduc_poker"}

# What their observation strings show and a seat may not see: between hands, the cards of a hand that was folded.
OVERSHARED = {"repeated_leduc_poker": re.compile(r"Cards \(public.*\n(?=(?s:.*)Fold)")}

# They show every seat the information set of the seat to act, and their tensors fail at chance nodes.
ACTOR_ONLY = {"efg_game"}

# They pay before the end, although their reward model is terminal.
PAY_EARLY = {"repeated_leduc_poker"}

# Their serialized states begin with a line for the starting position.
HEADED = {"antichess", "chess", "crazyhouse", "shogi"}

# A clone of their states points into the original, and crashes once that is freed.
UNCLONABLE = {"morpion_solitaire"}
