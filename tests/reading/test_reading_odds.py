"""Which odds are kept, under which names, and when they were taken."""

import pandas as pd
import pytest

import knnbet
from knnbet import DataError
from knnbet.matches.books import UNREADABLE
from knnbet.reading.fixtures import read_fixtures
from knnbet.reading.inputs import Reading

MATCH = "Div,Date,HomeTeam,AwayTeam,FTR"


@pytest.fixture
def file(write):
    """A football-data.co.uk file with these columns, and a match a week from 13 July 2025."""

    def file(header, *rows, name="matches.csv"):
        days = pd.date_range("2025-07-13", periods=len(rows), freq="7D")
        lines = (f"E0,{day:%d/%m/%Y},A,B,H,{row}\n" for day, row in zip(days, rows, strict=True))
        return write(f"{MATCH},{header}\n" + "".join(lines), name)

    return file


def cells(source, *names):
    """Each row's values in some columns, with 0 for a missing number."""
    frame = knnbet.load(source).to_frame().reindex(columns=list(names))
    return frame.fillna(0).to_numpy().tolist()


def left_out(source):
    return [(o.line, o.column) for o in knnbet.load(source).omissions]


def test_any_selection_may_have_odds_of_its_own(file):
    header = "b365_over2.25_odds,b365_under2.25_odds,ps_home-1_odds,ps_away+1_odds,Home DNB odds"
    path = file(f"{header},score2-1_odds,odds", "1.9,2,2.1,1.8,1.4,17/2,long")
    names = ["under2.25_odds", "away+1_odds", "home+1_odds", "home+0_odds", "score2-1_odds"]
    assert cells(path, *names) == [[2, 1.8, 0, 1.4, 9.5]]
    assert left_out(path) == []


def test_other_exchanges_are_known_by_name(file):
    path = file("smarkets_home_odds,Matchbook_H,BDQ_home_odds", "2.1,2.2,2.3")
    assert cells(path, "smk_home_odds", "mb_home_odds", "bdq_home_odds") == [[2.1, 2.2, 2.3]]


def test_a_two_way_book_is_checked_though_it_has_no_draw_column(file):
    path = file("bet365_H,bet365_A", "1.8,2.05", "2.8,3.9")
    assert cells(path, "home_odds", "b365_home_odds") == [[1.8, 1.8], [0, 0]]
    assert left_out(path) == [(3, "b365_home_odds")]


def test_an_exchange_that_adds_up_to_too_little_is_dropped_but_an_empty_one_is_a_price(file):
    path = file("BFEH,BFED,BFEA", "4,4,4", "2,2,2", "3,,")
    assert cells(path, "home_odds", "bfe_home_odds") == [[0, 0], [0, 2], [0, 3]]


def test_pinnacles_stale_prices_are_dropped_without_a_list(file):
    path = file("PSH,PSD,PSA,PSCH,PSCD,PSCA", *["2,3.5,4,2.1,3.4,3.9"] * 3, "9,9,9,9,9,9")
    kept = cells(path, "home_odds", "ps_home_odds", "home_close")
    assert kept == [[2, 2, 2.1], [2, 2, 2.1], [0, 0, 0], [0, 0, 0]]
    assert left_out(path) == []


def test_the_main_books_closing_odds_are_kept_in_a_history_only(file):
    header = "AvgH,AvgD,AvgA,B365CH,B365CD,B365CA,WHCH,WHCD,WHCA,MaxCH"
    path = file(header, "2,3.4,3.8,2.1,3.3,3.5,2.2,3.3,3.3,2.3", "2,3.4,3.8,9,9,9,2.2,3.3,3.3,2.3")
    names = ["home_close", "b365_home_close", "wh_home_close", "max_home_close"]
    assert cells(path, *names) == [[2.1, 2.1, 0, 2.3], [2.2, 0, 0, 2.3]]
    assert not any(map(read_fixtures(path, Reading()).fixtures.find, names))


def test_each_row_says_when_its_odds_were_taken_even_after_a_round_trip(file, run, tmp_path):
    rows = ["2,3.4,3.8,2.1,3.3,3.5", ",,,2.1,3.3,3.5", ",,,,,"]
    path, saved = file("AvgH,AvgD,AvgA,AvgCH,AvgCD,AvgCA", *rows), tmp_path / "clean.csv"
    assert run("check", path, "--output", saved).code == 0
    for source in (path, saved, [path, saved]):
        found = cells(source, "home_odds", "home_close", "odds_taken")
        assert found == [[2, 2.1, "early"], [2.1, 0, "late"], [0, 0, ""]]


def test_closing_odds_never_pass_for_a_rows_early_odds_in_another_market(file):
    path = file("AvgH,AvgD,AvgA,AvgC>2.5,AvgC<2.5", "2,3.4,3.8,1.9,1.9")
    assert cells(path, "over2.5_odds", "over2.5_close", "odds_taken") == [[0, 1.9, "early"]]


