"""Whether a selection won."""

import numpy as np

from knnbet.arrays import Floats
from knnbet.matches.books import RESULT_MARKET
from knnbet.matches.names import GOALS
from knnbet.matches.table import History


def event_outcomes(history: History, selection: str) -> Floats:
    """1 where the selection won and 0 where it lost; NaN where the history cannot tell."""
    if selection == "home":
        return history.numbers("home_win")
    if selection in RESULT_MARKET:
        letter = selection[0].upper()
        return history.categories("result").read(lambda text: text == letter if text else np.nan)
    home, away = map(history.numbers, GOALS)
    if selection == "btts":
        won = (home > 0) & (away > 0)
    elif selection.startswith("over"):
        won = home + away > float(selection.removeprefix("over"))
    else:
        won = home + away < float(selection.removeprefix("under"))
    return np.where(np.isnan(home + away), np.nan, won)
