"""How to forecast a target: the first choice of method and features, and what to fall back on."""

from dataclasses import dataclass

from knnbet.errors import DataError
from knnbet.features import catalogue
from knnbet.features.catalogue import BUILT, Feature
from knnbet.forecast.settings import Distance, Method, Settings, check_feature_count
from knnbet.matches.table import History
from knnbet.matches.targets import Target
from knnbet.wording import listed

_ANY_MARKET = ("market", "luck", "drift", "long_drift", "tide", "sharp_gap")
_ANCHORED = {
    "sides": (*_ANY_MARKET, "rating_gap", "shot_run", "xg_run"),
    "goals": _ANY_MARKET,
}
_PLAIN = ("market", "luck", "drift")
_FORM = {
    "sides": ("elo", "goal_edge", "shot_edge", "xg_edge"),
    "goals": ("elo", "goal_total"),
}


@dataclass(frozen=True)
class Recipe:
    method: Method
    distance: Distance
    features: tuple[Feature, ...]
    scales: tuple[float | None, ...]

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def own_columns(self) -> list[str]:
        return [feature.name for feature in self.features if feature.build is None]

    @property
    def uses_teams(self) -> bool:
        return any("teams" in feature.needs for feature in self.features)


def recipes(history: History, target: Target, settings: Settings, in_play: bool) -> list[Recipe]:
    """A match takes the first of these that it has the figures for and earlier matches to use."""
    selection = target.selection or "home"
    kind = "sides" if target.selection in ("home", "away") else "goals"
    has_market = bool(target.selection) and not BUILT["market"].lacking(history, selection)
    anchored = has_market and not in_play and settings.method != "plain"

    def default(method: Method, distance: Distance, *names: str) -> list[Recipe]:
        features = tuple(BUILT[n] for n in names if not BUILT[n].lacking(history, selection))
        recipe = Recipe(method, settings.distance or distance, features, (None,) * len(features))
        return [recipe] if BUILT[names[0]] in features else []

    without_odds = default("plain", "learnt" if kind == "sides" else "standard", *_FORM[kind])
    if settings.features:
        return _named(history, target, settings, anchored, without_odds)
    found = []
    if anchored:
        found += default("anchored", "learnt", *_ANCHORED[kind])
    elif has_market:
        found += default("plain", "standard", *(("market",) if in_play else _PLAIN))
    if kind == "goals":
        found += default("plain", "standard", "goals_market", "home_market")
        found += default("plain", "standard", "home_market")
    if not found + without_odds:
        own = [name for name in catalogue.own_columns(history) if name != target.name]
        raise DataError(
            "the history has neither teams nor odds, so name what to compare with --feature"
            + (f": it has {listed(own)}, and --feature '*' takes them all" if own else "")
        )
    return found + without_odds


def _named(
    history: History, target: Target, settings: Settings, anchored: bool, without_odds: list[Recipe]
) -> list[Recipe]:
    scales = {
        feature: scale
        for name, scale in settings.features
        for feature in catalogue.named(history, name, target)
    }
    check_feature_count(len(scales))
    if not scales:
        raise DataError("--feature matches only the target. Name another column")

    def recipe(method: Method, features: list[Feature]) -> Recipe:
        distance = settings.distance or "standard"
        return Recipe(method, distance, tuple(features), tuple(scales[f] for f in features))

    first = recipe("anchored" if anchored else "plain", list(scales))
    rest = [feature for feature in scales if not feature.uses_odds]
    return list(dict.fromkeys([first, *([recipe("plain", rest)] if rest else without_odds)]))
