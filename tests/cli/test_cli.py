import io
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import KNNBET, ROOT
from rich.cells import cell_len
from rich.text import Text

import knnbet
from knnbet.cli.commands import COMMANDS
from knnbet.cli.flags import with_flags
from knnbet.cli.output import table_text
from knnbet.cli.text import layout
from knnbet.csv_export import csv_text
from knnbet.messages import option
from knnbet.pricing.sheet import COLUMNS
from knnbet.sources.simulation import sample_league

MATCH = "--home Ashby --away Dunmere --date 2026-02-14"
ODDS = "--home-odds 2.0 --draw-odds 3.5 --away-odds 3.9"
ODD_NAMES = {
    "Ashby": "=1+1",
    "Penmoor": "[red]x[/]",
    "Saltmarsh": "\x1b[2Jgone",
    "Thornlea": "東京 FC",
}


def test_predict_score_and_the_api_agree_in_every_format(run, sample, sample_fixtures):
    frame = knnbet.score(sample_fixtures, sample)[list(COLUMNS)]
    scoring = ("score", sample_fixtures, "--history", sample, "--format")
    from_csv = pd.read_csv(io.StringIO(run(*scoring, "csv").out))
    from_json = run(*scoring, "json").json
    assert tuple(from_csv.columns[: len(COLUMNS)]) == COLUMNS
    assert from_csv.probability.tolist() == pytest.approx(frame.probability.tolist(), abs=1e-8)
    assert [row["ev"] for row in from_json] == frame.ev.tolist()

    row = from_json[3]
    typed = [
        f"--{n.replace('_', '-')} {row[n]}"
        for n in ("home", "away", "date", "home_odds", "draw_odds", "away_odds")
    ]
    answer = run("predict --format json --history", sample, *typed).json | {"league": row["league"]}
    assert {name: answer[name] for name in COLUMNS} == {name: row[name] for name in COLUMNS}
    assert len(answer["nearest"]) == answer["neighbours"]


@pytest.mark.parametrize("form", ["table", "csv", "json"])
@pytest.mark.parametrize(
    "command",
    [
        f"predict {MATCH} {ODDS} --price 2.1 --side lay --bankroll 500",
        f"predict {MATCH} {ODDS} --target result",
        f"predict {MATCH} --target total_goals -k 1",
        f"predict {MATCH} --target away --feature elo",
        f"predict {ODDS} --minute 45 --score 4-0 --price 1.01",
        "score FIXTURES --target result --book market --bankroll 100",
        "score FIXTURES --target total_goals",
        "score FIXTURES --target all --target home-0.25 --book max --bankroll 1000 --day sun",
        f"predict {MATCH} {ODDS} --target all --bankroll 100",
        f"predict {MATCH} {ODDS} --target all --minute 80 --score 2-2",
        f"predict {MATCH} {ODDS} --target away_under1.25 --price 1.5",
        "backtest --from 2025-07-01 --target under2.25",
        "backtest --from 2025-07-01 --odds-taken late",
        "backtest --from 2025-07-01 --book max --bankroll 1000",
        "backtest --from 2025-07-01 --target result",
        "backtest --from 2025-07-01 --target total_goals",
        "tune --feature market --feature drift",
        "tune --target result --until 2022-07-01",
        "backtest --target result --minute 45",
        "check",
    ],
)
def test_output_fits_80_columns_of_ascii(run, sample, sample_fixtures, command, form):
    words = [sample_fixtures if word == "FIXTURES" else word for word in command.split()]
    outcome = run(*words, "--history", sample, "--format", form)
    assert (outcome.code, outcome.err, outcome.out.isascii()) == (0, "", True)
    assert "nan" not in outcome.out.lower()
    if form == "table":
        assert max(map(len, outcome.out.splitlines())) <= 80
        assert " \n" not in outcome.out
    elif form == "json":
        assert outcome.json


