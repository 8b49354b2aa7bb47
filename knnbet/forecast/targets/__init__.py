"""What can be forecast. Each kind of target owns its outcomes, its estimate and its losses."""

import re

from knnbet.betting.payoffs import title
from knnbet.betting.picks import read_pick
from knnbet.betting.selections import canonical
from knnbet.errors import DataError, UsageError
from knnbet.forecast.targets.base import Target
from knnbet.forecast.targets.own_columns import Labels, Number, TotalGoals, YesOrNo
from knnbet.forecast.targets.priced import OUTCOMES, RESULT, Event, MainHandicap
from knnbet.matches.books import HANDICAP_MARKET, RESULT_MARKET
from knnbet.matches.names import MISSING, YES_OR_NO
from knnbet.matches.spelling import folded, key
from knnbet.matches.table import History, cached_on_table
from knnbet.messages import did_you_mean, option, quoted

__all__ = ["Target", "built_in_target", "event_of", "target_of"]

MOST_LABELS = 100

_BY_NAME = {key(target.name): target for target in (*OUTCOMES, RESULT)}


def built_in_target(name: str) -> Target | None:
    """`home` and `away` are not among these, since they are also columns."""
    selection = canonical(re.sub(r"(?<=\d),(?=\d)", ".", name))
    if not selection and " " in name and not (pick := read_pick(name)).team:
        selection = pick.selection
    if selection and selection not in RESULT_MARKET:
        return event_of(selection)
    return _BY_NAME.get(key(name))


def event_of(selection: str) -> Event:
    if selection in RESULT_MARKET:
        return OUTCOMES[RESULT_MARKET.index(selection)]
    if selection in HANDICAP_MARKET:
        side = selection.removesuffix("_ah").title()
        return MainHandicap(selection, f"{side} handicap", selection=selection)
    return Event(selection, title(selection), selection=selection)


@cached_on_table
def target_of(history: History, name: str) -> Target:
    if target := built_in_target(name):
        return target
    if column := history.find(name):
        return _of_column(history, column)
    if key(name) == key("total_goals"):
        return TotalGoals("total_goals", "Total goals")
    if re.match(r"((home|away)[ _]?)?(over|under|[+-])[ _]?\d", name.lower()):
        raise UsageError(
            f"{option('target', name)}: a line must be in quarters, such as over2.25 or home-0.75"
        )
    offer = did_you_mean(name, [*(t.name for t in _BY_NAME.values()), "btts", *history.columns])
    raise DataError(
        f"{option('target')} {quoted(name)} is not home_win, draw, away_win, result, a bet such "
        f"as over2.5, home-0.75, btts or score2-1, or a column of the history.{offer}"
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
