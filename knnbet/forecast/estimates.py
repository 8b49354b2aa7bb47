"""From a match's neighbours to a share, a vote or a mean, with its error.

Neighbours come in an order that depends on what else was searched for, and the rounding of a sum
depends on its order. So whatever is summed here is either sorted first or adds up exactly.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knnbet.arrays import Flags, Floats
from knnbet.betting.margin import expit
from knnbet.betting.payoffs import Payoff
from knnbet.betting.record import Z95, standard_error, wilson_interval
from knnbet.forecast.settings import Weights
from knnbet.neighbours.search import Neighbours

UNKNOWN: Floats = np.array(np.nan)

_ROUNDING = 1e-12
# Student's 97.5% point to within 0.2%, as a polynomial in 1 / degrees of freedom.
_STUDENT = (5.61, -1.1, 3.95, 2.27, Z95)


class Estimates(NamedTuple):
    """What the neighbours say of each fixture. A figure that does not apply is NaN."""

    probability: Floats = UNKNOWN
    standard_error: Floats = UNKNOWN
    low: Floats = UNKNOWN
    high: Floats = UNKNOWN
    prediction: Floats = UNKNOWN  # A mean, or the place of the label that won the vote.
    classes: Floats = UNKNOWN  # Each label's share, shape (fixtures, labels).
    share: Floats = UNKNOWN  # The plain count as a probability, whatever the method.
    wins: Floats = UNKNOWN
    neighbours: Floats = UNKNOWN
    pool: Floats = UNKNOWN  # How many earlier matches the neighbours were chosen from.
    distance: Floats = UNKNOWN  # To the farthest neighbour.
    typical_distance: Floats = UNKNOWN  # To a typical match of the pool.
    push: Floats = np.array(0.0)  # The share of the stake that is returned.

    @classmethod
    def blank(cls, fixtures: int, labels: int = 0) -> "Estimates":
        columns = cls(*(np.full(fixtures, np.nan) for _ in cls._fields))
        return columns._replace(classes=np.full((fixtures, labels), np.nan))

    @classmethod
    def none(cls, fixtures: int, labels: int = 0) -> "Estimates":
        """Blanks that will never be filled in, and so take no room."""
        return cls(*(np.broadcast_to(x, (fixtures, *x.shape[1:])) for x in cls.blank(1, labels)))

    def among(self, found: Neighbours) -> "Estimates":
        """These figures, with a description of the neighbours that they came from."""
        return self._replace(
            neighbours=np.array(float(found.rows.shape[1])),
            pool=found.pool.astype(float),
            distance=found.reach,
            typical_distance=found.typical,
        )

    def scaled(self, factor: Floats) -> "Estimates":
        """These figures, with the probability and its error multiplied by a factor."""
        if (factor[~np.isnan(factor)] == 1).all():
            return self
        return self._replace(
            probability=np.minimum(self.probability * factor, 1),
            standard_error=self.standard_error * factor,
            low=np.minimum(self.low * factor, 1),
            high=np.minimum(self.high * factor, 1),
        )

    def around(self, log_odds: Floats, error: Floats) -> "Estimates":
        """These figures, with a probability and its error that are given on the logit scale."""
        probability = expit(log_odds)
        return self._replace(
            probability=probability,
            standard_error=error * probability * (1 - probability),
            low=expit(log_odds - Z95 * error),
            high=expit(log_odds + Z95 * error),
        )


@dataclass(frozen=True)
class Ballot:
    """The neighbours and their votes, which add up to `count`, their effective number.

    `votes` is None when every neighbour has one.
    """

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


def count(ballot: Ballot, won: Flags) -> Estimates:
    """The share of neighbours that `won`, shape (queries, k), with Wilson's interval."""
    wins = np.count_nonzero(won, axis=1)
    share = (wins if ballot.votes is None else ballot.total(won)) / ballot.count
    low, high = wilson_interval(share, ballot.count)
    return Estimates(share, standard_error(share, ballot.count), low, high, share=share, wins=wins)


def count_with_pushes(ballot: Ballot, paid: Payoff[Floats]) -> Estimates:
    """The share that won of the neighbours' stakes that were not returned."""
    won, at_stake = ballot.total(paid.win), ballot.total(1 - paid.push)
    # Where every stake was returned, nothing is known: half a win and half a loss.
    won, at_stake = np.where(at_stake > 0, [won, at_stake], [[0.5], [1.0]])
    share, push = won / at_stake, np.maximum(1 - at_stake / ballot.count, 0)
    low, high = wilson_interval(share, at_stake)
    error, wins = standard_error(share, at_stake), np.count_nonzero(paid.win, axis=1)
    return Estimates(share, error, low, high, push=push, share=won / ballot.count, wins=wins)


def vote(ballot: Ballot, labels: Floats, classes: int, yes: int | None = None) -> Estimates:
    """Each class's share, and the winner. A tie goes to the tied class with the nearest member.

    The probability and its error are those of `yes` if there is one, or else of the winner.
    """
    theirs = labels.take(ballot.found.rows).astype(np.intp)
    queries = np.arange(len(theirs))[:, None]
    votes = None if ballot.votes is None else ballot.votes.ravel()
    tally = np.bincount((queries * classes + theirs).ravel(), votes, len(theirs) * classes)
    shares = tally.reshape(-1, classes) / ballot.count[:, None]
    leads = shares >= shares.max(axis=1, keepdims=True) - _ROUNDING
    winner = leads.argmax(axis=1)
    if (leads.sum(axis=1) > 1).any():
        nearest_first = theirs[queries, ballot.found.ranking]
        winner = nearest_first[queries[:, 0], leads[queries, nearest_first].argmax(axis=1)]
    counted = winner[:, None] if yes is None else yes
    return count(ballot, theirs == counted)._replace(prediction=winner, classes=shares)


def mean(ballot: Ballot, values: Floats) -> Estimates:
    """The neighbours' mean, its standard error and Student's interval; one neighbour has none."""
    theirs = values.take(ballot.found.rows)
    if ballot.votes is None:
        theirs.sort(axis=1)
    centre = ballot.total(theirs) / ballot.count
    freedom = np.where(np.isclose(ballot.count, 1, rtol=0), np.nan, ballot.count - 1)
    error = np.sqrt(ballot.total((theirs - centre[:, None]) ** 2) / freedom / ballot.count)
    reach = error * np.polyval(_STUDENT, 1 / np.maximum(freedom, 1))
    return Estimates(
        prediction=centre, standard_error=error, low=centre - reach, high=centre + reach
    )
