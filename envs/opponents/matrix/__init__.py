"""Players of matrix games. This file only names them, so that the registry stays lazy."""

PLAYERS = {"tit_for_tat": ".opponents.matrix.dilemma:TitForTat"}
