"""An HTTP client that is polite to the site it asks."""

import datetime as dt
import math
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import PurePosixPath

import httpx
from protego import Protego

from knnbet.errors import DataError, UsageError
from knnbet.messages import listed, option, quoted
from knnbet.version import VERSION

USER_AGENT = f"knnbet/{VERSION} (command-line tool; downloads at its user's request)"
PAUSE_SECONDS = 1.0
RETRY_SECONDS = (2.0, 6.0, 15.0)
TIMEOUT_SECONDS = 30
MOST_BYTES = 50_000_000
_HIGHEST_PORT = 65_535
LONGEST_WAIT_SECONDS = 120
_ROBOTS = "/robots.txt"
_MOST_REDIRECTS = 3
REDIRECTS = (
    HTTPStatus.MOVED_PERMANENTLY,
    HTTPStatus.FOUND,
    HTTPStatus.SEE_OTHER,
    HTTPStatus.TEMPORARY_REDIRECT,
    HTTPStatus.PERMANENT_REDIRECT,
)
#: The last two come from the socket, for a proxy's host or port that cannot exist.
FAILURES = (httpx.HTTPError, httpx.InvalidURL, UnicodeError, OverflowError)
_FORBIDDEN = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_REFUSALS = (*_FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes


def site_url(site: str) -> httpx.URL:
    """The address that paths are joined to."""
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(site.rstrip("/") + "/")
        is_sound = url.host.encode("idna") and (url.port or 0) <= _HIGHEST_PORT
        if url.scheme in ("http", "https") and is_sound:
            return url
    raise UsageError(
        f"{option('site')} {quoted(site)} must be an address that starts with http:// or https://"
    )


def new_client() -> httpx.Client:
    """A client that follows no redirect. httpx takes proxies and certificates from variables."""
    try:
        return httpx.Client(headers={"User-Agent": USER_AGENT}, timeout=TIMEOUT_SECONDS)
    except OSError as error:
        names = [name for name in os.environ if name.startswith(("SSL_CERT_", "SSLKEYLOGFILE"))]
        fault = f"cannot load the certificates ({error.strerror})"
    except (ValueError, ImportError, httpx.InvalidURL):  # Its text may hold a proxy's password.
        names = [name for name in os.environ if name.lower().endswith("_proxy")]
        fault = "cannot use the proxy, which must be like http://host:8080"
    raise DataError(f"{fault}. Correct or unset {listed(sorted(names), 'or') or 'its setting'}")


def _site_of(url: httpx.URL) -> tuple[str, int | None]:
    return url.host.removeprefix("www."), url.port


def _file_of(url: httpx.URL) -> tuple[str, str]:
    """What tells one file from another wherever it is kept: its name, and its season's folder."""
    path = PurePosixPath(url.path.lower())
    return path.name, path.parent.name if path.parent.name.isdecimal() else ""


def read_reply(response: httpx.Response) -> Reply | str:
    body = bytearray()
    for block in response.iter_bytes():
        body += block
        if len(body) > MOST_BYTES:
            return f"not saved: over the limit of {MOST_BYTES:,} bytes"
    return Reply(response.status_code, response.headers, bytes(body))


def retry_after(headers: httpx.Headers) -> float | None:
    """The seconds that the site asks us to wait, which it may give as a number or as a date."""
    text = headers.get("Retry-After", "")
    if text.isdecimal():
        return float(text)
    try:
        when = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return when.replace(tzinfo=when.tzinfo or dt.UTC).timestamp() - time.time()


def _wait_after(response: httpx.Response) -> float:
    """The seconds to wait after a refusal or a server error. It is an error if told to stop."""
    status, seconds = response.status_code, retry_after(response.headers)
    stopped = f"the site answered {status} for {response.url}, so knnbet has stopped asking"
    if status in _FORBIDDEN or (status == HTTPStatus.TOO_MANY_REQUESTS and seconds is None):
        raise DataError(f"{stopped}. Try another day, or download the files in a browser")
    if seconds and seconds > LONGEST_WAIT_SECONDS:
        raise DataError(f"{stopped}. It asks you to wait until {_time_in(seconds)}")
    return seconds or 0.0


def _time_in(seconds: float) -> str:
    try:
        when = dt.datetime.fromtimestamp(time.time() + seconds).astimezone()
    except (ValueError, OverflowError, OSError):
        return "further notice"
    return f"{when:%Y-%m-%d %H:%M:%S %Z}"


class PoliteClient:
    """Makes one request at a time, after a pause, and only for what robots.txt allows."""

    def __init__(self, client: httpx.Client, site: str) -> None:
        self._client, self._site = client, site_url(site)
        self._robots: Protego | None = None
        self._pause, self._last_request = PAUSE_SECONDS, -math.inf

    def get(self, path: str, headers: dict[str, str]) -> Reply | str:
        """The reply, or why there is none. A redirect to another file is not followed."""
        url = self._site.join(path)
        for _ in range(1 + _MOST_REDIRECTS):
            if path != _ROBOTS and not self._rules().can_fetch(str(url), "knnbet"):
                return "not asked for: robots.txt forbids it"
            reply = self._with_retries(url, headers)
            if isinstance(reply, str) or reply.status not in REDIRECTS:
                return reply
            target = url.join(reply.headers.get("Location", ""))
            if _site_of(target) != _site_of(url):
                return f"not followed: redirected to another site, {target.host}"
            if path != _ROBOTS and _file_of(target) != _file_of(url):
                return reply
            url = target
        return "not followed: too many redirects"

    def _rules(self) -> Protego:
        if self._robots is None:
            reply = self.get(_ROBOTS, {})
            if isinstance(reply, str):
                raise DataError(f"cannot read {self._site}robots.txt ({reply}). Try again later")
            has_rules = reply.status == HTTPStatus.OK
            rules = reply.body.decode("utf-8-sig", errors="replace") if has_rules else ""
            self._robots = Protego.parse(rules)
            self._pause = max(self._pause, self._robots.crawl_delay("knnbet") or 0)
            if self._pause > LONGEST_WAIT_SECONDS:
                raise DataError(
                    f"robots.txt asks for {self._pause:g} s between files. Use a browser"
                )
        return self._robots

    def _with_retries(self, url: httpx.URL, headers: dict[str, str]) -> Reply | str:
        problem, asked_wait = "", 0.0
        for own_wait in (0.0, *RETRY_SECONDS):
            wait = max(self._pause, own_wait, asked_wait)
            time.sleep(max(0.0, self._last_request + wait - time.monotonic()))
            try:
                with self._client.stream("GET", url, headers=headers) as response:
                    if response.status_code not in _REFUSALS and not response.is_server_error:
                        return read_reply(response)
                    asked_wait = _wait_after(response)
                    problem = f"the site answered {response.status_code}"
            except FAILURES as error:
                problem = str(error) or type(error).__name__
            finally:
                self._last_request = time.monotonic()
        raise DataError(f"cannot get {url}: {problem}. Check the connection, and try again later")
