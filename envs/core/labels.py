"""Short names for formulas, whose specs hold whole programs."""

import hashlib
import re

_SPEC = re.compile(r'formula\((?:(epsilon=[\w.+-]++),)?source="((?:[^"\\]++|\\.)*+)"\)')
_ESCAPE = re.compile(r'\\(["\\])')
_NAME = re.compile(r"^name = '([\w -]{1,40})'$", re.MULTILINE)


def identity_of(source: str) -> str:
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()


def label_of(source: str, *extras: str) -> str:
    """Such as `formula(tit_for_tat, 3fa9c1)`: the program's `name`, if it has one, and the start of its identity."""
    return f"formula({', '.join([*_NAME.findall(source)[:1], identity_of(source)[:6], *extras])})"


def _label(spec: re.Match[str]) -> str:
    noise, quoted = spec.groups()
    return label_of(_ESCAPE.sub(r"\1", quoted), *([noise] if noise else []))


def shortened(text: str) -> str:
    """Text for people, with a label in place of each formula's spec. Errors, tables and reports all pass through it."""
    return _SPEC.sub(_label, text)
