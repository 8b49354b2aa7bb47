"""Lists of prices, alone and among a history's files."""

import io
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import knnbet
from knnbet.reading import history as history_reading
from knnbet.reading.inputs import Reading
from knnbet.reading.prices.price_lists import is_price_list, read_price_list

RESULTS = "date,home,away,home_goals,away_goals\n2024-02-01,Oak,Ash,1,0\n"
LIST = (
    "date,home,away,target,price,book,seen\n"
    "2024-06-01T23:30:00Z,Oak,Ash,away+0.5,1.95,coral,2024-06-01T12:00:40Z\n"
)
KICKOFF, SEEN = (pd.Timestamp(f"2024-06-01T{at}Z").timestamp() for at in ("23:30", "12:00:40"))
OUTCOME = {"name": "Ash", "price": 1.95, "point": 0.5}
MARKET = {"key": "spreads", "last_update": "2024-06-01T12:00:40Z", "outcomes": [OUTCOME]}
EVENT = {
    "sport_key": "soccer_epl", "commence_time": "2024-06-01T23:30:00Z", "home_team": "Oak",
    "away_team": "Ash", "bookmakers": [{"key": "coral", "title": "Coral", "markets": [MARKET]}],
}  # fmt: skip
FORMS = {
    "plain.csv": LIST,
    "saved.csv": ("My prices\n\n" + LIST.replace(",", ";").replace("1.95", "1,95")).encode(
        "utf-16"
    ),
    "typed.csv": "Match,Date,Time,Market,Selection,Line,Odds,Bookie,Seen\n"
    "Oak v Ash,1 June 2024,19:30-04:00,AH,Ash,+0.5,19/20,Coral,2024-06-01 13:00:40+01\n",
    "answer.json": json.dumps([EVENT]),
    "wrapped.json": json.dumps({"timestamp": 1, "data": [EVENT]}),
}


def read(source):
    return read_price_list(source, Reading())


@pytest.mark.parametrize("name", FORMS)
def test_every_form_in_a_folder_gives_the_same_price_and_no_match(write, name):
    folder = write(RESULTS).parent
    write(FORMS[name], name)
    history = pickle.loads(pickle.dumps(knnbet.load(folder)))
    assert len(history) == 1
    (source,) = history.price_lists()
    (row,) = source.read().to_frame().to_dict("records")
    wanted = {"target": "away+0.5", "price": 1.95, "kickoff": KICKOFF, "seen": SEEN, "laid": 0}
    assert {name: row[name] for name in wanted} == wanted
    assert row["date"] == pd.Timestamp("2024-06-02")  # In the UK, it is past midnight.


def test_a_data_frame_keeps_its_time_zone(write):
    frame = pd.read_csv(io.StringIO(LIST), parse_dates=["date", "seen"])
    (source,) = knnbet.load([write(RESULTS), frame]).price_lists()
    assert source.read().numbers("seen") == [SEEN]


def test_a_workbook_can_be_a_list(tmp_path):
    pd.read_csv(io.StringIO(LIST)).to_excel(path := tmp_path / "list.xlsx", index=False)
    assert is_price_list(path, Reading())
    assert read(path).numbers("price") == [1.95]


@pytest.mark.parametrize(
    "more", ["stake", "FTHG,FTAG", "result", "score", "home_odds", "probability,break_even,verdict"]
)
def test_bets_results_fixtures_and_sheets_are_not_lists(write, more):
    assert not is_price_list(write(LIST.replace("seen", f"seen,{more}")), Reading())


@pytest.mark.parametrize(
    ("good", "bad"),
    [("1.95", "soon"), ("away+0.5", "Elm"), ("2024-06-01T12:00:40Z", "noon"), ("01T23", "41T23")],
)
def test_a_row_that_cannot_be_read_has_no_price_and_is_named(write, good, bad):
    prices = read(write(LIST.replace(good, bad)))
    assert np.isnan(prices.numbers("price")).all()
    assert bad.lower() in str(prices.omissions[0]).lower()


def test_a_list_with_no_rows_is_empty(write):
    assert len(read(write(LIST.splitlines()[0]))) == 0


def test_a_later_format_is_refused(write):
    later = LIST.replace("seen", "seen,snapshot_version").replace("40Z", "40Z,2")
    with pytest.raises(knnbet.DataError, match="Upgrade knnbet"):
        read(write(later))


def test_a_new_list_does_not_outdate_the_history(write, monkeypatch):
    folder = write(RESULTS).parent
    knnbet.load(folder)
    write(LIST, "list.csv")
    write('{"some": "settings"}', "other.json")
    monkeypatch.delattr(history_reading, "_parse")
    assert len(knnbet.load(folder).files) == 2


def test_a_list_that_was_read_before_needs_no_pandas(write):
    folder = write(RESULTS).parent
    write(LIST, "list.csv")
    knnbet.load(folder).price_lists()[0].read()
    program = (
        "import sys, knnbet; knnbet.load(sys.argv[1]).price_lists()[0].read();"
        "assert 'pandas' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program, folder], check=False).returncode == 0


def test_check_says_what_a_list_holds(write, run):
    assert "1 list of prices: 1 price on 1 match from 1 book" in run("check", write(LIST)).text


def test_every_recording_is_read(real):
    lists = [source.read() for source in knnbet.load(real / "odds-api").price_lists()]
    assert len(lists) == 28
    faults = {omission.detail for prices in lists for omission in prices.omissions}
    assert faults == {'cannot read "1.0" in price as odds'}


def test_a_kick_off_wins_over_the_day_that_a_price_was_collected(write):
    path = write(
        LIST.replace("date,", "date,commence_time,").replace("\n2024", "\n2024-05-29,2024")
    )
    assert read_price_list(path, Reading()).numbers("kickoff").tolist() == [KICKOFF]
