"""Odds, percentages and amounts as bettors write them."""

import math
import os
import re
import unicodedata

from knnbet.betting.value import Commission
from knnbet.errors import UsageError
from knnbet.messages import option, quoted

LONGEST_PRICE = 10_000
_LARGEST_NUMBER = 1e100
_UNLIKELY_COMMISSION = 0.25
_FRACTION = re.compile(r"(\d+(?:\.\d+)?) ?/ ?([1-9]\d*)")
_THOUSANDS_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_THOUSANDS_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})")
_THOUSANDS_SPACE = re.compile(r"(?<=\d) (?=\d{3}\b)")
_NUMERIC = re.compile(r"[+-]?[\d.,]+([eE][+-]?\d+)?")


def number(text: str) -> float:
    """The number that `text` spells, or NaN. "1,234" is thousands and "1,23" is a decimal."""
    try:
        value = float(text)
    except ValueError:
        value = _typeset_number(text)
    return value if abs(value) < _LARGEST_NUMBER and "_" not in text else math.nan


def _typeset_number(text: str) -> float:
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip()
    digits = _THOUSANDS_SPACE.sub("", text.removesuffix("%").strip())
    if not _NUMERIC.fullmatch(digits):
        return math.nan
    if _THOUSANDS_COMMAS.fullmatch(digits):
        digits = digits.replace(",", "")
    elif _THOUSANDS_POINTS.fullmatch(digits):
        digits = digits.replace(".", "")
    try:
        return float(digits.replace(",", ".") + ("e-2" if text.endswith("%") else ""))
    except ValueError:
        return math.nan


def decimal_price(text: str, *, american: bool = False) -> float:
    """The decimal price for "2.5", "6/4", "evens", "+150" or "-200"; NaN if it is no price.

    With `american`, an unsigned 150 means +150.
    """
    if text.lower() in {"evens", "evs", "even"}:
        return 2.0
    value = number(text)
    if fraction := _FRACTION.fullmatch(text):
        value = 1 + float(fraction[1]) / float(fraction[2])
    elif value <= -100:
        value = 1 - 100 / value
    elif american or text.startswith("+"):
        value = 1 + value / 100 if value >= 100 else math.nan
    return value if 1 < value <= LONGEST_PRICE and not text.endswith("%") else math.nan


def parse_price(typed: str | float, name: str = option("price")) -> float:
    text = str(typed).strip()
    if text.isdecimal() and 100 <= float(text) <= LONGEST_PRICE:
        raise UsageError(
            f"{name} {text} could be decimal or American odds. Type {text}.0 or +{text}"
        )
    price = decimal_price(text if text.count(",") != 1 else text.replace(",", "."))
    if math.isnan(price):
        raise UsageError(
            f"{name} {quoted(text)} is not a price. Type decimal odds above 1, "
            "such as 2.5, or 6/4, evens, +150 or -200"
        )
    return price


def parse_number(typed: str | float, name: str) -> float:
    text = str(typed).strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        readings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise UsageError(f"{name} {text} could mean {readings}. Type one of those")
    value = number(text)
    if math.isnan(value):
        raise UsageError(f"{name} {quoted(text)} is not a number. Type one such as 0.5")
    return value


def parse_amount(typed: str | float, name: str) -> float:
    amount = parse_number(typed, name)
    if amount <= 0:
        raise UsageError(f"{name} must be above 0, not {typed}")
    return amount


def parse_share(typed: str | float, name: str, *, unsure_from: float = 1.0) -> float:
    """A share from "60%" or "0.6". A bare number from `unsure_from` up may be a percentage."""
    share = parse_number(typed, name)
    if share >= unsure_from and "%" not in str(typed):
        raise UsageError(
            f"{name} {share:g} could mean {share:g}% or {share * 100:g}%. Type it with a % sign"
        )
    if not 0 <= share < 1:
        raise UsageError(f"{name} must be at least 0% and under 100%, not {typed}")
    return share


def parse_commission(typed: str | float, name: str = option("commission")) -> float:
    return parse_share(typed, name, unsure_from=_UNLIKELY_COMMISSION)


def commission_of(typed: str | float | None) -> Commission:
    """The rate that was typed, if any, and the one that KNNBET_COMMISSION states."""
    usual = os.environ.get("KNNBET_COMMISSION", "").strip()
    return Commission(
        None if typed is None else parse_commission(typed),
        parse_commission(usual, "KNNBET_COMMISSION") if usual else None,
    )
