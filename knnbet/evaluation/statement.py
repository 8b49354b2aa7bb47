"""A user's own bets, settled: whether they beat the close, and whether their profit is luck."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from knnbet.arrays import Table, Texts, groups, to_frame
from knnbet.betting.live_handicaps import live_title
from knnbet.betting.payoffs import market_name, title
from knnbet.betting.selections import handicap_of, same_bet
from knnbet.errors import DataError
from knnbet.evaluation import conclusion
from knnbet.evaluation.bet_matching import Placing
from knnbet.evaluation.ledger import Ledger, Returns
from knnbet.evaluation.settling import COPY, DIFFERS, FAR_OFF, OPEN, OUTCOMES, Settled, settle_bets
from knnbet.evaluation.summaries import for_json, frame_of, returns_row
from knnbet.features.markets import BEST
from knnbet.forecast.targets import event_of
from knnbet.matches.books import is_exchange
from knnbet.matches.columns import Categories
from knnbet.matches.days import iso
from knnbet.matches.spelling import key
from knnbet.matches.table import SIDES, History, Matches
from knnbet.messages import counted
from knnbet.pricing.offers import Terms
from knnbet.reading.bet_columns import DESCRIBING
from knnbet.reading.bet_results import CASHED_OUT, VOID
from knnbet.reading.bets import BetList

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


_FROM_THE_BET = ("date", "home", "away", "target", "side", "book", "price", "stake", "commission")
_EVERY_OUTCOME = (*reversed(OUTCOMES), CASHED_OUT, VOID, OPEN, COPY)
_MARKETS = {
    "result": "Result",
    "double_chance": "Double chance",
    "btts": "Both teams to score",
    "correct_score": "Correct score",
    "home+0": "Draw no bet",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Statement:
    """`finding` is the conclusion in a phrase. `returns` leaves out void and open bets, and copies.

    `outcomes` counts the bets of each outcome, and `slices` has the returns by month, market
    and book.
    """

    finding: str
    conclusion: list[str]
    outcomes: dict[str, int]
    returns: Returns | None
    slices: dict[str, dict[str, Returns]]
    table: Table
    ledger: Ledger

    def __repr__(self) -> str:
        bets, profit = sum(self.outcomes.values()), self.returns.profit if self.returns else 0
        return f"<Statement of {counted(bets, 'bet')}, profit {profit:+z,.2f}: {self.finding}>"

    @property
    def heading(self) -> str:
        return self.finding

    @property
    def rows(self) -> "pd.DataFrame":
        """Every bet in the order given, with its outcome, profit and worth at the close."""
        return to_frame(self.table)

    @property
    def by_month(self) -> "pd.DataFrame":
        frame = self._by("month")
        return frame.set_axis(frame.index.astype("datetime64[s]"))

    @property
    def by_market(self) -> "pd.DataFrame":
        return self._by("market")

    @property
    def by_book(self) -> "pd.DataFrame":
        return self._by("book")

    def _by(self, kind: str) -> "pd.DataFrame":
        return frame_of({name: returns_row(part) for name, part in self.slices[kind].items()}, kind)

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts, by their titles."""
        from knnbet.evaluation.charts import statement_charts

        return {chart.title: chart.figure for chart in statement_charts(self)}

    def to_dict(self) -> dict[str, Any]:
        """The summary, as `settle --format json` prints it."""
        return {
            "finding": self.finding,
            "conclusion": self.conclusion,
            "outcomes": self.outcomes,
            "returns": _as_dict(self.returns) if self.returns else None,
        } | {
            f"by_{kind}": [{"name": name, **_as_dict(part)} for name, part in parts.items()]
            for kind, parts in self.slices.items()
        }


def _as_dict(returns: Returns) -> dict[str, Any]:
    return asdict(returns, dict_factory=for_json)


def statement_of(history: History, listed: BetList, terms: Terms) -> Statement:
    if not len(listed.bets):
        raise DataError(
            "no row has a stake, so there are no bets to settle. That is usual for a sheet with "
            "no value. If you placed a bet, put its stake in its row"
        )
    settled = settle_bets(history, listed.bets, terms)
    order = np.argsort(settled.placing.days, kind="stable")
    order = order[settled.ledger.stakes[order] > 0]
    ledger, counts = settled.ledger.placed(order), Counter(settled.outcomes.tolist())
    returns = ledger.returns()
    labels = {
        "month": ledger.days.astype("datetime64[D]").astype("datetime64[M]"),
        "market": settled.placing.selections.relabelled(_market).texts()[order].astype(str),
        "book": settled.books.relabelled(lambda name: name or "(none)").texts()[order].astype(str),
    }
    slices = {
        kind: {
            f"{name:%Y-%m}" if kind == "month" else name: part
            for name, rows in groups(column)
            if (part := ledger.returns(rows))
        }
        for kind, column in labels.items()
    }
    finding, sentences = conclusion.on_own_bets(returns, ledger.closed().returns())
    return Statement(
        finding=finding,
        conclusion=sentences + _caveats(listed, settled, counts),
        outcomes={name: counts[name] for name in _EVERY_OUTCOME},
        returns=returns,
        slices=slices,
        table=_table(listed, settled),
        ledger=ledger,
    )


