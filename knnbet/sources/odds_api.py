"""Saving snapshots of The Odds API's prices.

The key travels in the URL. So no redirect is followed, nothing is logged during a request, and no
message quotes the service or httpx.
"""

import logging
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from itertools import count
from pathlib import Path

import httpx
import numpy as np

from knnbet.betting.odds import number
from knnbet.csv_export import csv_text
from knnbet.errors import DataError, UsageError
from knnbet.files import replacing
from knnbet.matches.books import listed_book
from knnbet.matches.table import SIDES, PriceList
from knnbet.messages import listed, option, quoted
from knnbet.reading.inputs import Reading
from knnbet.reading.prices.price_columns import SPORTS
from knnbet.reading.prices.price_lists import LEAGUE_CODES, SNAPSHOT_VERSION, price_list_of
from knnbet.reading.prices.price_sources import snapshot_stem
from knnbet.reading.prices.service_answers import answer_table
from knnbet.sources import http
from knnbet.sources.download import make_folder

KEY_VARIABLE = "KNNBET_ODDS_API_KEY"
_SHORTEST_SECRET = 8  # A shorter key may well be part of a team's name.
_SPORT_KEY = re.compile(r"[a-z]+(_[a-z0-9]+)+")
_REGION = re.compile(r"[a-z]{2}(\d|_[a-z]{2,3})?")
_TO_BE_RETRIED = (httpx.ConnectError, httpx.ConnectTimeout)  # These never reached the service.
_NOT_RETRIED = "It may have cost credits, so it was not asked again. Try later"


@dataclass(frozen=True)
class OddsRequest:
    """The service's keys for some sports, regions and markets."""

    sports: Sequence[str]
    regions: Sequence[str]
    markets: Sequence[str]

    @classmethod
    def of(
        cls, leagues: Sequence[str], regions: Sequence[str], handicaps: bool, totals: bool
    ) -> "OddsRequest":
        sports = [SPORTS.get(league.upper(), league) for league in _words(leagues)]
        for sport in sports:
            if not _SPORT_KEY.fullmatch(sport):
                raise UsageError(
                    f"the service has no league {quoted(_without_key(sport).upper())}. Choose from "
                    f"{listed(SPORTS, 'or', len(SPORTS))}, or give its own key, such as soccer_epl"
                )
        if not all(map(_REGION.fullmatch, _words(regions))):
            raise UsageError(f"{option('regions')} takes the service's, such as uk, eu, us or au")
        markets = ["h2h", *["spreads"] * handicaps, *["totals"] * totals]
        return cls(list(dict.fromkeys(sports)), sorted(set(_words(regions))), markets)


@dataclass(frozen=True)
class Snapshot:
    """A league's saved file, or the `problem` that left it without one. Credits may be NaN."""

    league: str
    credits_left: float
    path: Path | None = None
    matches: int = 0
    books: int = 0
    problem: str = ""


def save_snapshots(request: OddsRequest, folder: Path, site: str) -> Iterator[Snapshot]:
    """One league at a time. Raises a DataError for a fault that the next league would also meet."""
    url, api_key = http.site_url(site), _api_key()
    make_folder(folder)
    if not os.access(folder, os.W_OK):  # Found out before any credit is spent.
        raise DataError(f"cannot write in {folder}. Choose another with {option('folder')}")
    query = {
        "apiKey": api_key,
        "regions": ",".join(request.regions),
        "markets": ",".join(request.markets),
        "oddsFormat": "decimal",
        "dateFormat": "iso",
    }
    with http.new_client() as client:
        for sport in request.sports:
            reply = _ask(client, url.join(f"v4/sports/{sport}/odds").copy_merge_params(query))
            label = "+".join([*request.regions, *request.markets[1:]])
            yield _snapshot(LEAGUE_CODES.get(sport, sport), label, reply, folder)


def _words(texts: Sequence[str]) -> list[str]:
    return [word.strip().lower() for text in texts for word in text.split(",")]


def _api_key() -> str:
    api_key = os.environ.get(KEY_VARIABLE, "").strip()
    if not api_key:
        raise UsageError(
            f"there is no key. Get a free one at https://the-odds-api.com, and set {KEY_VARIABLE}"
        )
    if not re.fullmatch(r"[\w.-]{1,200}", api_key, re.ASCII):
        raise UsageError(f"{KEY_VARIABLE} is not a key. Set it again, without spaces or quotes")
    return api_key


def _without_key(text: str) -> str:
    api_key = os.environ.get(KEY_VARIABLE, "").strip()
    if len(api_key) < _SHORTEST_SECRET:
        return text
    return re.sub(re.escape(api_key), "...", text, flags=re.IGNORECASE)


@contextmanager
def _unlogged() -> Iterator[None]:
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(level)


