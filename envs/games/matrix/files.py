"""Payoff tables from files."""

import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from ...core.errors import SpecError, one_of, shown
from ...core.files import as_path
from . import sheets
from .cells import Ambiguous
from .layouts import SECONDS, Options, read_sheet
from .nfg import read_nfg
from .table import Labelled

MAX_FILE_BYTES = 2**25
MAX_LABEL = 90  # which leaves room to tell equal ones apart


def _text(file: str) -> str:
    path = as_path(file)
    try:
        if path.exists() and not path.is_file():
            raise SpecError("it is not a regular file.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SpecError(f"it is larger than {MAX_FILE_BYTES >> 20} MiB, which is the limit.")
        return unicodedata.normalize("NFC", path.read_text("utf-8-sig"))
    except OSError as error:
        raise SpecError(f"{error.strerror}.") from error
    except UnicodeError as error:
        raise SpecError("it is not UTF-8 text. In a spreadsheet, save it as CSV UTF-8.") from error


def _table(text: str, options: Options) -> Labelled:
    """The first separator that gives a table wins. If none does, the likeliest one's error stands."""
    errors, text = [], sheets.without_notes(text)
    for separator in sheets.separators(text):
        try:
            return read_sheet(sheets.split(text, separator), options)
        except Ambiguous:
            raise
        except SpecError as error:
            errors.append(str(error))
    raise SpecError(errors[0] if errors else "it is neither a Gambit .nfg file nor a table with rows of payoffs.")


def _move_ids(labels: list[str], size: int) -> list[str]:
    """Distinct, printable and short. A strategy without a label is named by its action id."""
    ids: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for action, label in enumerate(labels or [""] * size):
        name = move = "".join(filter(str.isprintable, " ".join(label.split())))[:MAX_LABEL].strip() or str(action)
        while move in ids:
            seen[name] += 1
            move = f"{name}_{seen[name] + 1}"
        ids[move] = None
    return list(ids)


def read_table(file: str, options: Options) -> dict[str, Any]:
    """The parameters `payoffs` and `actions` that a file stands for."""
    one_of("matrix's second", options.second, ["", *SECONDS])
    one_of("matrix's decimal", options.decimal, ["", ".", ","])
    try:
        text = _text(file)
        is_gambit = text.lstrip().startswith(("NFG 1", "EFG 2")) or file.lower().endswith(".nfg")
        if is_gambit and any(options):
            raise SpecError(f"a .nfg file takes none of {', '.join(Options._fields)}.")
        values, labels = read_nfg(text) if is_gambit else _table(text, options)
    except SpecError as error:
        raise SpecError(f"Cannot read the payoff table {shown(file)}: {error}") from None
    payoffs = (values.astype(np.int64) if (values == values.round()).all() else values + 0.0).tolist()  # no -0.0
    if not any(labels):
        return {"payoffs": payoffs}
    return {"payoffs": payoffs, "actions": [*map(_move_ids, labels, values.shape)]}
