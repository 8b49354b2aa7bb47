"""What can be forecast. Each kind of target owns its outcomes, its estimate and its losses."""

import re

from knnbet.errors import DataError, UsageError
from knnbet.forecast.targets.base import Target
from knnbet.forecast.targets.bets import OUTCOMES, RESULT, Event
from knnbet.forecast.targets.columns import Labels, Number, TotalGoals, YesOrNo
from knnbet.matches.names import MISSING, YES_OR_NO
from knnbet.matches.spelling import folded, key
from knnbet.matches.table import History, remembered
from knnbet.messages import did_you_mean, option, quoted

__all__ = ["Target", "built_in_target", "target_of"]

MOST_LABELS = 100

_BUILT_IN = {
    key(target.name): target
    for target in (*OUTCOMES, RESULT, Event("btts", "Both score", selection="btts"))
}


def built_in_target(name: str) -> Target | None:
    if line := re.fullmatch(r"(over|under)[ _]?(\d+)[.,_]5", name.strip().lower()):
        selection = f"{line[1]}{int(line[2])}.5"
        return Event(selection, f"{line[1].title()} {int(line[2])}.5", selection=selection)
    return _BUILT_IN.get(key(name))


@remembered
def target_of(history: History, name: str) -> Target:
    if target := built_in_target(name):
        return target
    if column := history.find(name):
        return _of_column(history, column)
    if key(name) == key("total_goals"):
        return TotalGoals("total_goals", "Total goals")
    if re.match(r"(over|under)[ _]?\d", name.lower()):
        raise UsageError(f"{option('target', name)}: a goal line must be a half, such as over2.5")
    offer = did_you_mean(name, [*(t.name for t in _BUILT_IN.values()), *history.columns])
    raise DataError(
        f"{option('target')} {quoted(name)} is not home_win, draw, away_win, result, btts, "
        f"a line such as over2.5, or a column of the history.{offer}"
    )


def _of_column(history: History, column: str) -> Target:
    spellings = sorted(history.categories(column).used, reverse=True)
    gaps = MISSING - {"none"}  # "None" may well be a label.
    labels = {folded(text): text for text in spellings if folded(text) not in gaps}
    meanings = {YES_OR_NO.get(fold): text for fold, text in labels.items()}
    if len(meanings) == 2 and None not in meanings:
        return YesOrNo(column, column, labels=tuple(text for _, text in sorted(meanings.items())))
    if history.is_numeric(column):
        return Number(column, column)
    if len(labels) > MOST_LABELS:
        raise DataError(
            f"{option('target', column)} has over {MOST_LABELS} labels. Choose one with fewer"
        )
    return Labels(column, column, labels=tuple(sorted(labels.values())))