def _ask(client: httpx.Client, url: httpx.URL) -> http.Reply:
    """Only what cost nothing is asked again: a failure to connect, or a 429."""
    problem, asked_wait = "", 0.0
    for own_wait in (0.0, *http.RETRY_SECONDS):
        time.sleep(max(own_wait, asked_wait))
        try:
            with _unlogged(), client.stream("GET", url) as response:
                reply = http.read_reply(response)
        except _TO_BE_RETRIED:
            problem = f"cannot connect to {url.host}. Check the connection, and try again"
            continue
        except httpx.TimeoutException:
            reply = f"no answer came in {http.TIMEOUT_SECONDS} seconds, so the request timed out"
        except http.FAILURES as error:
            reply = f"the answer did not arrive whole ({type(error).__name__})"
        if isinstance(reply, str):  # Raised here, so that it does not carry httpx's error.
            raise DataError(f"{reply}. {_NOT_RETRIED}")
        if reply.status != HTTPStatus.TOO_MANY_REQUESTS or _has_no_credits(reply):
            return reply
        problem = "the service has had too many requests (429). Wait a while, and try again"
        asked_wait = http.retry_after(reply.headers) or 0.0
        if asked_wait > http.LONGEST_WAIT_SECONDS:
            break
    raise DataError(problem)


def _credits_left(reply: http.Reply) -> float:
    return number(_without_key(reply.headers.get("x-requests-remaining", "")))


def _has_no_credits(reply: http.Reply) -> bool:
    is_refused = reply.status == HTTPStatus.UNAUTHORIZED
    return b"OUT_OF_USAGE_CREDITS" in reply.body or (is_refused and _credits_left(reply) <= 0)


def _refusal(reply: http.Reply) -> str:
    if _has_no_credits(reply):
        return "the key's credits are spent. They are renewed each month"
    if reply.status == HTTPStatus.UNAUTHORIZED:
        return f"the service does not accept the key. Check {KEY_VARIABLE}"
    if reply.status == HTTPStatus.UNPROCESSABLE_ENTITY:
        return f"the service does not offer those regions or markets. Check {option('regions')}"
    if reply.status in http.REDIRECTS:
        return f"a redirect was not followed, to keep the key safe. Check {option('site')}"
    return f"the service answered {reply.status}. {_NOT_RETRIED}"


def _snapshot(league: str, label: str, reply: http.Reply, folder: Path) -> Snapshot:
    left = _credits_left(reply)
    if reply.status == HTTPStatus.NOT_FOUND:
        return Snapshot(league, left, problem="the service does not know this league")
    if reply.status != HTTPStatus.OK:
        raise DataError(_refusal(reply))
    prices = _priced(reply.body)
    if prices is None:
        raise DataError(f"the answer for {league} is not the JSON that was expected. Try later")
    if not len(prices):
        return Snapshot(league, left, problem="no matches have prices; it may be out of season")
    text = _without_key(_as_csv(prices))
    path = _save(text.encode(), folder, snapshot_stem(league, label, prices))
    matches = set(zip(prices.days, *map(prices.texts, SIDES), strict=True))
    books = set(map(listed_book, prices.categories("book").used))
    return Snapshot(league, left, path, len(matches), len(books))


def _priced(body: bytes) -> PriceList | None:
    """The prices that can be read, or None for an answer that makes no sense."""
    with suppress(DataError):  # Its text may quote the answer.
        prices = price_list_of([answer_table(body, "")], Reading())
        is_timed = prices.filled("kickoff") & prices.filled("seen")
        kept = prices.take(np.flatnonzero(prices.filled("price") & is_timed))
        if len(kept) or not len(prices):
            return PriceList(kept.days, kept.columns)
    return None


def _as_csv(prices: PriceList) -> str:
    def in_utc(name: str) -> list[str]:
        return [f"{moment}Z" for moment in prices.numbers(name).astype("datetime64[s]")]

    return csv_text(
        {
            "date": in_utc("kickoff"),
            **{name: prices.texts(name) for name in ("league", *SIDES, "target")},
            "side": np.where(prices.numbers("laid") == 1, "lay", "back"),
            "price": prices.numbers("price"),
            **{name: prices.texts(name) for name in ("book", "book_title")},
            "seen": in_utc("seen"),
            "snapshot_version": [SNAPSHOT_VERSION] * len(prices),
        }
    )


def _save(data: bytes, folder: Path, stem: str) -> Path:
    """Whole or not at all, under a new name. Making its draft reserves the name."""
    for copy in count(1):
        path = folder / (f"{stem}.csv" if copy == 1 else f"{stem}-{copy}.csv")
        draft = path.with_name(f".{path.name}.part")
        try:
            draft.touch(exist_ok=False)
        except FileExistsError:
            continue
        try:
            if not os.path.lexists(path):
                with replacing(draft) as file:
                    file.write(data)
                draft.replace(path)
                break
        finally:
            draft.unlink(missing_ok=True)
    return path
