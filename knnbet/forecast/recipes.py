"""How to forecast a target: the first choice of method and features, and what to fall back on."""

from dataclasses import dataclass, replace

from knnbet.errors import DataError, UsageError
from knnbet.features import catalogue
from knnbet.features.catalogue import BUILT, Feature
from knnbet.forecast.settings import Distance, Method, Scales, Settings, check_feature_count
from knnbet.forecast.targets import Target
from knnbet.forecast.targets.priced import HOME_WIN
from knnbet.matches.spelling import key
from knnbet.matches.table import History
from knnbet.messages import listed, option

#: Among the names of features, this stands for all of the default ones.
DEFAULTS = "defaults"

_ANY_MARKET = ("market", "long_drift", "short_tide", "sharp_gap", "draw_gap")
_SIDES_MARKET = (
    *_ANY_MARKET, "league_tide", "rating_gap", "rating_trend", "home_trend", "open_game",
    "luck", "goal_run", "shot_run", "xg_run", "pressure_run",
)  # fmt: skip
_GOALS_MARKET = (*_ANY_MARKET, "drift", "month_tide", "total_gap", "shot_volume")
OTHER_MARKETS = ("goals_market", "home_market")
_PLAIN = ("market", "luck", "drift")
_SIDES_FORM = ("elo", "goal_edge", "shot_edge", "xg_edge")
_OFTEN_MISSING = {"goal_edge", "shot_edge", "xg_edge", "shot_diff", "xg_diff"}


@dataclass(frozen=True)
class Recipe:
    """`subject` is the selection that features such as `market` describe.

    A match may lack the `optional` features, which are then taken as level.
    """

    method: Method
    distance: Distance
    subject: str
    features: tuple[Feature, ...]
    scales: tuple[float | None, ...]
    optional: frozenset[str]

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
    """A match takes the first of these that it has the figures for and earlier matches to use.

    Whatever the history gains only later is level or missing before then, so it cannot change
    which recipe an earlier match ends up with, nor what that recipe says.
    """
    has_market = bool(target.selection) and not BUILT["market"].lacking(history, target.subject)
    anchored = has_market and not in_play and settings.method != "plain"
    named = named_features(history, settings)
    if named and named == settings.features:
        found = _named(history, target, settings, anchored)
    else:
        found = _defaults(history, target, settings, anchored, in_play)
        added = _scales(history, target, named) if named else {}
        found = [_with_added(recipe, added, recipe is found[0]) for recipe in found]
    if target.of_result:
        # Plain counts add up to one only among the same neighbours.
        shared = recipes(history, HOME_WIN, settings, in_play)
        found = [r for r in found if r.method == "anchored"] + [
            r for r in shared if r.method == "plain"
        ]
    if not found:
        own = [name for name in catalogue.own_columns(history) if name != target.name]
        raise DataError(
            "the history has neither teams nor odds, so name what to compare with "
            f"{option('features')}"
            + (
                f": it has {listed(own)}, and {option('features', ['*'])} takes them all"
                if own
                else ""
            )
        )
    return found


def named_features(history: History, settings: Settings) -> Scales:
    """The features that were chosen, apart from `defaults`. A column of that name is a column."""
    if history.find(DEFAULTS):
        return settings.features
    if any(key(name) == DEFAULTS and scale for name, scale in settings.features):
        raise UsageError(f"{DEFAULTS} takes no scale. Name the feature that is to have one")
    return tuple(pair for pair in settings.features if key(pair[0]) != DEFAULTS)


def _with_added(recipe: Recipe, added: dict[Feature, float | None], is_first: bool) -> Recipe:
    """A fallback is for matches that lack odds, so it takes no feature that needs them."""
    usable = [feature for feature in added if is_first or not feature.uses_odds]
    features = {feature.name: feature for feature in (*recipe.features, *usable)}.values()
    return replace(
        recipe,
        features=tuple(features),
        scales=tuple(map(added.get, features)),
        optional=recipe.optional - {feature.name for feature in usable if not feature.build},
    )


def _defaults(
    history: History, target: Target, settings: Settings, anchored: bool, in_play: bool
) -> list[Recipe]:
    is_sides = target.is_on_a_side
    options: list[tuple[Method, Distance, tuple[str, ...]]] = []
    if anchored:
        options.append(("anchored", "learnt", _SIDES_MARKET if is_sides else _GOALS_MARKET))
    elif target.selection:
        options.append(("plain", "standard", _PLAIN[:1] if in_play else _PLAIN))
    if is_sides:
        options.append(("plain", "learnt", _SIDES_FORM))
    else:
        sets = (OTHER_MARKETS, OTHER_MARKETS[1:], ("elo", "goal_total"))
        options += [("plain", "standard", names) for names in sets]

    found, optional = [], frozenset(_OFTEN_MISSING)
    for method, distance, names in options:
        features = tuple(BUILT[n] for n in names if not BUILT[n].lacking(history, target.subject))
        if BUILT[names[0]] in features:
            distance, scales = settings.distance or distance, (None,) * len(features)
            found.append(Recipe(method, distance, target.subject, features, scales, optional))
    return found


def _scales(history: History, target: Target, named: Scales) -> dict[Feature, float | None]:
    scales = {
        feature: scale
        for name, scale in named
        for feature in catalogue.named(history, name, target.name, target.subject)
    }
    check_feature_count(len(scales))
    if not scales:
        raise DataError(f"{option('features')} matches only the target. Name another column")
    return scales


def _named(history: History, target: Target, settings: Settings, anchored: bool) -> list[Recipe]:
    scales, distance = _scales(history, target, settings.features), settings.distance or "standard"
    optional = (
        frozenset(f.name for f in scales if f.build and distance == "learnt") & _OFTEN_MISSING
    )

    def recipe(method: Method, features: list[Feature]) -> Recipe:
        their_scales = tuple(scales[feature] for feature in features)
        return Recipe(method, distance, target.subject, tuple(features), their_scales, optional)

    without_odds = [feature for feature in scales if not feature.uses_odds]
    without_own_odds = [f for f in scales if f in without_odds or f.name in OTHER_MARKETS]
    found = [recipe("anchored" if anchored else "plain", list(scales))]
    found += [recipe("plain", rest) for rest in (without_own_odds, without_odds) if rest]
    if not without_odds:
        found += [
            r
            for r in _defaults(history, target, settings, anchored=False, in_play=False)
            if "elo" in r.names
        ]
    return list(dict.fromkeys(found))
