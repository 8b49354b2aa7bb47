"""The state of a match in play."""

import re
from typing import NamedTuple

HALF_TIME, FULL_TIME = 45, 90
_GOAL = re.compile(r"(\d{1,9})(?:\.0\b|('?\s*\+\s*\d+|'\d+))?")


def goal_minutes(text: str) -> list[int]:
    """A goal in added time, written 45+2 or 45'2, counts as the last minute of its half."""
    return [int(found[1]) for found in _GOAL.finditer(text)]


def has_added_time(text: str) -> bool:
    """Whether a goal is written as 90+3. Some sources that write 45+2 still write that as 93."""
    return any(found[2] and int(found[1]) >= FULL_TIME for found in _GOAL.finditer(text))


class State(NamedTuple):
    """The score at the end of a minute."""

    minute: int
    home: int
    away: int

    def __str__(self) -> str:
        when = "half-time" if self.minute == HALF_TIME else f"minute {self.minute}"
        return f"{self.home}-{self.away} at {when}"
