"""Exact solvers for small games: values, best responses, CFR and matrix equilibria."""