def test_the_sheet_has_its_staked_bets_and_its_totals(run, sample, sample_fixtures):
    sheet = knnbet.score(sample_fixtures, sample, books="max", bankroll=1000)
    lines = run("score", sample_fixtures, "--book max --bankroll 1000 --history", sample).out
    assert f"Total stake {sheet.stake.sum():.2f}" in lines
    assert [f"{team} to win" in lines for team in sheet.home] == (sheet.stake > 0).tolist()
    assert run("score", sample_fixtures, "--commission 20% --history", sample).out.startswith(
        "No value today"
    )


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("predict --history nowhere.csv", 1, "no such file"),
        ("predict", 2, "knnbet fetch"),
        ("predict --home Ashbee --away Dunmere --history SAMPLE", 1, 'Did you mean "Ashby"'),
        (f"predict {MATCH} --history SAMPLE --home-odds 1", 2, "--home-odds"),
        (f"predict {MATCH} --history SAMPLE --price nan", 2, "--price"),
        (f"predict {MATCH} --history SAMPLE --commission 100%", 2, "under 100%"),
        (f"predict {MATCH} --history SAMPLE -k many", 2, "-k"),
        (f"predict {MATCH} --history SAMPLE --value x", 2, "NAME=X"),
        (f"predict {MATCH} --history SAMPLE --minute 60", 2, "--score"),
        (f"predict {MATCH} --history SAMPLE -o no/such/folder.csv", 1, "cannot write"),
        ("score --history SAMPLE", 1, "no matches from today on"),
        ("backtest --history SAMPLE --from 2040-01-01", 1, "the history runs from"),
        ("tune --history SAMPLE --until 2020-09-01", 1, "at least 100"),
        ("ev --price 2", 2, "--probability"),
        ("ev --price 2 --wins 6 --neighbours 5", 2, "--wins"),
        ("fetch XX", 2, "Choose from"),
        ("ev --side both", 2, "'--side': 'both' is not one of 'back', 'lay'"),
        ("ev --prise 2", 2, "--price"),
        ("ev --price", 2, "--price"),
        ("fetch", 2, "LEAGUE"),
        ("--show-completion csh", 2, "'bash'"),
        ("wager", 2, "No such command"),
    ],
)
def test_bad_input_gets_one_clear_line(run, sample, command, code, message):
    outcome = run(*(sample if word == "SAMPLE" else word for word in command.split()))
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (code, "", 1)
    assert outcome.err.startswith("error: ")
    assert message in outcome.err


def test_the_history_can_come_from_the_environment(run, sample, monkeypatch):
    monkeypatch.setenv("KNNBET_HISTORY", str(sample))
    assert run("check --format json").json["played"] == len(pd.read_csv(sample))


def test_what_was_left_out_is_one_line_elsewhere_and_in_full_from_check(run, write, sample):
    path = write(sample.read_text() + "someday,X,Ash,Oak,1,0\n" * 2)
    assert run("predict", ODDS, "--history", path).err == (
        "warning: left out 2 rows; `knnbet check` lists them\n"
    )
    assert "2 rows: no readable date matches.csv, lines 2162-2163" in run("check", path).text


def test_the_clean_table_gives_the_same_forecasts(run, write, league, tmp_path):
    messy = league.replace(ODD_NAMES | {"Saltmarsh": "Salt"}).rename(
        columns={f"{pick}_odds": f"B365{pick[0].upper()}" for pick in ("home", "draw", "away")}
    )
    messy = messy.round(12)  # pandas 2 can misread the last bit of a number with 17 digits.
    path = write(messy.sample(frac=1, random_state=0).to_csv(index=False, sep=";", decimal=","))
    assert run("check", path, "-o", tmp_path / "clean.csv").code == 0
    for options in ({}, {"features": ["signal", "truth"]}):
        before, after = (knnbet.backtest(p, **options).rows for p in (path, tmp_path / "clean.csv"))
        pd.testing.assert_frame_equal(before, after, check_exact=True)


def test_users_text_stays_text(run, write, sample, sample_fixtures):
    history = write(pd.read_csv(sample).replace(ODD_NAMES), "history.csv")
    fixtures = (
        pd.read_csv(sample_fixtures).replace(ODD_NAMES).assign(**{"@mine": -1.5, "tip": "-2+3"})
    )
    scoring = ("score", write(fixtures), "--history", history)
    table, text = run(*scoring).out, run(*scoring, "--format csv").out
    assert "\x1b" not in table + text
    assert "[red]x[/] v =1+1" in table
    written = pd.read_csv(io.StringIO(text))
    assert "'=1+1" in set(written.away)
    assert (set(written["'@mine"]), set(written.tip)) == ({-1.5}, {"'-2+3"})


