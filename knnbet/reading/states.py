"""The minute and score of a match in play, as people write them."""

import re

from knnbet.errors import DataError
from knnbet.matches.states import FULL_TIME, HALF_TIME, State
from knnbet.messages import quoted
from knnbet.reading.cleaning.scores import split_score


def read_state(minute: str, score: str) -> State:
    """Raises a DataError, which says what to give, unless both are there and make sense."""
    minute = str(HALF_TIME) if minute.lower() in ("ht", "half-time") else minute
    found = re.fullmatch(r"(\d{1,2})(?:\.0|')?|(45|90) ?\+ ?\d{1,2}'?", minute)
    if not found or int(found[1] or found[2]) > FULL_TIME:
        raise DataError(f"in play, the minute must be HT or from 0 to 90, not {quoted(minute)}")
    home, away = split_score(score)
    if not home:
        raise DataError(f"in play, the score must be written like 1-0, not {quoted(score)}")
    return State(int(found[1] or found[2]), int(home), int(away))
