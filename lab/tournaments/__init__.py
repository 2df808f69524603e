"""Durable tournaments: their plans, their running, and their results."""