def test_an_input_is_never_written_over(run, write, sample, sample_fixtures, tmp_path):
    history, fixtures = write(sample.read_text(), "in/h.csv"), write(sample_fixtures.read_text())
    (link := tmp_path / "link.csv").symlink_to(history)
    for target in (history, fixtures, link):
        assert run("score", fixtures, "--history", history.parent, "-o", target).code == 2
    assert run("backtest --history", history, "--report", history).code == 2
    assert (history.read_text(), fixtures.read_text()) == (
        sample.read_text(),
        sample_fixtures.read_text(),
    )


def test_an_interrupted_write_leaves_the_old_file(run, write, monkeypatch):
    path = write("old", "out/answer.csv")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pathlib.Path.replace", interrupt)
    assert run("ev --probability 0.6 --price 2 -o", path) == (130, "", "")
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_an_ascii_terminal_gets_escapes_and_no_crash(write, sample):
    history = write(pd.read_csv(sample).replace({"Simulated 1": "Süper Lig"}))
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"S\\xfcper" in subprocess.check_output([*KNNBET, "check", history], env=environment)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("ev --probability 0.6 --price 2 --format csv", {"numpy", "rich"}),
        ("ev --probability 0.6 --price 2", {"numpy", "pandas"}),
        ("--help", {"numpy", "pandas"}),
        ("demo", {"numba", "matplotlib", "scipy", "sklearn", "httpx"}),
    ],
)
def test_light_commands_load_nothing_heavy(command, unwanted):
    traced = [sys.executable, "-X", "importtime", "-m", "knnbet", *command.split()]
    log = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "knnbet.cli" in loaded
    assert not loaded & unwanted


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_and_has_an_example(run, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    outcome = run(command, "--help")
    lines = Text.from_ansi(outcome.out).plain.splitlines()
    assert outcome.code == 0
    assert any(line.startswith(f"   knnbet {command}") for line in lines)
    assert max(map(len, lines)) <= 80
    assert "\N{HORIZONTAL ELLIPSIS}" not in outcome.out


def test_the_version_and_the_list_of_commands(run):
    assert run("--version") == (0, f"knnbet {knnbet.__version__}\n", "")
    assert run().code == 0
    assert all(command in run().out for command in COMMANDS)


def test_a_text_file_holds_what_is_printed_and_a_terminal_only_adds_colour(
    run, tmp_path, monkeypatch
):
    bet, path = "ev --wins 3 --neighbours 5 --price +150", tmp_path / "answer.txt"
    piped = run(bet).out
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    on_a_terminal = run(bet).out
    assert run(bet, "-o", path).code == 0
    assert path.read_text() == piped == re.sub(r"\x1b\[[\d;]*m", "", on_a_terminal)
    assert on_a_terminal != piped


@pytest.mark.parametrize("figures", range(1, 12))
@pytest.mark.parametrize("name", ["Borussia " * 12, "東京" * 30])
def test_a_table_shortens_names_and_never_figures(name, figures):
    row = [f"{place + 1},000,000" for place in range(figures)]
    table = layout.table([["Match", *["EV"] * figures], [name, *row]])
    _, line = layout.rendered([table]).splitlines()
    shortened, rest = line.split("~")
    assert name.startswith(shortened.rstrip())
    assert rest.split() == row
    assert cell_len(line) <= max(80, 7 + len(" ".join(["", *row])))


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (option("home_odds"), "--home-odds"),
        (f"{option('k')}, {option('start')} or {option('end')}", "-k, --from or --to"),
        (option("k", 5), "-k 5"),
        (option("books"), "--book"),
        (option("dates", "day-first"), "--dates day-first"),
        (option("columns", {"home": "a", "away": "b c"}), "--column home=a --column 'away=b c'"),
        (option("columns", {"home": '`"$x'}), """--column 'home=`"$x'"""),
        (option("features", ["elo", "my_*"]), "--feature elo --feature 'my_*'"),
        (option("values", {"x": "NUMBER"}), "--value x=NUMBER"),
        (
            f'no team "5"". Add {option("dates", "day-first")}',
            'no team "5"". Add --dates day-first',
        ),
        ("`knnbet check` lists `them`, `k=?`", "`knnbet check` lists `them`, `k=?`"),
        (f'no team "the `price` men" for {option("home")}', 'no team "the `price` men" for --home'),
    ],
)
def test_keywords_are_shown_as_flags(message, shown):
    assert with_flags(message) == shown


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_rows_note_names_flags_and_its_other_cells_are_left_alone(form):
    table = {"note": np.array([f"add {option('home_odds')}"]), "mine": np.array([option("k")])}
    text = "".join(table_text(table, form))
    assert ("add --home-odds" in text, "`k`" in text) == (True, True)


