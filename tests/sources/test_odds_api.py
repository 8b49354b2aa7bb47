"""`odds`, against a server on the loopback address."""

import csv
import json
import logging
import os
import socket
import threading
import traceback
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from loopback import Handler

from knnbet import DataError
from knnbet.sources import http
from knnbet.sources.odds_api import KEY_VARIABLE, OddsRequest, save_snapshots

KEY = "madeup0123456789madeup0123456789"
SEEN = "2024-03-01T12:00:40Z"


def market(name, *outcomes):
    quoted = [dict(zip(("name", "price", "point"), each, strict=False)) for each in outcomes]
    return {"key": name, "last_update": SEEN, "outcomes": quoted}


def answer(home="Oak", sport="soccer_epl"):
    exchange = [
        market("h2h", ("Ash", 4.0), (home, 2.0), ("Draw", 3.9)),
        market("h2h_lay", ("Ash", 4.1), (home, 2.02), ("Draw", 1.0)),
    ]
    lines = [
        market("spreads", ("Ash", 1.9, 0.75), (home, 2.0, -0.75)),
        market("totals", ("Over", 1.8, 45), ("Under", 2.1, 45)),
    ]
    books = [
        {"key": "betfair_ex_uk", "title": "Betfair", "markets": exchange},
        {"key": "newbook_de", "title": "New Book", "markets": lines},
    ]
    match = {"commence_time": "2024-03-02T15:00:00Z", "home_team": home, "away_team": "Ash"}
    return json.dumps([match | {"sport_key": sport, "bookmakers": books}])


GOOD = (200, answer(), {"x-requests-remaining": 497})
ECHO = json.dumps({"message": f"{KEY} is wrong", "error_code": KEY})
FAULTS = {
    "does not accept the key": (401, ECHO, {}),
    "credits are spent": (401, json.dumps({"error_code": "OUT_OF_USAGE_CREDITS", KEY: 1}), {}),
    "out of season": (200, "[]", {"x-requests-remaining": KEY}),
    "does not know this league": (404, ECHO, {}),
    "regions or markets": (422, ECHO, {}),
    "too many requests": (429, ECHO, {}),
    "answered 500": (500, ECHO, {}),
    "redirect was not followed": (302, "", {"Location": f"/moved?apiKey={KEY}"}),
    "not the JSON": (200, f"<html>{KEY}</html>", {}),
    "is not the JSON": (200, ECHO, {}),
    "E0 is not the JSON": (200, answer().replace("2024-03-02T15:00:00Z", KEY), {}),
    "did not arrive whole": (200, answer()[:50], {"Content-Length": 999}),
    "arrive whole": (200, "", {f"bad header {KEY}": 1}),
    "timed out": (None, "", {}),
}


class Service(Handler):
    """Gives `replies` in turn, and the last for ever. With no status, it says nothing."""

    def do_GET(self):
        self.server.requests.append(urlsplit(self.path))
        replies = self.server.replies
        status, body, headers = replies.pop(0) if len(replies) > 1 else replies[0]
        if status is None:
            self.rfile.read(1)  # Until the client hangs up.
            return
        self.reply(status, body, headers)


