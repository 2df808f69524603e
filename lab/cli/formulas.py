"""`gamelab check`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from .output import Json, report

if TYPE_CHECKING:
    from ...envs.formula.program import Program


def _described(kind: str, program: "Program", result: str) -> dict[str, Any]:
    names = {"label": program.label, "identity": program.identity, "closure": list(program.statements)}
    return {"kind": kind, **names, "source": program.source, "result": result}


def _check_game(file: str, episodes: int, seed: int) -> dict[str, Any]:
    from ...envs import check_game
    from ...envs.formula.game import FormulaGame
    from ...envs.formula.rules import DEFAULT_LENGTH

    game = FormulaGame(file=file)
    check_game(game, episodes=episodes, seed=seed, max_steps=min(game.max_game_length(), DEFAULT_LENGTH) + 1)
    faces = "the tree API and the environments" if game.has_tensor else "the tree API"
    advice = "" if game.has_tensor else ". Define `actions` and `features` to train on it"
    return _described(
        "game", game.program, f"passed the conformance suite: {episodes} episodes through {faces}{advice}"
    )


def _check_strategy(file: str) -> dict[str, Any]:
    from ...envs.formula.player import load_strategy

    return _described("strategy", load_strategy({"file": file}), "compiled. Play it with `gamelab evaluate`")


def check(
    file: Annotated[str, typer.Argument(help="A .formula file with a game, a strategy or both.")],
    name: Annotated[str | None, typer.Option(help="Check only this definition and its closure.")] = None,
    episodes: Annotated[int, typer.Option(help="How many random games to play.")] = 10,
    seed: Annotated[int, typer.Option(help="Of the random games.")] = 0,
    as_json: Json = False,
) -> None:
    """Show a formula's closure and identity, and put a game through the conformance suite."""
    from ...envs.core.text import table
    from ...envs.formula import FormulaError, syntax
    from ...envs.formula.player import DECIDE
    from ...envs.formula.program import load_program
    from ...envs.formula.rules import REQUIRED

    defined, programs = syntax.definitions(syntax.read(file), file), []
    if name is not None:
        programs.append(_described("definition", load_program({"file": file}, [name]), "compiled"))
    elif DECIDE in defined:
        programs.append(_check_strategy(file))
    # A strategy may have helpers with names such as `legal`, so beside one it takes `transition` to make a game.
    if name is None and defined.keys() & ({"transition"} if programs else set(REQUIRED)):
        programs.append(_check_game(file, episodes, seed))
    if not programs:
        raise FormulaError(
            f"{file} has neither a strategy ({DECIDE}) nor a game ({', '.join(REQUIRED)}). "
            "To check another definition, give --name."
        )
    unused = sorted(defined.keys() - {each for program in programs for each in program["closure"]})
    blocks = [
        table([[p["kind"], p["label"]], ["identity", p["identity"]], ["closure", ", ".join(p["closure"])]])
        + f"\nOK: {p['result']}."
        for p in programs
    ]
    blocks += [f"Outside the closure, and so not checked: {', '.join(unused)}"] if unused else []
    report(as_json, {"file": file, **programs[-1], "others": programs[:-1], "unused": unused}, "\n\n".join(blocks))
