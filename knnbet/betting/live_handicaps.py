"""A handicap that is struck in play. At a bookmaker, the goals already scored do not count."""

from knnbet.betting.payoffs import title
from knnbet.betting.selections import handicap_of, on_handicap


def on_final_score(selection: str, home_goals: int, away_goals: int) -> str:
    """The same bet as a selection on the final score: home-0.5 struck at 2-0 is home-2.5.

    Any selection but a handicap is on the final score already.
    """
    if not (handicap := handicap_of(selection)):
        return selection
    side, home_line = handicap
    return on_handicap(side, home_line - (home_goals - away_goals))


def live_title(
    selection: str, home_goals: int, away_goals: int, home: str = "", away: str = ""
) -> str:
    """The title of a bet as it was struck, such as "Arsenal -0.5 on goals after 2-0"."""
    words = title(selection, home, away)
    if not handicap_of(selection):
        return words
    return f"{words.replace('draw no bet', '+0')} on goals after {home_goals}-{away_goals}"
