"""What the subcommands share: common options, JSON and progress bars."""

import contextlib
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

import typer

STYLE: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None, "pretty_exceptions_enable": False}

GameSpec = Annotated[str, typer.Argument(help="A name or a spec, such as 'holdem(stack=1000)'.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int | None, typer.Option(help="Repeats a run exactly. Random by default.")]

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """Text with its control characters written out, so that stored words cannot drive the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: object = "") -> None:
    print(plain(str(text)), flush=True)


def report(as_json: bool, data: Any, text: object) -> None:
    from ...envs.core.labels import shortened

    say(json.dumps(data) if as_json else shortened(str(text)))


@contextlib.contextmanager
def progress_bar(title: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(title, total=total)
        yield lambda done: bar.update(task, completed=done)


def split_move(text: str, known: Iterable[str] = ()) -> tuple[str, int | None]:
    """A typed move such as "raise 300" as its id and amount. An id in `known` may itself end in a number."""
    name, _, amount = text.strip().rpartition(" ")
    if text.strip() not in known and name and re.fullmatch(r"-?\d{1,30}", amount):
        return name.strip(), int(amount)
    return text.strip(), None
