"""Classic control: one player, a drawn start, and a reward at every step."""
