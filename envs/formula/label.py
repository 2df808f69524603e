"""Short names for formulas, whose specs hold whole programs."""

import hashlib
import re

from ..core.spec import parse_spec

_SPEC = re.compile(r'formula\((epsilon=[\w.+-]++,)?source="(?:[^"\\]++|\\.)*+"\)')
_NAME = re.compile(r"^name = '([\w -]{1,40})'$", re.MULTILINE)


def identity_of(source: str) -> str:
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()


def label_of(source: str, *extras: str) -> str:
    """Such as `formula(tit_for_tat, 3fa9c1)`: the program's `name`, if it has one, and the start of its identity."""
    return f"formula({', '.join([*_NAME.findall(source)[:1], identity_of(source)[:6], *extras])})"


def shortened(text: str) -> str:
    """Text for people, with a label in place of each formula's spec."""

    def label(found: re.Match[str]) -> str:
        spec = found[0].replace(found[1] or "", "", 1)
        return label_of(parse_spec(spec).parameters["source"], *([found[1][:-1]] if found[1] else []))

    return _SPEC.sub(label, text)
