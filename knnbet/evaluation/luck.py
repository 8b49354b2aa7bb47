"""How far luck can swing several bets on one match, which win and lose together."""

import numpy as np

from knnbet.arrays import Floats, Ints
from knnbet.betting.payoffs import payoff
from knnbet.betting.poisson import goal_chances
from knnbet.matches.columns import Categories

_USUAL_GOALS, _GOAL_COUNTS = (1.5, 1.2), 7
_LEAST_SPREAD = 1e-6


def joint_variances(swings: Floats, selections: Categories, matches: Ints) -> Floats:
    """Each bet's share of the variance of all the bets on its match.

    `swings` are the bets' own standard deviations, negative for lays. Two selections are as
    correlated as they are in an ordinary football match. One that is blank, or is not a football
    bet, is taken to move with all the others, which can only overstate luck.
    """
    match = np.unique(matches, return_inverse=True)[1]
    patterns = np.array([_pattern(selection) for selection in selections.labels])
    is_known = np.count_nonzero(patterns, axis=1)[selections.codes] > 0
    known = sum(np.bincount(match, swings * cell[selections.codes]) ** 2 for cell in patterns.T)
    joint = (np.sqrt(known) + np.bincount(match, np.where(is_known, 0, abs(swings)))) ** 2
    apart = np.bincount(match, swings**2)
    shares: Floats = swings**2 * (joint / np.where(apart > 0, apart, 1))[match]
    return shares


def _pattern(selection: str) -> Floats:
    """A vector over scores whose product with another selection's is their correlation."""
    home, away = np.divmod(np.arange(_GOAL_COUNTS**2.0), _GOAL_COUNTS)
    if not selection:
        return np.zeros(len(home))
    chances = np.outer(*goal_chances(np.array(_USUAL_GOALS), _GOAL_COUNTS).T).ravel()
    points = payoff(selection, home, away).points
    pattern = (points - np.average(points, weights=chances)) * np.sqrt(chances)
    spread = np.linalg.norm(pattern)
    return pattern / spread if spread > _LEAST_SPREAD else np.zeros(len(home))