def test_an_error_names_flags(run):
    assert run("fetch E0 --base-url nowhere --season 1").err.startswith('error: --season "1"')


def test_the_demo_says_that_it_is_simulated_and_data_holds_its_league(run):
    assert run("demo").out.startswith("SIMULATED")
    for name, table in zip(("history", "fixtures"), sample_league(), strict=True):
        assert (ROOT / "data" / f"simulated_{name}.csv").read_text() == csv_text(table)


def test_the_api_prints_nothing(capsys, write, sample):
    knnbet.backtest([sample, write("<html>")])
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_long_work_shows_a_progress_bar_only_on_a_terminal(run, sample, monkeypatch, on_a_terminal):
    monkeypatch.setattr("knnbet.cli.output._QUIET_SECONDS", -1)
    monkeypatch.setattr("sys.stderr.isatty", lambda: on_a_terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert ("Forecasting" in run("backtest --history", sample).err) == on_a_terminal


@pytest.mark.parametrize("rows", [0, 10])
def test_rows_are_written_whole_across_blocks(
    run, write, sample, sample_fixtures, monkeypatch, rows
):
    monkeypatch.setattr("knnbet.csv_export._BLOCK_ROWS", 3)
    fixtures = pd.read_csv(sample_fixtures)[:rows]
    scoring = ("score", write(fixtures), "--history", sample, "--format")
    assert [row["home"] for row in run(*scoring, "json").json] == fixtures.home.tolist()
    assert (
        pd.read_csv(io.StringIO(run(*scoring, "csv").out)).home.tolist() == fixtures.home.tolist()
    )


def test_a_publishers_usual_blanks_get_no_warning_but_a_lost_score_does(run, write, sample):
    frame = pd.read_csv(sample).astype(object)
    frame.loc[:5, "max_home_odds"] = "#"
    assert run("predict", ODDS, "--history", write(frame)).err == ""
    frame.loc[9, "home_goals"] = "two"
    assert "left out" in run("predict", ODDS, "--history", write(frame)).err


def test_a_repeated_option_is_refused(run):
    outcome = run("ev --probability 50% --probability 52% --price 3.8")
    assert (outcome.code, "--probability" in outcome.err) == (2, True)


def test_a_card_stakes_nothing(run, sample):
    card = run(f"predict {MATCH} --target all --format csv --history", sample).out
    assert "stake" not in card.splitlines()[0].split(",")


def test_teams_and_odds_can_be_given_shortly(run, sample):
    teams, options = "Ashby Dunmere", ("--date 2026-06-01 --format json --history", sample)
    long = "--home Ashby --away Dunmere --home-odds 2 --draw-odds 3.4 --away-odds 3.8"
    short = run("predict", teams, "--odds 2 3.4 3.8", *options)
    assert short.json == run("predict", long, *options).json


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/stdin")
def test_names_can_come_through_a_pipe(sample, write):
    fixtures = write("date,home,away\n2026-06-01,The Reds,Dunmere\n")
    command = [*KNNBET, "score", fixtures, "--history", sample, "--names", "/dev/stdin"]
    names = "name,club\nThe Reds,Ashby\n"
    done = subprocess.run(
        [*command, "--format", "csv"], input=names, capture_output=True, text=True
    )
    assert "Ashby,Dunmere" in done.stdout, done.stderr
