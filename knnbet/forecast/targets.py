"""What can be forecast, and how each past match turned out."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.errors import DataError, UsageError
from knnbet.matches.events import event_outcomes
from knnbet.matches.names import GOALS, MISSING, YES_OR_NO
from knnbet.matches.spelling import folded, key
from knnbet.matches.table import History, remembered
from knnbet.messages import did_you_mean, quoted

MOST_LABELS = 100
_ONE_FOR_YES = {text: float(digit) for text, digit in YES_OR_NO.items()}
RESULT_PARTS = {"home": "home_win", "draw": "draw", "away": "away_win"}


@dataclass(frozen=True)
class Target:
    """An event has a `selection` to bet on. A column of labels may have one that means `yes`."""

    name: str
    kind: Literal["event", "result", "label", "number"]
    title: str
    selection: str | None = None
    labels: tuple[str, ...] = ()
    yes: int | None = None
    within_result: bool = False

    @property
    def subject(self) -> str:
        """The selection that features such as `market` describe."""
        return self.selection or "home"

    @property
    def is_binary(self) -> bool:
        return self.kind == "event" or self.yes is not None


_BUILT_IN = {
    key(target.name): target
    for target in (
        Target("home_win", "event", "Home win", "home"),
        Target("draw", "event", "Draw", "draw"),
        Target("away_win", "event", "Away win", "away"),
        Target("btts", "event", "Both score", "btts"),
        Target("result", "result", "Result", labels=tuple(RESULT_PARTS)),
    )
}


def built_in_target(name: str) -> Target | None:
    if line := re.fullmatch(r"(over|under)[ _]?(\d+)[.,_]5", name.strip().lower()):
        selection = f"{line[1]}{int(line[2])}.5"
        return Target(selection, "event", f"{line[1].title()} {int(line[2])}.5", selection)
    return _BUILT_IN.get(key(name))


@remembered
def target_of(history: History, name: str) -> Target:
    column = history.find(name)
    if target := built_in_target(name) or (None if column else _total_goals(name)):
        return target
    if column is None and re.match(r"(over|under)[ _]?\d", name.lower()):
        raise UsageError(f"--target {name}: a goal line must be a half, such as over2.5")
    if column is None:
        offer = did_you_mean(name, [*(t.name for t in _BUILT_IN.values()), *history.columns])
        raise DataError(
            f"--target {quoted(name)} is not home_win, draw, away_win, result, btts, "
            f"a line such as over2.5, or a column of the history.{offer}"
        )
    found = {folded(text): text for text in sorted(history.categories(column).used, reverse=True)}
    found = {fold: text for fold, text in found.items() if fold not in MISSING - {"none"}}
    meanings = {YES_OR_NO.get(fold): text for fold, text in found.items()}
    if set(meanings) == {"0", "1"}:
        return Target(column, "label", column, labels=(meanings["0"], meanings["1"]), yes=1)
    if history.is_numeric(column):
        return Target(column, "number", column)
    if len(found) > MOST_LABELS:
        raise DataError(f"--target {column} has over {MOST_LABELS} labels. Choose one with fewer")
    return Target(column, "label", column, labels=tuple(sorted(found.values())))


def _total_goals(name: str) -> Target | None:
    return Target("total_goals", "number", "Total goals") if key(name) == "totalgoals" else None


def with_outcome(history: History, target: Target) -> Flags:
    """Which matches have an outcome. It is an error if none does."""
    known: Flags = ~np.isnan(outcomes(history, target))
    if known.any():
        return known
    if history.played.any():
        needed = "a result (H, D or A)" if target.selection in ("draw", "away", None) else "scores"
        raise DataError(f"{target.name} needs {needed}, which the history lacks. Add that column")
    raise DataError(
        "the history has no results: it needs home_goals and away_goals, result (H, D, A), or "
        "home_win (1, 0). Name them with --column home_goals=NAME --column away_goals=NAME, "
        "or --column home_win=NAME"
    )


def parts_of(history: History, target: Target) -> list[Target]:
    """The result is forecast as its three outcomes, and anything else as itself."""
    if target.kind == "result":
        return [replace(target_of(history, n), within_result=True) for n in RESULT_PARTS.values()]
    return [target]


@remembered
def outcomes(history: History, target: Target) -> Floats:
    """1 or 0 for an event, the number itself, or the label's place; NaN where it is not known."""
    if target.selection:
        known = event_outcomes(history, target.selection)
        stated = _looked_up(history, target.name, _ONE_FOR_YES)
        return np.where(np.isnan(known), stated, known)
    if target.kind == "result":
        return _looked_up(history, "result", {"h": 0, "d": 1, "a": 2})
    if target.yes is not None:
        return _looked_up(history, target.name, _ONE_FOR_YES)
    if target.kind == "label":
        return _looked_up(history, target.name, {folded(t): n for n, t in enumerate(target.labels)})
    if history.find(target.name):
        return history.numbers(target.name)
    return history.numbers(GOALS[0]) + history.numbers(GOALS[1])


def _looked_up(history: History, column: str, meanings: dict[str, float]) -> Floats:
    return history.categories(column).read(lambda text: meanings.get(folded(text), np.nan))
