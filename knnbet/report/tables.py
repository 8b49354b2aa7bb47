"""The tables of a backtest and of tuning, as text for the terminal and the report alike."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from knnbet.evaluation.backtest import Backtest, Slice
    from knnbet.evaluation.ledger import Returns
    from knnbet.evaluation.scoring import Average
    from knnbet.evaluation.tuning import Tuning

_RULES = {"log_loss": "Log loss", "brier": "Brier"}


@dataclass(frozen=True)
class Grid:
    """The first row is the header. The columns listed in `left` hold text, and the rest figures."""

    title: str
    rows: list[list[str]]
    note: str = ""
    left: tuple[int, ...] = (0,)


def shown(value: float | None, form: str) -> str:
    return "-" if value is None or math.isnan(value) else format(value, form)


def with_error(average: "Average", times: float = 1000, places: int = 2) -> str:
    if average.mean == 0 == average.error or math.isnan(average.mean):
        return "-"
    return f"{average.mean * times:+z.{places}f} +/- {shown(average.error * times, f'.{places}f')}"


def backtest_grids(result: "Backtest") -> list[Grid]:
    grids = [_quality(result), _calibration(result), _betting(result)]
    grids += [
        _sliced(result, "season", result.by_season),
        _sliced(result, "league", result.by_league),
    ]
    return [grid for grid in grids if len(grid.rows) > 1 and len(grid.rows[0]) > 1]


def _scale(result: "Backtest") -> tuple[float, int, str]:
    return (1000, 2, ", x1000") if "log_loss" in result.quality[0].losses else (1, 4, "")


def _quality(result: "Backtest") -> Grid:
    rules = [rule for rule in result.quality[0].losses if rule != "error_rate"]
    times, places, unit = _scale(result)
    has_moves = any(q.move_foreseen is not None for q in result.quality)
    has_votes = "error_rate" in result.quality[0].losses
    names = [_RULES.get(rule, rule.replace("_", " ").capitalize()) for rule in rules]
    rows = [
        [
            "",
            names[0],
            "Difference",
            f"{names[1]} diff.",
            *["Right"] * has_votes,
            *["Move"] * (has_moves and not has_votes),
        ]
    ]
    for quality in result.quality:
        last = (
            [shown(1 - quality.losses["error_rate"], ".1%")]
            if has_votes
            else [
                shown(
                    quality.move_foreseen,
                    "z.0%" if abs(quality.move_foreseen or 0) > 0.5 else "z.1%",
                )
            ]
            * has_moves
        )
        gaps = [with_error(quality.differences[rule], times, places) for rule in rules]
        rows.append([quality.name, shown(quality.losses[rules[0]], ".4f"), *gaps, *last])
    note = f"Differences are from the {result.benchmark}{unit}, +/- one standard error; the 95% interval is twice that. Lower is better."
    note += " Move is the share of the move to the closing price that was foreseen." * (
        has_moves and not has_votes
    )
    for quality in result.quality:
        if quality.matches != result.matches:
            note += f" The {quality.name} is known for {quality.matches:,} of the matches."
    return Grid(
        f"Forecast quality on {result.matches:,} matches, {result.first} to {result.last}",
        rows,
        note,
    )


def _calibration(result: "Backtest") -> Grid:
    rows = [
        [f"{b.forecast:.1%}", f"{b.observed:.1%}", f"{b.low:.1%} to {b.high:.1%}", f"{b.matches:,}"]
        for b in result.calibration
    ]
    return Grid("Calibration", [["Forecast", "Happened", "95% interval", "Cases"], *rows], left=())


_BETTING: "dict[str, Callable[[Returns], str]]" = {
    "Bets": lambda r: f"{r.bets:,}",
    "Strike rate": lambda r: f"{r.strike_rate:.1%}",
    "Staked": lambda r: f"{r.staked:,.0f}",
    "Profit": lambda r: f"{r.profit:+,.1f}",
    "Yield": lambda r: f"{r.yield_.mean:+.1%}",
    "  95% interval from": lambda r: f"{r.yield_.low:+.1%}",
    "  to": lambda r: f"{r.yield_.high:+.1%}",
    "Worst drawdown": lambda r: f"{r.drawdown:,.1f}",
    "EV claimed": lambda r: f"{r.claimed_ev:+.1%}",
    "EV at the close": lambda r: shown(r.closing_ev and r.closing_ev.mean, "+.1%"),
    "Chance with no edge": lambda r: f"{r.chance_with_no_edge:.1%}",
    "Bets needed to tell": lambda r: shown(r.bets_needed, ","),
}


def _betting(result: "Backtest") -> Grid:
    settings = result.settings
    rows = [["", *result.betting]]
    for name, cell in _BETTING.items():
        empty = "0" if name == "Bets" else "-"
        rows.append([name, *(cell(r) if r else empty for r in result.betting.values())])
    commission = " or ".join(f"{rate * 100:g}%" for rate in settings["commission"])
    title = f"{settings['side'].title()}ing at {', '.join(settings['books'])}, after {commission} commission"
    note = "One unit a bet" + (
        ", except for Kelly stakes, which are sized from a fixed bankroll."
        if "bankroll" in settings
        else "."
    )
    note += " Plain count and market alone bet wherever that probability shows positive EV."
    return Grid(title, rows, note)


def _sliced(result: "Backtest", kind: str, slices: "list[Slice]") -> Grid:
    times, places, unit = _scale(result)
    bets = list(slices[0].betting) if slices else []
    header = [
        "",
        "Matches",
        "Difference",
        *(
            h
            for name in bets
            for h in (
                name.replace("positive ", "+").capitalize().replace("ev", "EV"),
                "Yield",
                "Close",
            )
        ),
    ]
    rows = [
        [
            part.name,
            f"{part.quality.matches:,}",
            with_error(next(iter(part.quality.differences.values())), times, places),
            *(cell for name in bets for cell in _briefly(part.betting[name])),
        ]
        for part in slices
    ]
    note = f"Difference is in the loss, from the {result.benchmark}{unit}."
    note += " Value and +EV count the bets; Close is their EV at the closing price." * bool(bets)
    return Grid(f"By {kind}", [header, *rows] if len(rows) > 1 else [], note)


def _briefly(returns: "Returns | None") -> list[str]:
    names = ("Bets", "Yield", "EV at the close")
    return [_BETTING[name](returns) for name in names] if returns else ["0", "-", "-"]


def settings_grid(settings: Mapping[str, Any]) -> Grid:
    rows = [
        [
            name.replace("_", " "),
            ", ".join(map(str, value)) if isinstance(value, list) else str(value),
        ]
        for name, value in settings.items()
        if value not in (None, [])
    ]
    return Grid("Settings", [["Setting", "Value"], *rows], left=(0, 1))


def tuned_settings(result: "Tuning") -> dict[str, Any]:
    model: dict[str, Any] = result.to_dict()["model"]
    features = [name if s is None else f"{name}={s:g}" for name, s in model["features"].items()]
    return model | {"k": model["k"] or "grows with the pool, up to 500", "features": features}


def tuning_grids(result: "Tuning") -> list[Grid]:
    valid, unseen = result.validation, result.held_out
    worst = max(point.excess.mean for point in result.curve)
    best = min(point.excess.mean for point in result.curve)
    curve = [
        [
            f"{p.k:,}",
            f"{p.loss:.5f}",
            with_error(p.excess),
            "#" * round(24 * ((p.excess.mean - best) / (worst - best or 1)) ** 0.5),
        ]
        for p in result.curve
    ]
    held = [["against the starting settings", with_error(result.against_start)]]
    held += (
        [["against the market", with_error(result.against_market)]] if result.against_market else []
    )
    grids = [
        Grid(
            f"Validation curve on {valid.matches:,} matches, {valid.first} to {valid.last}",
            [["k", "Loss", "Above the chosen", ""], *curve],
            f"The loss is the {result.loss}. Differences here and below are x1000, +/- one standard error. Shorter bars are better.",
            left=(3,),
        ),
        Grid(
            "What each feature adds",
            [
                ["Feature", "Loss rises without it"],
                *([name, with_error(gain)] for name, gain in result.adds.items()),
            ],
        ),
        Grid(
            f"Held out: {unseen.matches:,} matches, {unseen.first} to {unseen.last}",
            [["Chosen settings", "Difference in loss"], *held],
            "These matches played no part in any choice. Lower is better.",
        ),
    ]
    return [grid for grid in grids if len(grid.rows) > 1]
