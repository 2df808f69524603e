"""Players of matrix games. This file only names them, so that the registry stays lazy."""

PLAYERS = {
    "always_cooperate": ".opponents.matrix.dilemma:AlwaysCooperate",
    "always_defect": ".opponents.matrix.dilemma:AlwaysDefect",
    "extortioner": ".opponents.matrix.dilemma:Extortioner",
    "fictitious_play": ".opponents.matrix.learning:FictitiousPlay",
    "generous_tit_for_tat": ".opponents.matrix.dilemma:GenerousTitForTat",
    "grim": ".opponents.matrix.dilemma:Grim",
    "predictor": ".opponents.matrix.predictor:Predictor",
    "regret_matching": ".opponents.matrix.learning:RegretMatching",
    "tit_for_tat": ".opponents.matrix.dilemma:TitForTat",
    "tit_for_two_tats": ".opponents.matrix.dilemma:TitForTwoTats",
    "win_stay_lose_shift": ".opponents.matrix.dilemma:WinStayLoseShift",
}
