"""An HTTP client that is polite to the site it asks."""

import math
import re
import time
from dataclasses import dataclass
from http import HTTPStatus

import httpx
from protego import Protego

from knnbet.errors import DataError, UsageError
from knnbet.messages import option, quoted
from knnbet.version import VERSION

USER_AGENT = f"knnbet/{VERSION} (command-line tool; downloads at its user's request)"
PAUSE_SECONDS = 1.0
RETRY_SECONDS = (2.0, 6.0, 15.0)
MOST_BYTES = 50_000_000
_LONGEST_CRAWL_DELAY = 120
_MOST_REDIRECTS = 3
_REDIRECTS = (
    HTTPStatus.MOVED_PERMANENTLY,
    HTTPStatus.FOUND,
    HTTPStatus.SEE_OTHER,
    HTTPStatus.TEMPORARY_REDIRECT,
    HTTPStatus.PERMANENT_REDIRECT,
)
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes


def _site_of(url: httpx.URL) -> tuple[str, int | None]:
    return url.host.removeprefix("www."), url.port


class PoliteClient:
    """Makes one request at a time, after a pause, and only for what robots.txt allows."""

    def __init__(self, client: httpx.Client, site: str) -> None:
        if not re.match(r"https?://\w", site):
            raise UsageError(f"{option('site')} {quoted(site)} must start with http:// or https://")
        self._client, self._site = client, site.rstrip("/") + "/"
        self._robots: Protego | None = None
        self._pause, self._last_request = PAUSE_SECONDS, -math.inf

    def get(self, path: str, headers: dict[str, str]) -> Reply | str:
        """The reply, or why there is none."""
        url = httpx.URL(self._site).join(path)
        for _ in range(1 + _MOST_REDIRECTS):
            if path != "/robots.txt" and not self._rules().can_fetch(str(url), "knnbet"):
                return "not asked for: robots.txt forbids it"
            reply = self._with_retries(url, headers)
            if isinstance(reply, str) or reply.status not in _REDIRECTS:
                return reply
            target = url.join(reply.headers.get("Location", ""))
            if _site_of(target) != _site_of(url):
                return f"not followed: redirected to another site, {target.host}"
            url = target
        return "not followed: too many redirects"

    def _rules(self) -> Protego:
        if self._robots is None:
            reply = self.get("/robots.txt", {})
            if isinstance(reply, str):
                raise DataError(f"cannot read {self._site}robots.txt ({reply}). Try again later")
            has_rules = reply.status == HTTPStatus.OK
            self._robots = Protego.parse(reply.body.decode(errors="replace") if has_rules else "")
            self._pause = max(self._pause, self._robots.crawl_delay("knnbet") or 0)
            if self._pause > _LONGEST_CRAWL_DELAY:
                raise DataError(
                    f"robots.txt asks for {self._pause:g} s between files. Use a browser"
                )
        return self._robots

    def _with_retries(self, url: httpx.URL, headers: dict[str, str]) -> Reply | str:
        problem = ""
        for wait in (0.0, *RETRY_SECONDS):
            time.sleep(max(0.0, self._last_request + max(self._pause, wait) - time.monotonic()))
            try:
                with self._client.stream("GET", url, headers=headers) as response:
                    status = response.status_code
                    if status in _REFUSALS:
                        raise DataError(
                            f"the site answered {status} for {url}, so knnbet has stopped asking. "
                            "Try another day, or download the files in a browser"
                        )
                    body = bytearray()
                    for block in response.iter_bytes():
                        body += block
                        if len(body) > MOST_BYTES:
                            return f"not saved: over the limit of {MOST_BYTES:,} bytes"
                if not response.is_server_error:
                    return Reply(status, response.headers, bytes(body))
                problem = f"the site answered {status}"
            except httpx.HTTPError as error:
                problem = str(error) or type(error).__name__
            finally:
                self._last_request = time.monotonic()
        raise DataError(f"cannot get {url}: {problem}. Check the connection, and try again later")
