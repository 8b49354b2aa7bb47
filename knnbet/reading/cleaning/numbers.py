"""Numbers that came as text: decimal commas, and columns of the user's with a few stray words."""

import math
import re
from collections.abc import Iterable

import numpy as np

from knnbet.betting.odds import decimal_price, number
from knnbet.matches.columns import Categories, Column, is_filled
from knnbet.matches.names import is_gap, is_text
from knnbet.reading.tables import NEARLY_ALL, MatchTable

_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}%?")
_DECIMAL_MARK = re.compile(r"([.,])\d+(e[+-]?\d+)? ?%?$", re.IGNORECASE)


def has_comma_in_a_number(column: Column) -> bool:
    if not isinstance(column, Categories):
        return False
    return any("," in label and not math.isnan(number(label)) for label in column.labels)


def settle_decimal_mark(table: MatchTable, separator: str) -> MatchTable:
    """Where a table uses decimal commas, read 1,909 as a decimal and 1.909 as thousands."""
    columns = _unread_columns(table)
    if not any(map(has_comma_in_a_number, columns.values())):
        return table
    marks = _sure_marks({label for column in columns.values() for label in column.labels})
    uses_commas = marks.count(",") > marks.count(".") if marks else separator == ";"
    if not uses_commas:
        return table
    swap = str.maketrans(",", ".", "" if "." in marks else ".")

    def with_a_point(label: str) -> str:
        return label.translate(swap) if _EITHER_MARK.fullmatch(label) else label

    return table.with_columns({name: c.relabelled(with_a_point) for name, c in columns.items()})


def _sure_marks(labels: Iterable[str]) -> list[str]:
    """The decimal mark of each number in which it cannot be a thousands separator."""
    numerals = (label for label in labels if not math.isnan(number(label)))
    sure = (_DECIMAL_MARK.search(text) for text in numerals if not _EITHER_MARK.fullmatch(text))
    return [found[1] for found in sure if found]


def read_own_numbers(table: MatchTable) -> MatchTable:
    """Make floats of each remaining column that is nearly all numbers, and report the rest of it.

    A column with odds such as +150 or 6/4 stays as text, since it may be named as the price.
    """
    for name, column in _unread_columns(table).items():
        is_number = ~np.isnan(column.numbers)
        if is_number.sum() >= NEARLY_ALL * is_filled(column).sum():
            table = table.reporting_unread(~is_number, name, "a number")
        elif not is_number.any() or not (is_number | column.where(is_gap)).all():
            continue
        if not any(map(_is_spelt_as_odds, column.labels)):
            table = table.with_columns({name: column.numbers})
    return table


def _is_spelt_as_odds(label: str) -> bool:
    if label.startswith("+"):
        return True
    return math.isnan(number(label)) and not math.isnan(decimal_price(label))


def _unread_columns(table: MatchTable) -> dict[str, Categories]:
    """The columns that may hold numbers and are still text."""
    return {
        name: column
        for name, column in table.columns.items()
        if isinstance(column, Categories) and not is_text(name)
    }
