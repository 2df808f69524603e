"""Compiled loops, written once for all games."""
