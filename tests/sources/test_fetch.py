"""`fetch`, against a server on the loopback address."""

import datetime as dt
import json
import threading
import time
from email.utils import formatdate
from http.server import HTTPServer

import pytest
from loopback import Handler

from knnbet import UsageError
from knnbet.sources import http
from knnbet.sources.download import wanted_files

TODAY = dt.date.today()
HEADER = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A\n"
RESULTS = HEADER + "".join(f"E0,{day}/08/2020,Ash,Oak,1,0,2,3.5,3.9\n" for day in range(13, 23))
FIXTURES = f"{HEADER}E0,{TODAY:%d/%m/%Y},Oak,Ash,,,2,3.5,3.9\nD1,{TODAY:%d/%m/%Y},Elm,Fir,,,2,3,4\n"
OTHER_LEAGUE = RESULTS.replace("E0", "E1") + "E1,30/08/2020,Ash,Oak,1,0,2,3.5,3.9\n"
CURRENT = wanted_files(["E0"], [], TODAY)[0]
SEASON, PATH = CURRENT.name[3:7], f"/{CURRENT.path}"


class Site(Handler):
    """Serves `pages`: a text, or a list of (status, body, headers) to give in turn."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers, time.monotonic()))
        page = self.server.pages.get(self.path, [(404, "<html>Not found</html>", {})])
        if isinstance(page, str):
            tag = f'"{hash(page)}"'
            page = [
                (304, "", {})
                if self.headers["If-None-Match"] == tag
                else (200, page, {"ETag": tag})
            ]
        status, body, headers = page.pop(0) if len(page) > 1 else page[0]
        self.reply(status, body, headers)


@pytest.fixture
def site(monkeypatch, tmp_path, run):
    monkeypatch.setattr(http, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(http, "RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Site) as server:
        server.pages, server.requests = {PATH: RESULTS, "/fixtures.csv": FIXTURES}, []
        server.file = tmp_path / "knnbet" / CURRENT.name
        address = f"--base-url http://127.0.0.1:{server.server_port}"
        server.fetch = lambda season=SEASON: run("fetch e0 --season", season, address)
        server.asked = lambda: [path for path, *_ in server.requests]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(http.time, "sleep", seconds.append)
    return seconds


def test_from_nothing_to_a_sheet_in_two_commands(site, run):
    outcome = site.fetch()
    assert (outcome.code, site.file.read_text()) == (0, RESULTS)
    assert "https://football-data.co.uk/data.php" in outcome.err
    assert "not for commercial" in outcome.err
    assert site.asked() == ["/robots.txt", PATH, "/fixtures.csv"]
    assert all(headers["User-Agent"].startswith("knnbet/") for _, headers, _ in site.requests)
    (row,) = run("score --format json").json
    assert (row["home"], row["method"]) == ("Oak", "anchored")


def test_an_update_is_conditional_and_skips_finished_seasons(site):
    site.pages["/mmz4281/1819/E0.csv"] = RESULTS
    site.fetch(f"1718..1819,{SEASON}")
    site.requests.clear()
    assert f"{CURRENT.name} unchanged" in site.fetch(f"1718..1819,{SEASON}").text
    assert site.asked() == ["/robots.txt", PATH, "/fixtures.csv"]


def test_a_deleted_file_is_fetched_again(site):
    site.fetch()
    site.file.unlink()
    site.fetch()
    assert site.file.read_text() == RESULTS


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_robots_txt_is_obeyed_with_its_delay(site, waits, mark):
    site.pages["/robots.txt"] = f"{mark}User-agent: *\nDisallow: /mmz4281/*.csv$\nCrawl-delay: 50\n"
    assert "robots.txt forbids" in site.fetch().out
    assert site.asked() == ["/robots.txt", "/fixtures.csv"]
    assert waits[-1] > 25


@pytest.mark.parametrize("status", [403, 429])
def test_it_stops_when_told_to(site, status):
    site.pages[PATH] = [(status, "", {})]
    assert site.fetch().code == 1
    assert site.asked() == ["/robots.txt", PATH]


@pytest.mark.parametrize(("failures", "code"), [(2, 0), (9, 1)])
def test_a_server_error_is_tried_a_few_times(site, failures, code):
    site.pages[PATH] = [(503, "", {})] * failures + [(200, RESULTS, {})]
    assert site.fetch().code == code
    assert site.asked().count(PATH) == min(failures + 1, 4)


@pytest.mark.parametrize(
    "reply",
    [
        (200, "<html>Sorry</html>", {}),
        (200, RESULTS[:200], {"Content-Length": len(RESULTS)}),
        (200, RESULTS[:-3], {"Content-Length": None}),
        (200, HEADER, {}),
        (200, OTHER_LEAGUE, {}),
        (404, "", {}),
        (302, "", {"Location": "http://127.0.0.1:1/E0.csv"}),
    ],
    ids=[
        "error page",
        "cut off",
        "cut unannounced",
        "emptied",
        "other",
        "gone",
        "sent elsewhere",
    ],
)
def test_a_bad_reply_never_replaces_a_good_file(site, reply):
    site.fetch()
    site.pages[PATH] = [reply]
    assert (site.fetch().code, site.file.read_text()) == (1, RESULTS)


@pytest.mark.parametrize("other", [PATH.replace("E0", "E1"), "/mmz4281/1819/E0.csv"])
def test_a_redirect_to_another_file_means_not_published(site, other):
    site.pages |= {PATH: [(301, "", {"Location": other})], other: RESULTS}
    outcome = site.fetch()
    assert (outcome.code, site.file.exists()) == (0, False)
    assert f"{CURRENT.name} not published" in outcome.text
    assert other not in site.asked()


def test_a_redirect_to_the_same_file_is_followed(site):
    site.pages |= {PATH: [(301, "", {"Location": f"/moved{PATH}"})], f"/moved{PATH}": RESULTS}
    assert (site.fetch().code, site.file.read_text()) == (0, RESULTS)


def test_another_leagues_file_never_blocks_the_real_one(site, write):
    saved = write(OTHER_LEAGUE, "knnbet/E0-1819.csv")
    write(json.dumps({saved.name: {"checked": "2025-01-01"}}), "knnbet/.fetched.json")
    site.pages["/mmz4281/1819/E0.csv"] = RESULTS
    assert (site.fetch("1819").code, saved.read_text()) == (0, RESULTS)


def test_another_leagues_file_is_pointed_out_while_there_is_no_real_one(site, write):
    write(OTHER_LEAGUE, "knnbet/E0-1819.csv")
    assert "not published; the file here holds no matches of this league" in site.fetch("1819").text


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_a_short_retry_after_is_waited_out(site, waits, status, as_date):
    when = formatdate(time.time() + 100, usegmt=True) if as_date else 100
    site.pages[PATH] = [(status, "", {"Retry-After": when}), (200, RESULTS, {})]
    assert (site.fetch().code, site.file.read_text()) == (0, RESULTS)
    assert 50 < max(waits) <= 100


@pytest.mark.parametrize(
    ("when", "said"),
    [("Sun, 15 Jun 2200 12:00:00 GMT", "2200-06-1"), (3600, "20"), ("9" * 400, "further notice")],
    ids=["date", "seconds", "absurd"],
)
def test_a_long_retry_after_stops_and_says_when(site, when, said):
    site.pages[PATH] = [(503, "", {"Retry-After": when})]
    outcome = site.fetch()
    assert (outcome.code, site.asked()) == (1, ["/robots.txt", PATH])
    assert f"wait until {said}" in outcome.err


@pytest.mark.parametrize("first", [(200, RESULTS, {"ETag": '"caf\xe9"'}), (304, "", {})])
def test_an_odd_reply_does_not_break_the_next_run(site, first):
    site.pages[PATH] = [first, (200, RESULTS, {})]
    assert site.fetch().code == (0 if site.file.exists() else 1)
    assert (site.fetch().code, site.file.read_text()) == (0, RESULTS)


def test_the_sites_paths():
    wanted = wanted_files(["E0,bra"], ["1999/00", "2526"], dt.date(2026, 1, 1))
    assert [file.path for file in wanted] == [
        "mmz4281/2526/E0.csv",
        "mmz4281/9900/E0.csv",
        "new/BRA.csv",
        "fixtures.csv",
        "new_league_fixtures.csv",
    ]
    with pytest.raises(UsageError, match="2526 or 2025/26"):
        wanted_files(["E0"], ["2025"], TODAY)
