"""The tables of a tuning run."""

from knnbet.evaluation.tuning import Stretch, Tuning
from knnbet.forecast.settings import as_typed
from knnbet.report.grid import Grid, settings_grid, with_error

_LONGEST_BAR = 24


def tuning_grids(result: Tuning) -> list[Grid]:
    adds = [[name, with_error(gain, places=3)] for name, gain in result.figures.adds.items()]
    features = Grid("What each feature adds", [["Feature", "Loss rises without it"], *adds])
    return [_chosen(result), _curve(result), *([features] if adds else []), _held_out(result)]


def _span(stretch: Stretch) -> str:
    return f"{stretch.matches:,} matches, {stretch.first} to {stretch.last}"


def _chosen(result: Tuning) -> Grid:
    model = result.to_dict()["model"]
    features = as_typed(result.model.settings.features)
    k = model["k"] or "grows with the history, up to 500"
    return settings_grid(model | {"k": k, "features": features})


def _curve(result: Tuning) -> Grid:
    excesses = [point.excess.mean for point in result.figures.curve]
    lowest, spread = min(excesses), max(excesses) - min(excesses) or 1
    rows = [["k", "Loss", "Above the chosen", ""]]
    for point in result.figures.curve:
        bar = "#" * round(_LONGEST_BAR * ((point.excess.mean - lowest) / spread) ** 0.5)
        rows.append([f"{point.k:,}", f"{point.loss:.5f}", with_error(point.excess, places=3), bar])
    note = (
        f"The loss is the {result.loss}; shorter bars are better. "
        "Differences here and below are x1000, +/- one standard error."
    )
    return Grid(f"Validation curve on {_span(result.validation)}", rows, note, left=(3,))


def _held_out(result: Tuning) -> Grid:
    rivals = {"the starting settings": result.against_start, "the market": result.against_market}
    rows = [[f"against {name}", with_error(gap, places=3)] for name, gap in rivals.items() if gap]
    note = "These matches played no part in any choice. Lower is better."
    header = ["Chosen settings", "Difference in loss"]
    return Grid(f"Held out: {_span(result.held_out)}", [header, *rows], note)
