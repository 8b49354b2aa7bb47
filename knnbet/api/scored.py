"""Scored fixtures, beside the columns that they came with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knnbet.arrays import Table, to_frame
from knnbet.matches.spelling import key
from knnbet.matches.table import History
from knnbet.pricing.sheet import BetSheet
from knnbet.reading.fixtures import FixtureList

if TYPE_CHECKING:
    import pandas as pd

_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"
_SHOWN_ONCE = ("date", "league", "home", "away", "price", "odds_taken")


@dataclass(frozen=True)
class Scoring:
    """A bet sheet with the user's own columns, and what it was made from."""

    table: Table
    own_names: dict[str, str]
    sheet: BetSheet
    history: History
    listed: FixtureList

    @classmethod
    def of(cls, sheet: BetSheet, history: History, listed: FixtureList) -> "Scoring":
        ours = {key(name): name for name in sheet.table}
        names = {
            f"input_{name}" if key(name) in ours else name: name
            for name in listed.as_written
            if ours.get(key(name)) not in _SHOWN_ONCE
        }
        own = {
            name: listed.as_written[written][sheet.rows.fixtures] for name, written in names.items()
        }
        return cls(sheet.table | own, names, sheet, history, listed)

    def to_frame(self, source: object) -> "pd.DataFrame":
        """With the index and the types of `source`, if the fixtures came as a DataFrame."""
        import pandas as pd

        frame = to_frame(self.table)
        own = list(self.own_names)
        if isinstance(source, pd.DataFrame):
            given = source.iloc[
                np.take(self.listed.rows, self.sheet.rows.fixtures).astype(int)
            ].rename(columns=str)
            frame.index = given.index
            for name in (name for name in own if list(given).count(self.own_names[name]) == 1):
                frame[name] = given[self.own_names[name]].array
        else:  # Text that is plainly numbers becomes numbers, but a code such as 007 does not.
            numeric = [n for n in own if frame[n].astype(str).str.fullmatch(_PLAIN_NUMBER).all()]
            frame[numeric] = frame[numeric].apply(pd.to_numeric)
        return frame
