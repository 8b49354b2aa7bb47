"""Distances that are fitted to earlier matches: principal components, and a learnt axis."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Floats, Ints, groups
from knnbet.matches.days import seasons
from knnbet.neighbours.pools import beyond_rounding, pool_sizes

_GROWTH = 1.25
_SIZES = (_GROWTH ** np.arange(80)).astype(np.int64)
_FOLDS = 5
_BLOCK = 800 * _FOLDS  # Rows that stay in the processor's cache.
_NO_PENALTY = 1e-9  # On the intercept: just enough to keep the equations solvable.


def refits(days: Ints, query_days: Ints) -> Iterator[tuple[int, Ints]]:
    """How many of the first rows each query's fit may use, with the queries that share that fit.

    A fit is renewed every 1 July, and in between whenever a young pool has grown by a quarter.
    Both are fixed by earlier matches alone, so a backtest and that morning's forecast agree.
    """
    pools = pool_sizes(days, query_days)
    by_july = pool_sizes(seasons(days), seasons(query_days))
    by_growth = _SIZES[np.searchsorted(_SIZES, pools, side="right") - 1]
    return groups(np.where(pools <= _GROWTH * by_july, by_july, np.maximum(by_july, by_growth)))


@dataclass(frozen=True)
class Projection:
    """`loadings` has shape (features, axes) and applies to features less their `centre`.

    A learnt axis would flatter the very rows that it was learnt from. So each of those is placed
    by the `held_out` loadings of its fold, which were learnt from the other folds.
    """

    centre: Floats
    loadings: Floats
    held_out: Floats | None = None
    fitted_rows: int = 0

    def of_queries(self, figures: Floats) -> Floats:
        return _project(figures, self.centre, self.loadings)

    def of_pool(self, figures: Floats) -> Floats:
        if self.held_out is None:
            return self.of_queries(figures)
        axes = np.empty((self.loadings.shape[1], figures.shape[1]))
        axes[:, self.fitted_rows :] = self.of_queries(figures[:, self.fitted_rows :])
        for fold, loadings in enumerate(self.held_out):
            rows = slice(fold, self.fitted_rows, _FOLDS)
            axes[:, rows] = _project(figures[:, rows], self.centre, loadings)
        return axes


def _project(figures: Floats, centre: Floats, loadings: Floats) -> Floats:
    # One feature at a time: a matrix product may round a row differently in a longer array.
    axes = np.zeros((loadings.shape[1], figures.shape[1]))
    for figure, middle, loading in zip(figures, centre, loadings, strict=True):
        axes += loading[:, None] * (figure - middle)
    return axes


def standardising(figures: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Each feature's centre, and the factor that puts it in units of its scale; 0 if constant.

    A scale of NaN stands for the standard deviation.
    """
    firsts, means, spreads = np.array([_moments(figure) for figure in figures]).T
    spreads = beyond_rounding(spreads, firsts)
    scales = np.where(np.isnan(scales), spreads, scales)
    return firsts + means, np.divide(1, scales, out=np.zeros_like(scales), where=spreads > 0)


def _moments(figure: Floats) -> tuple[float, float, float]:
    """The first value, the mean's offset from it, and the standard deviation."""
    offsets = figure - figure[0]
    offsets -= (mean := offsets.mean())
    return figure[0], mean, np.sqrt(np.einsum("i,i", offsets, offsets) / len(offsets))


def standardised(figures: Floats, scales: Floats) -> tuple[Floats, Floats, Floats]:
    """The features in units of their scales, the centre, and the factors."""
    centre, factors = standardising(figures, scales)
    scaled = figures - centre[:, None]
    scaled *= factors[:, None]
    return scaled, centre, factors


def principal_components(figures: Floats, scales: Floats) -> Projection:
    """The directions with more spread than noise alone would give, and always at least two."""
    scaled, centre, factors = standardised(figures, scales)
    varies, count = np.flatnonzero(factors), figures.shape[1]
    if not len(varies):
        return Projection(centre, factors[:, None])
    spreads, directions = np.linalg.eigh(scaled[varies] @ scaled[varies].T / count)
    noise = spreads.mean() * (1 + (len(varies) / count) ** 0.5) ** 2
    kept = directions[:, -max(2, int((spreads > noise).sum())) :]
    loadings = np.zeros((len(figures), kept.shape[1]))
    loadings[varies] = kept * factors[varies, None]
    return Projection(centre, loadings)


def learnt_axes(
    figures: Floats, aims: Floats, weights: Floats, prior: float | None = None
) -> Projection:
    """Ridge regressions of each of `aims`, shape (axes, rows), on the standardised features.

    By default the penalty is the number of features that vary.
    """
    centre, factors = standardising(figures, np.full(len(figures), np.nan))
    varies = factors > 0
    size = int(varies.sum()) + 1
    squares, products = np.zeros((_FOLDS + 1, size, size)), np.zeros((_FOLDS + 1, size, len(aims)))
    for start in range(0, len(weights), _BLOCK):
        block = slice(start, start + _BLOCK)
        rows = np.ones((size, len(weights[block])))
        np.subtract(figures[varies, block], centre[varies, None], out=rows[:-1])
        rows[:-1] *= factors[varies, None]
        for fold in range(_FOLDS):
            own = np.ascontiguousarray(rows[:, fold::_FOLDS])
            weighted = own * weights[block][fold::_FOLDS]
            squares[fold + 1] += weighted @ own.T
            products[fold + 1] += weighted @ aims[:, block][:, fold::_FOLDS].T
    # All the rows less one fold. Fold 0 is empty, and so gives the fit to them all.
    penalty = np.diag([prior or size - 1] * (size - 1) + [_NO_PENALTY])
    solved = np.linalg.solve(
        squares.sum(axis=0) - squares + penalty, products.sum(axis=0) - products
    )
    loadings = np.zeros((_FOLDS + 1, len(figures), len(aims)))
    loadings[:, varies] = solved[:, :-1] * factors[varies, None]
    return Projection(centre, loadings[0], loadings[1:], len(weights))
