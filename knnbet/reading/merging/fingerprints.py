"""Hashes of whole rows, which put rows in an order that owes nothing to the order of files."""

import zlib

import numpy as np
from numpy.typing import NDArray

from knnbet.matches.columns import Categories, is_filled, numbers_in
from knnbet.matches.spelling import folded, key
from knnbet.matches.table import Matches

Hashes = NDArray[np.uint64]

_SPLITMIX_MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_SHIFT = np.uint64(31)


def fingerprints(matches: Matches) -> Hashes:
    """A hash of what each row says, whatever its spelling of numbers and order of columns."""
    prints = mixed(matches.days.astype(np.uint64))
    for name, column in matches.columns.items():
        filled = is_filled(column)
        values = numbers_in(column)
        if isinstance(column, Categories):
            values = np.where(np.isnan(values), column.read(lambda t: _crc(folded(t))), values)
        bits = np.where(values == 0, 0.0, values).view(np.uint64)  # -0.0 has other bits than 0.0.
        prints[filled] += mixed(bits[filled] ^ np.uint64(_crc(key(name))))
    return prints


def _crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def mixed(values: Hashes) -> Hashes:
    """Scramble numbers, so that those that are close end up far apart."""
    for multiplier in _SPLITMIX_MULTIPLIERS:
        values = (values ^ (values >> _SHIFT)) * np.uint64(multiplier)
    return values ^ (values >> _SHIFT)
