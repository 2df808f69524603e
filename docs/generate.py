"""Rewrites the docs' generated tables from the code. Run it with `make docs`."""

import re
from pathlib import Path

from gamelab.envs import load_game
from gamelab.envs.core.opponent import OPPONENTS
from gamelab.envs.core.registry import GAMES
from gamelab.envs.facts import facts, parameter_rows

BLOCK = re.compile(r"(<!-- generated: (\w+) ?(.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def game_facts(spec):
    def words(value):
        return ", ".join(map(str, value)) if isinstance(value, list) else value

    return table(
        ["Fact", "With default parameters"],
        ([key.replace("_", " "), words(value)] for key, value in facts(load_game(spec)).items()),
    )


def parameters(spec):
    rows = parameter_rows(load_game(spec).game_type.parameter_specification)
    return table(
        ["Parameter", "Default", "Allowed", "Meaning"],
        ([f"`{name}`", f"`{default}`", *rest] for name, default, *rest in rows),
    )


def matrices(_):
    games = [load_game(name) for name, target in sorted(GAMES.entries.items()) if ".matrix.catalog:" in str(target)]
    rows = (
        [
            f"`{g.game_type.short_name}`",
            g.game_type.long_name,
            ", ".join(g.table.moves[0]),
            " / ".join(" ".join(f"{a:g},{b:g}" for a, b in row) for row in g.table.payoffs),
        ]
        for g in games
    )
    return table(["Name", "Title", "Moves", "Payoffs, by seat 0's move"], rows)


def opponents(_):
    rows = []
    for name in sorted(OPPONENTS.entries):
        kind = OPPONENTS.get(name)
        options = (
            f"`{key}` ({default}): {doc}" for key, default, _, doc in parameter_rows(kind.parameter_specification)
        )
        rows.append([f"`{name}`", kind.__doc__, " ".join(options)])
    return table(["Name", "What it does", "Parameters"], rows)


def regenerated(text):
    makers = {"facts": game_facts, "parameters": parameters, "matrices": matrices, "opponents": opponents}
    return BLOCK.sub(lambda block: block[1] + makers[block[2]](block[3]) + block[4], text)


if __name__ == "__main__":
    for page in Path(__file__).parent.rglob("*.md"):
        page.write_text(regenerated(page.read_text(encoding="utf-8")), encoding="utf-8")
