"""Prices in any notation, as decimal odds, and the commission on them."""

from functools import partial

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.margin import decimal_prices
from knnbet.betting.odds import decimal_price, parse_commission
from knnbet.errors import UsageError
from knnbet.matches.books import PRICES, UNREADABLE, odds_columns
from knnbet.matches.columns import Categories, Column, is_filled
from knnbet.matches.names import COMMISSION
from knnbet.reading.tables import MatchTable

_SMALLEST_AMERICAN = 100


def make_prices_decimal(table: MatchTable) -> MatchTable:
    """Odds that cannot be read become gaps. A price on offer becomes `UNREADABLE`."""
    names = [*odds_columns(tuple(table.columns)), *(n for n in PRICES if n in table.columns)]
    unusual = [name for name in names if not _is_plainly_decimal(table.columns[name])]
    if not unusual:
        return table
    is_american = _american_rows([table.numbers(name) for name in names])
    decimal = {}
    for name in unusual:
        column, values = table.columns[name], table.numbers(name)
        prices = np.where(_can_only_be_decimal(values), values, _decimal(column, is_american))
        unread = np.isnan(prices) & is_filled(column)
        table = table.reporting_unread(unread, name, "odds")
        decimal[name] = np.where(unread, UNREADABLE, prices) if name in PRICES else prices
    return table.with_columns(decimal)


def _is_plainly_decimal(column: Column) -> bool:
    if isinstance(column, Categories):
        return False
    return not np.count_nonzero((column <= 1) | (column >= _SMALLEST_AMERICAN))


def _can_only_be_decimal(values: Floats) -> Flags:
    return (values > 1) & (values < _SMALLEST_AMERICAN)


def _american_rows(columns: list[Floats]) -> Flags:
    """An unsigned 150 is American among other such odds, or in a row with a negative one."""
    large = sum(np.count_nonzero(np.abs(values) >= _SMALLEST_AMERICAN) for values in columns)
    small = sum(np.count_nonzero(_can_only_be_decimal(values)) for values in columns)
    has_negative = np.any([values <= -_SMALLEST_AMERICAN for values in columns], axis=0)
    is_american: Flags = has_negative | (large > max(small, 1))
    return is_american


def _decimal(column: Column, is_american: Flags) -> Floats:
    if isinstance(column, Categories):
        as_american = column.read(partial(decimal_price, american=True))
        return np.where(is_american, as_american, column.read(decimal_price))
    is_winnings = is_american & (column >= _SMALLEST_AMERICAN)
    return decimal_prices(np.where(is_winnings, 1 + column / 100, column))


def read_commission(table: MatchTable) -> MatchTable:
    """A rate that cannot be read becomes `UNREADABLE`, so that no default takes its place."""
    if COMMISSION not in table.columns:
        return table
    cells = table.categories(COMMISSION)
    rates = cells.read(_rate)
    if "%" in table.heading(COMMISSION):
        rates = np.where(rates == UNREADABLE, cells.read(lambda text: _rate(f"{text}%")), rates)
    table = table.reporting_unread(rates == UNREADABLE, COMMISSION, "a rate such as 5%")
    return table.with_columns({COMMISSION: rates})


def _rate(text: str) -> float:
    try:
        # A rate such as 30% is refused, since it could not be read back once written as 0.3.
        return parse_commission(parse_commission(text)) if text else np.nan
    except UsageError:
        return UNREADABLE
