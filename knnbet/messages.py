"""Small pieces of English that messages share."""

import json
import math
import re
from collections.abc import Iterable, Sequence

from knnbet.errors import UsageError

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SHORTLIST = 50


def option(keyword: str, value: object = None) -> str:
    """A keyword of the Python interface, as a message names it: `dates="day-first"`.

    The command line shows it as its flag.
    """
    if value is None:
        return f"`{keyword}`"
    return f"`{keyword}={json.dumps(value, ensure_ascii=False)}`"


def counted(count: float, noun: str) -> str:
    """For example "1 match" or "2,300 matches"."""
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,.0f} {noun}{ending}"


def duration(seconds: float) -> str:
    """For example "40 minutes", "6 hours" or "3 days"."""
    minutes = round(seconds / 60)
    if minutes < 90:
        return counted(minutes, "minute")
    return (
        counted(round(minutes / 60), "hour")
        if minutes < 48 * 60
        else counted(round(minutes / 1440), "day")
    )


def listed(items: Iterable[str], last: str = "and", most: int = 8) -> str:
    """For example "a, b and c", or "a, b and 7 more" when there are too many to show."""
    names = list(items)
    if len(names) > most:
        names[most:] = [f"{len(names) - most:,} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def shown(value: object, form: str = "") -> str:
    """A formatted figure, or a dash for one that is missing."""
    return (
        "-"
        if value is None or (isinstance(value, float) and math.isnan(value))
        else format(value, form)
    )


def quoted(text: object) -> str:
    """A user's text in quotes, on one line and cut short if it is long."""
    line = " ".join(str(text).split())
    return f'"{line}"' if len(line) <= 60 else f'"{line[:57]}..."'


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A question that offers the closest choices, or nothing when none is close."""
    return offered(closest(name, choices))


def offered(choices: Sequence[str]) -> str:
    return f" Did you mean {listed(map(quoted, choices[:3]), 'or')}?" if choices else ""


def closest(name: str, choices: Iterable[str]) -> list[str]:
    """The choices whose words start like those of `name`, and then those that are spelt like it."""
    from rapidfuzz import fuzz, process

    spellings = {choice.casefold(): choice for choice in choices}
    wanted, known = name.casefold(), list(spellings)
    near = process.extract(wanted, known, scorer=fuzz.WRatio, limit=_SHORTLIST)
    alike = [spelling for spelling, _, _ in near if starts_alike(spelling, wanted)]
    close = process.extract(wanted, alike, scorer=fuzz.ratio, limit=6)
    close += process.extract(wanted, known, scorer=fuzz.ratio, limit=3, score_cutoff=72)
    return list(dict.fromkeys(spellings[spelling] for spelling, _, _ in close))


def starts_alike(one: str, other: str) -> bool:
    """As "man city" is like "manchester city", and "wolves" like "wolverhampton wanderers"."""
    short, long = sorted((re.findall(r"[^\W_]+", name) for name in (one, other)), key=len)
    # Alone, a word must share four letters, or "Mantova" would be like "Man Utd".
    fewest = 4 if len(short) == 1 else 3
    if len(short) == 1 and short[0] not in long:
        long = long[:1]  # Or "Gillingham" would be like "Union Saint-Gilloise".
    starts = [
        any(a[: min(len(b), 4)] == b[: min(len(a), 4)] for b in long if len(b) >= fewest)
        for a in short
    ]
    return len("".join(short)) > 3 and all(starts)


def visible(text: str, keep: str = "") -> str:
    """Text with its control characters spelt out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda c: c[0] if c[0] in keep else ascii(c[0])[1:-1], text)


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise UsageError(f"{option(name)} must be {listed(choices, 'or')}, not {quoted(value)}")
