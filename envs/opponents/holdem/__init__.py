"""Hold'em players. This file only names them, so that the registry stays lazy."""

PLAYERS = {
    "aggressive": ".opponents.holdem.styles:Aggressive",
    "call": ".opponents.holdem.simple:Call",
    "equity": ".opponents.holdem.simple:Equity",
    "loose": ".opponents.holdem.styles:Loose",
    "strong": ".opponents.holdem.strong:Strong",
    "tight": ".opponents.holdem.styles:Tight",
}
