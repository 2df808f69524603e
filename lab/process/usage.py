"""What calls have used. None is unknown, and so is any sum with it."""

from collections.abc import Iterable, Mapping
from typing import Any

Usage = dict[str, int | float | None]


def summed(parts: Iterable[Mapping[str, Any]]) -> Usage:
    total: Usage = {}
    for part in parts:
        for name, amount in part.items():
            before = total.get(name, 0)
            total[name] = None if before is None or amount is None else before + amount
    return total


def with_rates(counters: Mapping[str, Any]) -> Usage:
    """With the share of replies that were invalid, and the mean seconds that one took in place of their sum."""
    if "reply_seconds" not in counters:
        return dict(counters)
    usage, replies = dict(counters), counters["replies"]
    parts = {"invalid_rate": usage["invalid_replies"], "latency": usage.pop("reply_seconds")}
    return usage | {name: part / replies if replies else None for name, part in parts.items()}


def usage_text(usage: Mapping[str, Any]) -> str:
    def amount(name: str, style: str, unit: str = "") -> str:
        return "unknown" if usage[name] is None else f"{usage[name]:{style}}{unit}"

    return (
        f"calls {usage['calls']:,}, tokens in {amount('input_tokens', ',')} and out {amount('output_tokens', ',')}, "
        f"latency {amount('latency', '.2f', ' s')}, invalid replies {amount('invalid_rate', '.0%')}, "
        f"cost {amount('cost', '.6g')}"
    )
