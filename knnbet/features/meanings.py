"""What a feature says of a match, in a bettor's words."""

# Features that are home less away: what they say of whichever side they favour.
_OF_A_SIDE = {
    "luck": "{}'s recent results better than the odds expected",
    "drift": "{}'s recent prices shortening before kick-off",
    "long_drift": "{}'s prices tending to shorten before kick-off",
    "shot_run": "{}'s recent shots better than the odds expected",
    "xg_run": "{}'s recent xG better than the odds expected",
    "rating_gap": "{} rated higher by earlier closing prices",
    "elo": "{}'s stronger results",
    "goal_edge": "{}'s better recent goal difference",
    "shot_edge": "{}'s better recent shots",
    "xg_edge": "{}'s better recent xG",
}
# Features of the selection itself: what they say when high, and when low.
_OF_THE_BET = {
    "market": ("the price being a short one", "the price being a long one"),
    "luck": (
        "this outcome coming more often than the odds expected for these sides",
        "this outcome coming less often than the odds expected for these sides",
    ),
    "drift": (
        "this price shortening in these sides' recent matches",
        "this price drifting in these sides' recent matches",
    ),
    "long_drift": (
        "this price tending to shorten for these sides",
        "this price tending to drift for these sides",
    ),
    "tide": (
        "such prices shortening of late in general",
        "such prices drifting of late in general",
    ),
    "sharp_gap": ("Pinnacle's shorter price", "Pinnacle's longer price"),
    "best_gap": ("the best prices being short", "the best prices being long"),
}
_OF_BOTH_SIDES = ("luck", "drift", "long_drift")


def in_words(feature: str, is_high: bool, selection: str, home: str, away: str) -> str:
    """`is_high` says whether this match's value of the feature is above the usual one."""
    adds_sides = feature in _OF_BOTH_SIDES and selection not in ("home", "away")
    if feature in _OF_A_SIDE and not adds_sides:
        side = (home or "the home side") if is_high else (away or "the away side")
        return _OF_A_SIDE[feature].format(side)
    when_high, when_low = _OF_THE_BET.get(feature, (f"a high {feature}", f"a low {feature}"))
    return when_high if is_high else when_low
