"""Search for any game, written once as kernel templates."""
