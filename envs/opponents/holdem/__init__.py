"""Hold'em players. This file only names them, so that the registry stays lazy."""

PLAYERS = {"call": ".opponents.holdem.simple:Call", "equity": ".opponents.holdem.simple:Equity"}