def _market(selection: str) -> str:
    if not selection:
        return "Other"
    return _MARKETS.get(market_name(selection), "Handicap" if handicap_of(selection) else "Goals")


def _caveats(listed: BetList, settled: Settled, counts: Counter[str]) -> list[str]:
    sentences = []
    stakes = np.fmax(listed.bets.numbers("stake"), 0)
    apart = [
        f"{counts[name]:,} {name} ({stakes[settled.outcomes == name].sum():,.2f} staked)"
        for name in (OPEN, VOID)
        if counts[name]
    ]
    if apart:
        sentences.append(f"Not counted: {' and '.join(apart)}.")
    if doubts := np.isin(settled.notes, (DIFFERS, FAR_OFF)).sum():
        sentences.append(f"Counted, but at odds with the score or the close: {doubts:,}.")
    if counts[COPY]:
        sentences.append(f"Left out as a copy of a bet in another file: {counts[COPY]:,}.")
    if listed.passed_over:
        sentences.append(f"Passed over as settle's own output: {', '.join(listed.passed_over)}.")
    if listed.repeats:
        sentences.append(f"Left out as repeats, by their bet ID: {listed.repeats:,}.")
    if alike := _alike(listed.bets, settled):
        sentences.append(
            f"Counted, though the same as another in match, price and stake: {alike:,}."
        )
    at_exchange = settled.books.where(is_exchange)
    if (is_free := at_exchange & (listed.bets.numbers("commission") == 0)).any():
        sentences.append(
            f"The commission column has 0 for {counted(is_free.sum(), 'bet')} at an exchange, "
            "so none was charged."
        )
    if listed.bets.filled("one_unit").any():
        sentences.append("A sheet without stakes is taken as one unit on each value bet.")
    if BEST.name in settled.books.used:
        sentences.append(
            f"{BEST.name} is the best of many prices, which an account can seldom take for long."
        )
    if (assumed := settled.assumed & (settled.ledger.stakes > 0)).any():
        sentences.append(
            f"Commission was assumed on {counted(assumed.sum(), 'bet')} with no book that knnbet "
            "knows. For a bookmaker, put 0 in a commission column."
        )
    return [" ".join(sentences)] if sentences else []


def _alike(bets: Matches, settled: Settled) -> int:
    """How many of the counted bets repeat another in their own file, with no ID to part them."""
    placing, ledger = settled.placing, settled.ledger
    names = (placing.in_history.relabelled(same_bet), bets.categories("bet_id"), settled.books)
    figures = (ledger.bets.price, ledger.stakes, ledger.bets.laid)
    rows = np.column_stack([placing.matches, *(name.codes for name in names), *figures])
    rows = rows[(ledger.stakes > 0) & (placing.in_history.codes > 0)]
    return len(rows) - len(set(map(bytes, rows)))


def _table(listed: BetList, settled: Settled) -> Table:
    """Our columns, and then the user's own. What knnbet wrote before is replaced."""
    bets, ledger, selections = listed.bets, settled.ledger, settled.placing.selections
    names = selections.relabelled(lambda selection: selection and event_of(selection).name).texts()
    # In play, draw no bet is another bet than a handicap of 0.
    is_apart = bets.filled("no_draw") & settled.placing.in_play
    names[is_apart] = [name.replace("+0", "_dnb") for name in names[is_apart]]
    has_profit = ~np.isin(settled.outcomes, (OPEN, COPY))
    table: Table = {
        "date": iso(ledger.days),
        **{side: bets.texts(side) for side in SIDES},
        "target": np.where(names == "", bets.texts("target"), names),
        "bet": _titles(bets, settled.placing),
        "side": np.array(["back", "lay"], object)[ledger.bets.laid.astype(int)],
        "book": settled.books.texts(),
        "price": ledger.bets.price,
        "stake": bets.numbers("stake"),
        "commission": ledger.bets.commission,
        "outcome": settled.outcomes,
        "profit": np.where(has_profit, ledger.profits.round(8), np.nan),
        "close": ledger.close.win,
        "ev_at_close": ledger.bets.ev(ledger.close.win, ledger.close.push),
        "note": settled.notes,
    }
    for name, column in listed.written.columns.items():
        cells = column.texts() if isinstance(column, Categories) else column
        is_ours = key(name) in ("bet", "note") and bets.filled("on_sheet").all()
        if key(name) not in map(key, table):
            table[name] = cells
        elif key(name) not in _FROM_THE_BET and not is_ours:
            table[f"input_{name}"] = cells
    return table


def _titles(bets: Matches, placing: Placing) -> Texts:
    """Each bet as a sheet names it, or else in the list's own words."""
    selections, home, away = placing.selections.texts(), *map(bets.texts, SIDES)
    parts = [bets.texts(name) for name in DESCRIBING if name in bets.columns and name != "type"]
    goals = bets.numbers("home_then"), bets.numbers("away_then")

    def named(n: int) -> str:
        if not selections[n]:
            return ", ".join(dict.fromkeys(part[n] for part in parts if part[n]))
        if placing.later_goals[n]:
            return live_title(selections[n], int(goals[0][n]), int(goals[1][n]), home[n], away[n])
        return title(selections[n], home[n], away[n])

    return np.array([named(n) for n in range(len(bets))], object)
