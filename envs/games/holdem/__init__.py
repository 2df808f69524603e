"""Heads-up no-limit Texas hold'em."""