@pytest.fixture
def service(monkeypatch, tmp_path, run):
    monkeypatch.setattr(http, "RETRY_SECONDS", (0, 0, 0))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("KNNBET_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.replies, server.requests, server.folder = [GOOD], [], tmp_path / "data"
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.odds = lambda words="E0": run(
            "odds", words, "--base-url", server.url, "-o", server.folder
        )
        server.files = lambda: sorted(server.folder.iterdir())
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_snapshot_is_a_plain_list_of_prices(service):
    assert service.odds().code == 0
    (file,) = service.files()
    assert file.name == "odds-E0-uk-20240301T120040Z-to-20240302.csv"
    lines = file.read_text().splitlines()
    assert (
        lines[0] == "date,league,home,away,target,side,price,book,book_title,seen,snapshot_version"
    )
    assert lines[1] == f"2024-03-02T15:00:00Z,E0,Oak,Ash,away,back,4,betfair_ex_uk,Betfair,{SEEN},1"
    assert [f"{row['side']} {row['target']}" for row in csv.DictReader(lines)] == [
        "back away", "back home", "back draw", "lay away", "lay home",
        "back away+0.75", "back home-0.75", "back over45.0", "back under45.0",
    ]  # fmt: skip


@pytest.mark.parametrize("said", ["E0 1 match from 2 books", "497 credits left", "knnbet score"])
def test_it_says_what_it_got_and_what_is_next(service, said):
    assert said in service.odds().text


@pytest.mark.parametrize(
    ("words", "sport", "regions", "markets"),
    [
        ("e0,soccer_epl", "soccer_epl", "uk", "h2h"),
        ("basketball_nba --region US,eu", "basketball_nba", "eu,us", "h2h"),
        ("E1 --handicaps --totals", "soccer_efl_champ", "uk", "h2h,spreads,totals"),
    ],
)
def test_the_request(service, words, sport, regions, markets):
    service.odds(words)
    (request,) = service.requests
    assert request.path == f"/v4/sports/{sport}/odds"
    wanted = {"apiKey": KEY, "regions": regions, "markets": markets}
    assert dict(parse_qsl(request.query)).items() >= wanted.items()


def test_an_earlier_snapshot_is_never_replaced(service):
    service.replies = [GOOD, (200, answer("Elm"), {})]
    service.odds()
    (first,) = service.files()
    service.odds()
    assert "Oak" in first.read_text()
    assert len(service.files()) == 2


def test_a_failed_write_leaves_nothing(service, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.replace", full)
    assert "No space left" in service.odds().err
    assert service.files() == []


@pytest.mark.parametrize("said", FAULTS)
def test_each_fault_has_its_message_and_never_shows_the_key(
    service, said, caplog, tmp_path, monkeypatch
):
    if FAULTS[said][0] is None:
        monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.2)
    caplog.set_level(logging.DEBUG)
    service.replies = [FAULTS[said]]
    outcome = service.odds()
    assert outcome.code == 1
    assert said in " ".join(outcome.err.split())
    assert service.files() == []
    assert len(service.requests) == (4 if said == "too many requests" else 1)
    assert KEY not in "".join((outcome.out + outcome.err + caplog.text).split())


@pytest.mark.parametrize("said", ["arrive whole", "E0 is not the JSON", "answered 500"])
def test_no_traceback_carries_the_key(service, said):
    service.replies = [FAULTS[said]]
    request = OddsRequest.of(["E0"], ["uk"], handicaps=False, totals=False)
    with pytest.raises(DataError) as caught:
        list(save_snapshots(request, service.folder, service.url))
    assert caught.value.__context__ is None
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_no_file_or_log_holds_the_key_even_if_the_answer_does(service, run, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    service.replies = [(200, answer(KEY), {})]
    outcomes = [service.odds(), run("check", service.folder)]
    assert [outcome.code for outcome in outcomes] == [0, 0]
    files = [str((file, file.read_bytes())) for file in tmp_path.rglob("*") if file.is_file()]
    assert len(files) == 2  # The snapshot, and its entry in the cache.
    assert KEY not in str([files, outcomes, caplog.text])


@pytest.mark.parametrize(
    ("key", "words", "said"),
    [
        ("", "E0", "there is no key"),
        (f"'{KEY}'", "E0", "is not a key"),
        (KEY, "SC1", 'no league "SC1"'),
        (KEY, KEY, "no league"),
        (KEY, "../sports", "no league"),
        (KEY, "E0 --region england", "--region takes"),
    ],
)
def test_a_mistake_costs_no_credit(service, monkeypatch, key, words, said):
    monkeypatch.setenv(KEY_VARIABLE, key)
    outcome = service.odds(words)
    assert said in outcome.err
    assert KEY not in outcome.err.lower()
    assert service.requests == []


def test_a_429_is_tried_again(service):
    service.replies = [FAULTS["too many requests"], GOOD]
    assert service.odds().code == 0


@pytest.mark.parametrize(("second", "saved"), [("credits are spent", 1), ("out of season", 2)])
def test_one_leagues_fault_keeps_the_others(service, second, saved):
    service.replies = [GOOD, FAULTS[second], GOOD]
    service.odds("E0 E1 E2")
    assert len(service.files()) == saved


@pytest.mark.parametrize("command", ["odds", "fetch"])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "gopher://me:secret@127.0.0.1"),
        ("HTTPS_PROXY", "http://me:secret@127.0.0.1:port"),
        ("SSL_CERT_FILE", "missing.pem"),
    ],
)
def test_a_variable_that_httpx_cannot_use_is_named(service, run, monkeypatch, command, name, value):
    for other in [other for other in os.environ if other.upper() == name]:
        monkeypatch.delenv(other)
    monkeypatch.setenv(name, value)
    outcome = run(command, "E0 --base-url", service.url, "-o", service.folder)
    assert outcome.code == 1
    assert name in outcome.err
    assert "secret" not in outcome.err


def test_a_refused_connection_does_not_show_the_key(service):
    with socket.socket() as deaf:  # Bound, so that nothing else has the port, but not listening.
        deaf.bind(("127.0.0.1", 0))
        service.url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        outcome = service.odds()
    assert "cannot connect" in outcome.err
    assert KEY not in outcome.out + outcome.err
