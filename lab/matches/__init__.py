"""Durable matches in one SQLite file."""
