"""Files of one game and of many. An import goes into a new database, whose making is timed."""

from ..timing import Grid

COUNTS = (1, 1000)
KINDS = {  # a game, a format, and the most decisions
    "PGN, 20 plies": ("chess", "pgn", 20),
    "PHH": ("holdem", "phhs", 100),
    "ACPC": ("holdem", "acpc", 100),
    "JSON Lines, hold'em": ("holdem", "jsonl", 100),
    "OpenSpiel's text, chess, 80 plies": ("chess", "openspiel", 80),
}

GRIDS = [
    Grid(
        "Files by their size, in games per second",
        ("Import 1", "Import 1,000", "Export 1", "Export 1,000"),
        {
            title: [
                (f"features.formats:{work}", game, format, count, decisions)
                if count == 1 or format != "openspiel"  # whose file holds one game
                else None
                for work in ("ours", "exporting")
                for count in COUNTS
            ]
            for title, (game, format, decisions) in KINDS.items()
        },
        rounds=1,
    ),
    Grid(
        "Datasets by their size, in rows per second",
        ("1 game", "1,000 games"),
        {
            f"Dataset of {title}": [("features.datasets:arrays", game, count) for count in COUNTS]
            for title, game in [("hold'em", "holdem"), ("Connect Four", "connect_four")]
        },
        rounds=1,
    ),
]
