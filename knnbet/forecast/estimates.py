"""From a match's neighbours to a probability, a vote or a mean, with its error.

Neighbours come in an order that depends on what else was searched for, and the rounding of a sum
depends on its order. So whatever is summed here is either sorted first or adds up exactly.
"""

from dataclasses import dataclass

import numpy as np

from knnbet.arrays import Flags, Floats, Ints, Table
from knnbet.betting.margin import expit, logit
from knnbet.betting.record import Z95, standard_error, wilson_interval
from knnbet.forecast.settings import Weights
from knnbet.neighbours.search import Neighbours

MOVE_SPREAD = 0.15
PRIOR_SPREAD = 0.04
_GRID = 2.0**-23  # Ten million multiples of this, each under 100, add up exactly.


@dataclass(frozen=True)
class Ballot:
    """The neighbours' rows and their votes, scaled to add up to their effective number."""

    found: Neighbours
    votes: Floats | None
    count: Floats

    @classmethod
    def of(cls, found: Neighbours, weights: Weights | None) -> "Ballot":
        if weights != "distance":
            return cls(found, None, np.full(len(found.rows), float(found.rows.shape[1])))
        found = found.by_date()
        nearest = found.distances.min(axis=1, keepdims=True)
        # Votes go as 1 / distance, so neighbours at no distance at all share the whole vote.
        votes = np.ones_like(found.distances)
        np.divide(nearest, found.distances, out=votes, where=found.distances > 0)
        votes *= (votes.sum(axis=1) / (votes * votes).sum(axis=1))[:, None]
        return cls(found, votes, votes.sum(axis=1))

    def total(self, values: Floats | Flags) -> Floats:
        """The sum of the neighbours' `values`, shape (queries, k), weighted by their votes."""
        total: Floats = (values if self.votes is None else values * self.votes).sum(axis=1)
        return total


def plain(ballot: Ballot, won: Flags) -> Table:
    """The share of neighbours that `won`, shape (queries, k), with Wilson's interval."""
    wins = np.count_nonzero(won, axis=1)
    share = (wins if ballot.votes is None else ballot.total(won)) / ballot.count
    low, high = wilson_interval(share, ballot.count)
    error = standard_error(share, ballot.count)
    return {
        "probability": share,
        "standard_error": error,
        "low": low,
        "high": high,
        "wins": wins,
        "share": share,
    }


def market_errors(market: Floats, moves: Floats, won: Floats) -> tuple[Floats, Floats]:
    """How wrong the market was about each past match, on the logit scale, and that figure's weight.

    The move to the closing price measures it far more sharply than the result does.
    """
    variance, closed = market * (1 - market), ~np.isnan(moves)
    errors = np.where(closed, moves, (won - market) / variance)
    return errors, np.where(closed, MOVE_SPREAD**-2, variance)


def evidence(errors: Floats, weights: Floats) -> Floats:
    """Each match's weight and weighted error, as one complex number, to fetch both at once."""
    both: Floats = np.round((weights + 1j * weights * errors) / _GRID) * _GRID
    return both


def anchored(ballot: Ballot, market: Floats, evidence: Floats) -> Table:
    """Today's market, corrected by the neighbours' mean error and shrunk towards no correction."""
    total = ballot.total(evidence.take(ballot.found.rows))
    precision = total.real + PRIOR_SPREAD**-2
    return on_logit_scale(logit(market) + total.imag / precision, precision**-0.5)


def on_logit_scale(log_odds: Floats, error: Floats) -> Table:
    probability = expit(log_odds)
    return {
        "probability": probability,
        "standard_error": error * probability * (1 - probability),
        "low": expit(log_odds - Z95 * error),
        "high": expit(log_odds + Z95 * error),
    }


def vote(ballot: Ballot, labels: Ints, classes: int, yes: int | None) -> Table:
    """Each class's share, and the winner. A tie goes to the tied class with the nearest member.

    The probability and its error are those of `yes` if there is one, or else of the winner.
    """
    theirs = labels.take(ballot.found.rows)
    queries = np.arange(len(theirs))[:, None]
    votes = None if ballot.votes is None else ballot.votes.ravel()
    tally = np.bincount((queries * classes + theirs).ravel(), votes, len(theirs) * classes)
    shares = tally.reshape(-1, classes) / ballot.count[:, None]
    leads = shares >= shares.max(axis=1, keepdims=True) - 1e-12
    winner = leads.argmax(axis=1)
    if (leads.sum(axis=1) > 1).any():
        nearest_first = theirs[queries, ballot.found.ranking]
        winner = nearest_first[queries[:, 0], leads[queries, nearest_first].argmax(axis=1)]
    counted = winner[:, None] if yes is None else yes
    return plain(ballot, theirs == counted) | {"prediction": winner, "classes": shares}


def mean(ballot: Ballot, values: Floats) -> Table:
    """The neighbours' mean, its standard error and Student's interval; one neighbour has none."""
    theirs = values.take(ballot.found.rows)
    if ballot.votes is None:
        theirs.sort(axis=1)
    centre = ballot.total(theirs) / ballot.count
    freedom = np.where(ballot.count > 1 + 1e-9, ballot.count - 1, np.nan)
    error = np.sqrt(ballot.total((theirs - centre[:, None]) ** 2) / freedom / ballot.count)
    # Student's 97.5% point, as a polynomial in 1 / freedom that is within 0.2% of it.
    t = np.polyval([5.61, -1.1, 3.95, 2.27, Z95], 1 / np.maximum(freedom, 1))
    return {
        "prediction": centre,
        "standard_error": error,
        "low": centre - t * error,
        "high": centre + t * error,
    }
