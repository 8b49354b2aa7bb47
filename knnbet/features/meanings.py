"""What a feature says of a match, in a bettor's words."""

# Features that are home less away: what they say of whichever side they favour.
_OF_A_SIDE = {
    "luck": "{}'s recent results better than the odds expected",
    "drift": "{}'s recent prices shortening before kick-off",
    "long_drift": "{}'s prices tending to shorten before kick-off",
    "shot_run": "{}'s recent shots better than the odds expected",
    "xg_run": "{}'s recent xG better than the odds expected",
    "rating_gap": "{} rated higher by earlier closing prices",
    "rating_trend": "{}'s latest closing prices shorter than its rating",
    "goal_run": "{}'s recent scores better than the odds expected",
    "pressure_run": "{} having more of the shots and corners of late",
    "open_game": "the number of goals expected suiting {}",
    "elo": "{}'s stronger results",
    "goal_edge": "{}'s better recent goal difference",
    "shot_edge": "{}'s better recent shots",
    "xg_edge": "{}'s better recent xG",
}
# Features of the selection or the whole match: what they say when high, and when low.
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
    "short_tide": (
        "such prices shortening in the last month",
        "such prices drifting in the last month",
    ),
    "league_tide": (
        "such prices shortening of late in this league",
        "such prices drifting of late in this league",
    ),
    "month_tide": (
        "such prices tending to shorten at this time of year",
        "such prices tending to drift at this time of year",
    ),
    "home_trend": (
        "home advantage being priced high in this league",
        "home advantage being priced low in this league",
    ),
    "total_gap": (
        "these sides' earlier closing prices pointing to more goals",
        "these sides' earlier closing prices pointing to fewer goals",
    ),
    "draw_gap": (
        "the draw being short for the goals expected",
        "the draw being long for the goals expected",
    ),
    "shot_volume": (
        "many shots in these sides' recent matches",
        "few shots in these sides' recent matches",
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
