"""Built-in players, and the adapters that make a function or a network a player."""
