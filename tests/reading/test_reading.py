import csv
import datetime as dt
import io
import os
import pickle
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knnbet
from knnbet import DataError
from knnbet.reading import limits
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading
from knnbet.reading.parsing import csv_tables

pytestmark = pytest.mark.filterwarnings("error")

HEADER = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR,B365H,B365D,B365A,WHH,WHD,WHA\n"
DATE_FORMS = [
    lambda d: d.isoformat(),
    lambda d: f"{d}T19:45:00Z",
    lambda d: f"{d:%d/%m/%y}",
    lambda d: f"{d.month}/{d.day}/{d.year} 7:45 PM",
    lambda d: f"{d:%d.%m.%Y}",
    lambda d: f"{d:%a} {d.day}th {d:%B %Y}",
    lambda d: f"{d:%b} {d.day}, {d.year}",
    lambda d: f"{d:%d-%b-%y}",
    lambda d: f"{d:%Y%m%d}",
    lambda d: str((d - dt.date(1899, 12, 30)).days),
]


def table_of(source, **options):
    return knnbet.load(source, **options).to_frame().astype({"date": str})


def reasons(source):
    return [(o.what, o.reason, o.line) for o in knnbet.load(source).omissions]


@settings(max_examples=80)
@given(
    date_form=st.sampled_from(DATE_FORMS),
    separator=st.sampled_from(",;\t"),
    decimal_comma=st.booleans(),
    percentages=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.lower, str.upper, lambda name: name.replace("_", " ").title()]),
    title=st.sampled_from([[], [["My results"], []], [["Date", "1 May"], ["", ""]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    rng=st.randoms(use_true_random=False),
)
def test_a_history_saved_in_any_ordinary_form_reads_the_same(
    write, league, date_form, separator, decimal_comma, percentages, encoding, line_end, case,
    title, quoting, rng,
):  # fmt: skip
    clean = league.iloc[:90].drop(columns="max_home_odds").round(2)
    clean = clean.replace({"Ashby": "Köln, 1. FC", "Dunmere": "NA"})
    cells = clean.astype(object).map(str)
    cells["date"] = [date_form(dt.date.fromisoformat(day)) for day in clean["date"]]
    if percentages:
        cells["truth"] = [f"{100 * share:.1f}%" for share in clean["truth"]]
    if decimal_comma:
        numeric = clean.select_dtypes("number").columns
        cells[numeric] = cells[numeric].map(lambda cell: cell.replace(".", ","))
    columns = rng.sample(list(clean), clean.shape[1])
    rows = [*cells[columns].to_numpy().tolist(), [], [""] * 3]
    rng.shuffle(rows)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([*title, list(map(case, columns)), *rows])

    history = knnbet.load(write(text.getvalue().encode(encoding)))
    expected = knnbet.load(clean)
    assert history.omissions == []
    assert history.days.tolist() == expected.days.tolist()
    for name in expected.columns:
        read = "numbers" if expected.is_numeric(name) else "texts"
        assert getattr(history, read)(name).tolist() == getattr(expected, read)(name).tolist()


@pytest.mark.parametrize("name", ["爹秸花哼", "Beşiktaş", "Зенит"])
def test_utf_8_is_never_mistaken_for_another_encoding(write, name):
    assert table_of(write(f"date,home,home_win\n2020-01-01,{name},1\n"))["home"][0] == name


def test_ragged_rows_stray_cells_and_padding_lose_no_match(write):
    path = write(
        HEADER.replace("\n", ",,\n")
        + "E0,13/08/05,Ash ,Oak,2,1,H,2\xa0,3.3,3.8,,,,,,,\n"
        + "E0,14/08/2005,Elm,Fir,0,0,D\n"
        + ",,,,,,,,,,,,,,#REF!\n,,,,\n"
        + "E0,06/08/05,Oak,ash,0,1,A\n"
    )
    table = table_of(path)
    assert table["date"].tolist() == ["2005-08-06", "2005-08-13", "2005-08-14"]
    assert table["home_odds"].fillna(0).tolist() == [0, 2, 0]
    assert table["home"].tolist() == ["Oak", "Ash", "Elm"]


@pytest.mark.parametrize("bad", ["0,0,0", "#,3.3,3.8", "8,3.75,4.33", "1.2,1.2,1.2"])
def test_a_bad_book_is_dropped_and_the_next_becomes_the_market(write, bad):
    path = write(f"{HEADER}E0,13/08/05,Ash,Oak,2,1,H,{bad},2.1,3.2,3.6\n")
    match = table_of(path).iloc[0]
    assert match[["home_odds", "b365_home_odds"]].dropna().to_dict() == {"home_odds": 2.1}
    assert {(what, line) for what, _, line in reasons(path)} == {("value", 2)}


def test_pinnacles_close_is_preferred_until_it_went_stale(write):
    header = "Div,Date,HomeTeam,AwayTeam,FTR,AvgH,AvgD,AvgA,AvgCH,AvgCD,AvgCA,PSCH,PSCD,PSCA\n"
    rows = (f"E0,{d}/07/2025,A{d},B{d},H,2,3.4,3.8,2.1,3.3,3.5,2.2,3.3,3.5\n" for d in (22, 23))
    assert table_of(write(header + "".join(rows)))["home_close"].tolist() == [2.2, 2.1]


def test_closing_odds_alone_are_the_market(write):
    table = table_of(write("date,home_win,AvgCH,AvgCD,AvgCA\n2020-01-01,1,2,3.4,3.8\n"))
    assert (table["home_odds"][0], "home_close" in table) == (2, False)


def test_book_prefixes_that_look_alike_are_told_apart(write):
    header = "date,home_win,VCH,VCD,VCA,BFH,BFD,BFA,BFDH,BFDD,BFDA,SOA\n"
    match = table_of(write(header + "2020-01-01,1,2,3.1,4,2,3.2,4,2,3.3,4,0.5\n")).iloc[0]
    draws = match[["vc_draw_odds", "bf_draw_odds", "bfd_draw_odds", "SOA"]]
    assert draws.tolist() == [3.1, 3.2, 3.3, 0.5]


@pytest.mark.parametrize("odds", ["150,-200", "+150,-200", "6/4,1/2"])
def test_american_and_fractional_odds(write, odds):
    table = table_of(write(f"date,home_win,home_odds,away_odds\n2020-01-01,1,{odds}\n"))
    assert table.loc[0, ["home_odds", "away_odds"]].tolist() == [2.5, 1.5]


def test_three_decimals_after_a_comma_are_decimals_in_such_a_file(write):
    path = write("date;home_win;x;crowd\n2020-01-01;1;1,909;12.500\n2020-01-02;0;0,5;800\n")
    assert table_of(path)[["x", "crowd"]].to_numpy().tolist() == [[1.909, 12500], [0.5, 800]]


def test_day_and_month_are_never_guessed(write):
    path = write("date,home_win\n01/02/2024,1\n03/04/2024,0\n")
    with pytest.raises(DataError, match=r"1 February 2024 or 2 January 2024.*dates=.day-first"):
        knnbet.load(path)
    assert table_of(path, dates="month-first")["date"].tolist() == ["2024-01-02", "2024-03-04"]
    assert table_of(path, dates="day-first")["date"].tolist() == ["2024-02-01", "2024-04-03"]


def test_a_publishers_short_list_is_day_first_unless_it_was_saved_again(write):
    assert table_of(write(HEADER + "E0,06/02/2019,A,B\n"))["date"][0] == "2019-02-06"
    with pytest.raises(DataError, match="`dates="):
        knnbet.load(write(HEADER + "E0,2/6/2019,A,B\n"))


def test_a_file_with_both_orders_is_refused(write):
    with pytest.raises(DataError, match="has the month first"):
        knnbet.load(write("date,home_win\n13/02/2024,1\n02/14/2024,0\n01/02/2024,1\n"))


def test_a_row_without_a_readable_date_is_left_out_and_named(write):
    history = knnbet.load(write("date,home_win\n2024-01-01,1\n31/13/2024,0\n,1\n"))
    assert len(history) == 1
    assert str(history.omissions[0]).endswith('line 3: cannot read "31/13/2024" as a date')
    assert history.omissions[1].line == 4


def test_seasons_pasted_together_keep_their_own_headers(write):
    path = write("Date,FTHG,FTAG\n2020-01-01,2,0\nReferee,date,FTAG,FTHG\nSmith,2021-01-01,2,0\n")
    assert table_of(path)["result"].tolist() == ["H", "A"]


def test_an_unclosed_quote_cannot_swallow_rows(write):
    with pytest.raises(DataError, match="line 2: a quotation mark"):
        knnbet.load(write('date,home,home_win\n2020-01-01,"Ash,1\n2020-01-02,Oak,0\n'))


@pytest.mark.parametrize(
    "columns", ["result\nH\nd\nAway", "result\n1\nX\n2", "score\n2-1\n0:0\n0 - 3"]
)
def test_results_in_any_spelling(write, columns):
    dates = ["date", "2020-01-01", "2020-01-02", "2020-01-03"]
    path = write("\n".join(map(",".join, zip(dates, columns.split("\n"), strict=True))))
    assert table_of(path)["result"].tolist() == ["H", "D", "A"]


def test_an_unplayed_match_listed_as_nil_nil_has_no_result(write):
    path = write("date,status,FTHG,FTAG\n2020-01-01,complete,0,0\n2020-01-02,incomplete,0,0\n")
    assert knnbet.load(path).played.tolist() == [True, False]


def test_an_html_page_is_passed_over_unless_it_is_the_only_file(write):
    page = write("<!DOCTYPE HTML><html>Not found</html>", "season/bad.csv")
    with pytest.raises(DataError, match="HTML page"):
        knnbet.load(page)
    write("date,home_win\n2020-01-01,1\n", "season/good.csv")
    assert [o.file for o in knnbet.load(page.parent).omissions] == [str(page)]


def test_a_workbook_is_read_sheet_by_sheet_without_its_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for day, name in enumerate(["E0", "E1"], 1):
        sheet = book.create_sheet(name)
        for row in (["Title"], ["Date", "Home", "Away", "FTHG", "FTAG"]):
            sheet.append(row)
        sheet.append([dt.datetime(2020, 2, day, 15), 1860, "Oak", 2, 1])
    book.save(tmp_path / "all.xlsx")
    table = table_of(tmp_path / "all.xlsx")
    assert table["date"].tolist() == ["2020-02-01", "2020-02-02"]
    assert table["home"].tolist() == ["1860", "1860"]


def test_any_layout_can_be_named(write):
    path = write("when,a,b,ga,gb\n2020-01-01,Ash,Oak,0,1\n")
    with pytest.raises(DataError, match=r'`columns={"date": "when", "home": "a", "away": "b"'):
        knnbet.load(path)
    names = {"date": "when", "home": "a", "away": "b", "home_goals": "ga", "away_goals": "gb"}
    assert table_of(path, columns=names).loc[0, ["home", "result"]].tolist() == ["Ash", "A"]
    with pytest.raises(DataError, match='no file has a column "gc"'):
        knnbet.load(path, columns=names | {"away_goals": "gc"})


def test_a_dataframe_may_hold_timestamps_and_gaps():
    dates = pd.to_datetime(["2020-01-02", None, "2020-01-01"])
    table = table_of(pd.DataFrame({"Date": dates, "home_win": [True, True, False], "x": np.nan}))
    assert table[["date", "home_win"]].to_numpy().tolist() == [["2020-01-01", 0], ["2020-01-02", 1]]


def test_a_history_is_read_only(league):
    with pytest.raises(ValueError, match="read-only"):
        knnbet.load(league).days[0] = 0


class TestLimits:
    def test_a_long_line(self, write):
        with pytest.raises(DataError, match="1,000,000 bytes in a line"):
            knnbet.load(write("date,home_win\n" + "x" * 1_000_001))

    def test_too_many_rows(self, write):
        with pytest.raises(DataError, match="10,000,000 rows"):
            knnbet.load(write("date,home_win\n" + "1\n" * 10_000_001))

    def test_too_many_columns(self, write):
        with pytest.raises(DataError, match="2,000 columns"):
            knnbet.load(write("date," + ",".join(f"x{n}" for n in range(2000))))

    def test_a_workbook_with_one_far_cell(self, tmp_path):
        book = openpyxl.Workbook()
        book.active["A1"] = book.active["XFD1048576"] = "date"
        book.save(tmp_path / "far.xlsx")
        with pytest.raises(DataError, match="cells in a workbook"):
            knnbet.load(tmp_path / "far.xlsx")

    def test_a_workbook_that_unpacks_too_large(self, tmp_path, monkeypatch):
        monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
        with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/sharedStrings.xml", " " * 1001)
        with pytest.raises(DataError, match="when unpacked"):
            knnbet.load(tmp_path / "big.xlsx")


def test_a_comma_in_text_does_not_make_decimals_into_thousands(write):
    path = write("date;home_win;x;venue;home_goal_minutes\n2020-01-01;1;1.250;Leeds, UK;12,45\n")
    assert table_of(path)["x"][0] == 1.25


def test_wins_draws_and_losses_do_not_become_a_history_of_draws(write):
    path = write("date,result\n2020-01-01,W\n2020-01-02,D\n2020-01-03,L\n")
    assert not knnbet.load(path).played.any()
    assert table_of(path, columns={"home_win": "result"})["home_win"].tolist() == [1, 0, 0]


def test_a_two_digit_year_that_may_come_first_is_not_guessed(write):
    with pytest.raises(DataError, match="may have its year first"):
        knnbet.load(write("date,home_win\n24-01-15,1\n24-02-03,0\n"))


def test_a_books_home_price_alone_is_kept_as_a_price(write):
    table = table_of(write("date,home_win,B365H,PD,PA\n2020-01-01,1,2.1,-4,0\n"))
    assert table.loc[0, ["b365_home_odds", "PD", "PA"]].tolist() == [2.1, -4, 0]
    assert "home_odds" not in table


@settings(max_examples=150)
@given(
    rows=st.lists(st.lists(st.text('a1 ,;"\n', max_size=4), max_size=4), max_size=6),
    separator=st.sampled_from(",;"),
)
def test_cells_and_lines_are_those_that_the_csv_module_wrote(write, rows, separator):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(["date", "home", "away"])
    lines = []
    for row in rows:
        lines.append(text.getvalue().count("\n") + 1)
        writer.writerow(["soon", *row])
    listed = read_fixtures(write(text.getvalue()), Reading())
    assert listed.as_written["away"].tolist() == [[*row, "", ""][1].strip() for row in rows]
    said = [omission for _, omission in listed.fixtures.remarks]
    assert [o.line for o in said if o.column == "date"] == lines
    overlong = [line for line, row in zip(lines, rows, strict=True) if "".join(row[2:]).strip()]
    assert [o.line for o in said if o.column != "date"] == overlong


def test_a_stray_quote_is_not_closed_by_a_later_quoted_cell(write):
    with pytest.raises(DataError, match="line 2: a quotation mark"):
        knnbet.load(write('date,home,home_win\n2020-01-01,"Ash,1\n2020-01-02,"Oak",0\n'))


@pytest.mark.parametrize("cells_at_a_time", [4, 1000])
@pytest.mark.parametrize("stray", ["oops", "inf", "True"])
def test_a_stray_word_among_numbers_is_reported(write, monkeypatch, cells_at_a_time, stray):
    monkeypatch.setattr(csv_tables, "_CELLS_AT_A_TIME", cells_at_a_time)
    cells = [1, 2.5, "n/a", 4, 5, 6, 7, 8, 9, stray]
    rows = (f"2020-01-{10 + day},1,{cell},TRUE\n" for day, cell in enumerate(cells))
    history = knnbet.load(write("date,home_win,x,cup\n" + "".join(rows)))
    np.testing.assert_array_equal(history.columns["x"], [1, 2.5, np.nan, *range(4, 10), np.nan])
    assert set(history.texts("cup")) == {"TRUE"}
    assert [(o.line, o.detail) for o in history.omissions] == [
        (11, f'cannot read "{stray}" in x as a number')
    ]


def test_a_users_own_column_of_prices_keeps_its_signs(write):
    path = write("date,home_win,mine\n2020-01-01,1,+150\n2020-01-02,1,150\n2020-01-03,0,-200\n")
    assert knnbet.load(path).prices("mine").tolist() == [2.5, 150, 1.5]


def test_files_with_one_header_keep_their_own_spellings_and_lines(write):
    commas = write("date;home_win;x\n13/01/2020;1;1.250\n01/02/2020;1;0,5\n", "a.csv")
    points = write("date;home_win;x\n03/13/2020;1;1.250\nsoon;0;1\n04/01/2020;1;0.5\n", "b.csv")
    history = knnbet.load([commas, points])
    assert history.numbers("x").tolist() == [1250, 0.5, 1.25, 0.5]
    assert history.to_frame().date.dt.strftime("%m-%d").tolist() == [
        "01-13",
        "02-01",
        "03-13",
        "04-01",
    ]
    assert [(o.file, o.line) for o in history.omissions] == [(str(points), 3)]


def test_fixtures_keep_their_cells_as_written(write):
    listed = read_fixtures(write("home,away,code\n\n1860,Oak,007\n"), Reading())
    assert [column[0] for column in listed.as_written.values()] == ["1860", "Oak", "007"]
    assert (listed.rows, listed.fixtures.numbers("code")[0]) == ([1], 7)


def test_a_dataframes_numbers_and_dates_come_in_exactly_and_it_is_left_alone():
    dates = pd.to_datetime(["2020-01-02 23:30", "2020-01-03 00:10"]).tz_localize("Etc/GMT+5")
    x = [0.1 + 0.2, 1 / 3]
    frame = pd.DataFrame({"date": dates, "home_win": [1, 0], "x": x, "home_odds": [150, -200]})
    before = frame.copy()
    assert table_of(frame)[["date", "time", "x", "home_odds"]].to_numpy().tolist() == [
        ["2020-01-02", "23:30:00-05:00", x[0], 2.5],
        ["2020-01-03", "00:10:00-05:00", x[1], 1.5],
    ]
    assert read_fixtures(frame, Reading()).as_written["x"].tolist() == x
    assert frame.equals(before)


def test_teams_may_be_a_dataframes_index_and_a_column_may_hold_lists():
    row = {"date": "2020-01-01", "home": "Ash", "away": "Oak", "home_win": 1, "tags": [["a"]]}
    table = table_of(pd.DataFrame(row).set_index(["home", "away"]))
    assert table.loc[0, ["home", "away", "home_win"]].tolist() == ["Ash", "Oak", 1]


def test_a_history_that_was_used_can_be_pickled(league):
    history, match = knnbet.load(league), {"home": "Ashby", "away": "Dunmere"}
    expected = knnbet.predict(history, **match).probability
    assert knnbet.predict(pickle.loads(pickle.dumps(history)), **match).probability == expected


def test_a_pattern_that_the_shell_left_alone_is_expanded(write):
    files = [write(f"date,home_win\n2020-01-0{n},1\n", f"[old]/{n}.csv") for n in (1, 2)]
    assert knnbet.load(files[0].with_name("*.csv")).files == tuple(files)
    with pytest.raises(DataError, match="no such file"):
        knnbet.load(files[0].with_name("*.xlsx"))


def test_files_are_told_apart_on_a_drive_without_inodes(write, monkeypatch):
    files = [write(f"date,home_win\n2020-01-0{n},1\n", f"{n}.csv") for n in (1, 2)]

    def stat(path, **_):
        real = os.stat(path)  # noqa: PTH116
        fields = {name: getattr(real, name) for name in dir(real) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ino": 0})

    monkeypatch.setattr(Path, "stat", stat)
    assert knnbet.load([files[0].parent, files[0]]).files == tuple(files)
