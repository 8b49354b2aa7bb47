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


def standardised(figures: Floats, scales: Floats) -> tuple[Floats, Floats, Floats]:
    """The features in units of their scales, the centre, and the factors; 0 for a constant one."""
    offsets = figures - figures[:, :1]
    mean = offsets.mean(axis=1)
    offsets -= mean[:, None]
    spread = np.sqrt(np.einsum("ij,ij->i", offsets, offsets) / offsets.shape[1])
    spread = beyond_rounding(spread, figures[:, 0])
    scales = np.where(np.isnan(scales), spread, scales)
    factors = np.divide(1, scales, out=np.zeros_like(scales), where=spread > 0)
    offsets *= factors[:, None]
    return offsets, figures[:, 0] + mean, factors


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
    scaled, centre, factors = standardised(figures, np.full(len(figures), np.nan))
    varies = factors > 0
    size = int(varies.sum()) + 1
    squares, products = np.zeros((_FOLDS + 1, size, size)), np.zeros((_FOLDS + 1, size, len(aims)))
    for fold in range(_FOLDS):
        rows = np.vstack([scaled[varies, fold::_FOLDS], np.ones(len(weights[fold::_FOLDS]))])
        weighted = rows * weights[fold::_FOLDS]
        squares[fold + 1] = weighted @ rows.T
        products[fold + 1] = weighted @ aims[:, fold::_FOLDS].T
    # All the rows less one fold. Fold 0 is empty, and so gives the fit to them all.
    penalty = np.diag([prior or size - 1] * (size - 1) + [_NO_PENALTY])
    solved = np.linalg.solve(
        squares.sum(axis=0) - squares + penalty, products.sum(axis=0) - products
    )
    loadings = np.zeros((_FOLDS + 1, len(figures), len(aims)))
    loadings[:, varies] = solved[:, :-1] * factors[varies, None]
    return Projection(centre, loadings[0], loadings[1:], len(weights))
