"""The tables of a backtest."""

from collections.abc import Callable

from knnbet.evaluation.backtesting import Backtest, Slice
from knnbet.evaluation.ledger import POSITIVE_EV, STAKED, VALUE_BETS, Returns
from knnbet.evaluation.quality import Quality
from knnbet.messages import listed, shown
from knnbet.report.grid import Grid, settings_grid, with_error

BETTING: dict[str, Callable[[Returns], str]] = {
    "Bets": lambda r: f"{r.bets:,}",
    "Strike rate": lambda r: f"{r.strike_rate:.1%}",
    "Staked": lambda r: f"{r.staked:,.0f}",
    "Profit": lambda r: f"{r.profit:+,.1f}",
    "Yield": lambda r: f"{r.yield_.mean:+.1%}",
    "  95% from": lambda r: f"{r.yield_.low:+.1%}",
    "  95% to": lambda r: f"{r.yield_.high:+.1%}",
    "Worst drawdown": lambda r: f"{r.drawdown:,.1f}",
    "EV claimed": lambda r: shown(r.claimed_ev, "+.1%"),
    "EV at the close": lambda r: f"{r.closing_ev.mean:+.1%}" if r.closing_ev else "-",
    "Chance with no edge": lambda r: f"{r.chance_with_no_edge:.1%}",
}
_COMPARED_BETS = ["Bets", "EV claimed", "EV at the close", "Yield", "  95% from", "  95% to"]
_SLICED_BETS = {VALUE_BETS: "Value", POSITIVE_EV: "+EV"}


def backtest_grids(result: Backtest) -> list[Grid]:
    figures, grids = result.figures, [_quality(result)]
    if figures.calibration:
        grids.append(_calibration(result))
    if figures.by_price:
        grids.append(_by_price(result))
    if figures.betting:
        grids.append(_betting(result))
    if figures.compared:
        grids.append(_compared(result))
    for kind, slices in (
        ("season", figures.by_season),
        ("league", figures.by_league),
    ):
        if len(slices) > 1:
            grids.append(_sliced(result, kind, slices))
    return [*grids, settings_grid(result.settings)]


def _difference(quality: Quality, rule: int) -> str:
    gap = list(quality.differences.values())[rule]
    return with_error(gap) if "log_loss" in quality.losses else with_error(gap, 1, 4)


def _differences_note(result: Backtest) -> str:
    unit = ", x1000" if "log_loss" in result.figures.quality[0].losses else ""
    return f"Differences are from the {result.benchmark}{unit}, +/- one standard error."


def _quality(result: Backtest) -> Grid:
    quality = result.figures.quality
    main, second, *_ = quality[0].losses
    header = ["", main.replace("_", " ").capitalize(), "Difference"]
    header.append(f"{second.removesuffix('_error').capitalize()} diff.")
    rows = [
        [q.name, shown(q.losses[main], ".4f"), _difference(q, 0), _difference(q, 1)]
        for q in quality
    ]
    notes = [_differences_note(result), "The 95% interval is twice that. Lower is better."]
    last: list[str] = []
    if "error_rate" in quality[0].losses:
        last = [
            "Right",
            *(shown(1 - q.losses["error_rate"], ".1%") for q in quality),
        ]
    elif quality[0].move_foreseen is not None:
        last = ["Move", *(_move(q.move_foreseen or 0) for q in quality)]
        notes.append("Move is the share of the move to the closing price that was foreseen.")
    for row, cell in zip([header, *rows], last, strict=False):
        row.append(cell)
    notes += [
        f"The {q.name} row is for the {q.matches:,} of these matches that it has."
        for q in quality
        if q.matches != result.matches
    ]
    if result.not_judged:
        notes.append(f"{result.not_judged:,} more lack odds, earlier matches or some forecast.")
    title = f"Forecast quality on {result.matches:,} matches, {result.first} to {result.last}"
    return Grid(title, [header, *rows], " ".join(notes))


def _move(foreseen: float) -> str:
    return "none" if foreseen <= 0 else f"{foreseen:.1%}"


def _calibration(result: Backtest) -> Grid:
    rows = [
        [f"{b.forecast:.1%}", f"{b.observed:.1%}", f"{b.low:.1%} to {b.high:.1%}", f"{b.matches:,}"]
        for b in result.figures.calibration
    ]
    return Grid("Calibration", [["Forecast", "Happened", "95% interval", "Cases"], *rows], left=())


def _by_price(result: Backtest) -> Grid:
    rows = [
        [b.name, f"{b.cases:,}", f"{b.forecast:,.0f}", f"{b.wins:,.0f}", b.surplus]
        for b in result.figures.by_price
    ]
    header = ["Fair price", "Cases", "Forecast", "Won", "Over forecast"]
    return Grid("Wins by price", [header, *rows], "Each +/- is one standard error.")


def _cells(returns: Returns | None, names: list[str]) -> list[str]:
    if returns is None:
        return ["0" if name == "Bets" else "-" for name in names]
    return [BETTING[name](returns) for name in names]


def _betting(result: Backtest) -> Grid:
    settings, names = result.settings, list(BETTING)
    theirs = {rival.name for rival in result.figures.compared}
    ours = {kind: bets for kind, bets in result.figures.betting.items() if kind not in theirs}
    columns = [[kind, *_cells(returns, names)] for kind, returns in ours.items()]
    rows = [list(row) for row in zip(["", *names], *columns, strict=True)]
    commission = listed((f"{rate * 100:g}%" for rate in settings["commission"]), "or")
    books = listed(settings["books"], "or")
    notes = ["One unit a bet. Each column after value bets wherever its forecast has positive EV."]
    if STAKED in result.figures.betting:
        notes.append("Kelly stakes are on the value bets, from a bankroll that stays fixed.")
    title = f"{settings['side'].title()}ing at {books}, after {commission} commission"
    return Grid(title, rows, " ".join(notes))


def _compared(result: Backtest) -> Grid:
    betting, benchmark = result.figures.betting, result.benchmark
    bets = _COMPARED_BETS if betting else []
    labels = ["", "Matches", "Loss", f"  of the {benchmark}", "Weight in a blend", *bets]
    columns = [
        [
            rival.name,
            f"{rival.matches:,}",
            f"{rival.loss:.4f}",
            f"{rival.benchmark_loss:.4f}",
            with_error(rival.weight, times=1),
            *_cells(betting.get(rival.name), bets),
        ]
        for rival in result.figures.compared
    ]
    note = f"A weight of 0 adds nothing to the {benchmark}, and 1 leaves no use for it."
    if betting:
        note += " One unit goes on each bet to which the column gives positive EV."
    rows = [list(row) for row in zip(labels, *columns, strict=True)]
    return Grid("Your forecasts, each on its own matches", rows, note)


def _sliced(result: Backtest, kind: str, slices: list[Slice]) -> Grid:
    header, note = ["", "Matches", "Difference"], _differences_note(result)
    rows = [[s.name, f"{s.quality.matches:,}", _difference(s.quality, 0)] for s in slices]
    if result.figures.betting:
        note += " Value and +EV count the bets, and Close is their EV at the closing price."
        for bets, heading in _SLICED_BETS.items():
            header += [heading, "Yield", "Close"]
            for row, part in zip(rows, slices, strict=True):
                row += _cells(part.betting[bets], ["Bets", "Yield", "EV at the close"])
    return Grid(f"By {kind}", [header, *rows], note)
