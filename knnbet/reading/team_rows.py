"""The header of a table with one row a team, as if each row's team were at home."""

import re

from knnbet.matches.names import our_name
from knnbet.matches.spelling import key
from knnbet.matches.words import VOCABULARY

TEAM_ROWS = VOCABULARY["team_rows"]
#: The column that says where each row's team played.
PLAYED_AT = "played_at"
_OPPONENTS = re.compile(r"^opp(onent)?s?[\W_]*|[\W_]*(opp|opponent|against|conceded|allowed)$")
_TEAMS = re.compile(r"^team[\W_]*|[\W_]+(for|scored)$")


def as_if_at_home(header: tuple[str, ...]) -> tuple[str, ...] | None:
    """None unless the header has a team and an opponent, and no away side."""
    keys = {key(name): name for name in header}
    team, opponent, venue = (
        next((keys[key(name)] for name in TEAM_ROWS[role] if key(name) in keys), None)
        for role in ("team", "opponent", "venue")
    )
    if not (team and opponent) or "away" in map(our_name, header):
        return None
    roles = {team: "home", opponent: "away", venue: PLAYED_AT}
    opponents = {_with_side(name) for name in header}

    def renamed(name: str) -> str:
        has_twin = key(name) and f"away_{name.lower()}" in opponents
        is_shared = not key(name) or our_name(name) or key(name) in TEAM_ROWS["shared"]
        stays = is_shared and not has_twin and key(name) not in TEAM_ROWS["short"]
        return name if stays else _with_side(name)

    return tuple(roles.get(name) or renamed(name) for name in header)


def _with_side(name: str) -> str:
    name = name.lower()
    if _OPPONENTS.search(name):
        return f"away_{_OPPONENTS.sub('', name)}"
    return str(TEAM_ROWS["short"].get(name, f"home_{_TEAMS.sub('', name)}"))
