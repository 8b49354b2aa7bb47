"""The state of a match in play."""

from typing import NamedTuple

HALF_TIME, FULL_TIME = 45, 90


class State(NamedTuple):
    """The score at the end of a minute."""

    minute: int
    home: int
    away: int

    def __str__(self) -> str:
        when = "half-time" if self.minute == HALF_TIME else f"minute {self.minute}"
        return f"{self.home}-{self.away} at {when}"