def test_late_odds_become_the_close_where_another_file_has_earlier_ones(file):
    late = file("PSCH,PSCD,PSCA", "3,3.4,2.5", "3,3.4,2.5", name="late.csv")
    own = file("home_odds,draw_odds,away_odds", "2,3.4,3.8", ",,", name="own.csv")
    names = ["home_odds", "ps_home_odds", "home_close", "ps_home_close", "odds_taken"]
    assert cells(own, "odds_taken") == [[0], [0]]
    for files in ([late, own], [own, late]):
        assert cells(files, *names) == [[2, 0, 3, 3, "early"], [3, 3, 0, 0, "late"]]


def test_a_file_may_say_when_its_odds_were_taken(file):
    path = file("B365H,Odds Taken", "2,LATE", "2,", "2,Friday")
    assert cells(path, "odds_taken") == [["late"], ["early"], [""]]
    assert left_out(path) == [(4, "odds_taken")]
    assert read_fixtures(path, Reading()).fixtures.faults == {
        2: 'cannot read "Friday" in Odds Taken as early or late. Correct the cell'
    }


def test_asian_handicaps_are_a_two_way_market_on_the_rows_line(file):
    header = "AHh,AvgAHH,AvgAHA,PAHH,PAHA,AHCh,PCAHH,PCAHA,MaxCAHH,B365H"
    early, closing = "1.9,1.95,1.93,1.99", "2.05,1.87,2.1"
    path = file(header, f"-0.75,{early},-1,{closing},2", f"-0.3,{early},+0.5,{closing},2")
    names = ["handicap", "home_ah_odds", "ps_away_ah_odds", "handicap_close", "away_ah_close"]
    assert cells(path, *names, "max_home_ah_close") == [
        [-0.75, 1.9, 1.99, -1, 1.87, 2.1],
        [0, 0, 0, 0.5, 1.87, 2.1],
    ]
    assert left_out(path) == [(3, "handicap")]


def test_a_books_handicap_prices_count_only_on_the_rows_line(file):
    header = "BbAHh,GBAHH,GBAHA,GBAH,B365AHH,B365AHA,B365AH"
    path = file(header, "-0.5,1.8,2,-0.5,2.1,1.8,-0.75", ",1.8,2,-0.5,2.1,1.8,-0.75")
    names = ["handicap", "home_ah_odds", "gb_home_ah_odds", "b365_home_ah_odds", "B365AH"]
    assert cells(path, *names) == [[-0.5, 1.8, 1.8, 0, 0], [-0.75, 2.1, 0, 2.1, 0]]


def test_a_line_and_its_prices_are_pooled_together(file):
    one = file("AHh,B365AHH,B365AHA,a,b,c,d,e", "-1,2.1,1.8,1,1,1,1,1", name="one.csv")
    two = file("AHh,AvgAHH,AvgAHA,PAHH,PAHA", "-0.5,1.8,2,1.85,2.05", name="two.csv")
    late = file("AHCh,AvgCAHH,AvgCAHA", "-0.25,1.7,2.2", name="late.csv")
    names = ["handicap", "home_ah_odds", "b365_home_ah_odds", "handicap_close", "home_ah_close"]
    assert cells(late, *names) == [[-0.25, 1.7, 0, 0, 0]]
    assert cells([one, two, late], *names) == [[-0.5, 1.8, 0, -0.25, 1.7]]


def test_a_commission_is_read_as_the_option_is(file):
    path = file("Commission,side,book", *(f"{c},lay,365" for c in ("5%", "0.05", "30%", "5", "")))
    fixtures = read_fixtures(path, Reading()).fixtures
    assert fixtures.columns["commission"][:4].tolist() == [0.05, 0.05, UNREADABLE, UNREADABLE]
    assert fixtures.faults == {
        2: 'cannot read "30%" in Commission as a rate such as 5%. Correct the cell',
        3: 'cannot read "5" in Commission as a rate such as 5%. Correct the cell',
    }
    assert fixtures.columns["book"].used == ["365"]


def test_knnbets_own_output_is_no_part_of_a_history(run, sample, sample_fixtures, tmp_path):
    scored, tested = tmp_path / "scored.csv", tmp_path / "tested.csv"
    run("score", sample_fixtures, "--history", sample, "--output", scored)
    run("backtest --history", sample, "--output", tested)
    history = knnbet.load([sample, tmp_path])
    assert history.to_frame().equals(knnbet.load(sample).to_frame())
    assert [(o.what, o.reason, o.file) for o in history.omissions] == [
        ("file", "knnbet's own output", str(path)) for path in (scored, tested)
    ]
    with pytest.raises(DataError, match="knnbet's own forecasts"):
        knnbet.load(scored)
    assert len(read_fixtures(scored, Reading()).fixtures) == len(pd.read_csv(sample_fixtures))


def test_what_is_left_out_is_named_as_the_file_names_it(write):
    header = "Date,HomeTeam,AwayTeam,Scored,FTAG,B365H,B365D,B365A\n"
    path = write(header + "2024-01-13,Ash,Oak,1,0,9,9,9\n2024-01-20,Oak,Ash,one,,2,3.5,4\n")
    omissions = knnbet.load(path, columns={"home_goals": "Scored"}).omissions
    assert [(omission.heading, omission.detail) for omission in omissions] == [
        ("Scored", 'cannot read "one" in Scored as a count'),
        ("B365H", "the odds in B365H, B365D and B365A add up to 33%"),
    ]
