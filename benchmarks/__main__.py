"""Runs the benchmarks and prints their tables. With --write, it also updates the speed page and its plot."""

import argparse

from . import page
from .tables import TABLES


def _main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows or tables whose title has one of these")
    parser.add_argument("--seconds", type=float, default=3, help="how long each contender is measured")
    parser.add_argument("--write", action="store_true", help="put each row in docs/speed.md, and draw docs/speed.png")
    options = parser.parse_args()

    words = [word.lower() for word in options.words] or [""]
    chosen = [
        (table, titles)
        for table in TABLES
        if (titles := [title for title in table.rows if any(w in f"{table.title}: {title}".lower() for w in words)])
    ]
    if not chosen:
        parser.error(f"no row has any of these words: {', '.join(options.words)}")
    for table, titles in chosen:
        print(f"\n{page.heading(table)}")
        for title in titles:
            cells = table.rows[title](options.seconds)
            print(page.line([title, *cells]), flush=True)
            if options.write:
                page.write(TABLES, {(table.title, title): cells})
    if options.write:
        from .plot import draw

        draw(page.read(), page.PATH.with_suffix(".png"))


if __name__ == "__main__":
    _main()
