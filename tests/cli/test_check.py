"""What `check` shows on a screen, and what it keeps for programs."""

HEADER = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A\n"


def test_many_faults_and_leagues_fit_a_screen_and_are_all_in_json_and_csv(run, write):
    for season in range(2000, 2010):
        rows = (
            f"L{n // 2},{season}-01-13,Ash {n},Oak {n},1,0,{'9,9,9' if n % 2 else '2,3.5,4'}\n"
            for n in range(200)
        )
        folder = write(HEADER + "".join(rows), f"seasons/{season}.csv").parent
    shown = run("check", folder)
    assert len(shown.out.splitlines()) < 60
    assert "and 88 smaller leagues" in shown.text
    assert "1,000 values: odds that do not add up" in shown.text
    assert "2000.csv, lines 3, 5, 7, 9 and 96 more. The first: the odds in B365H," in shown.text
    assert "and 700 more" in shown.text
    found = run("check --format json", folder).json
    assert (len(found["leagues"]), len(found["left_out"])) == (100, 1000)
    assert run("check --format csv", folder).out.count(",B365H") == 1000


def test_matches_with_only_closing_odds_are_counted(run, write):
    path = write(HEADER.replace("B365", "PSC") + "E0,2024-01-13,Ash,Oak,1,0,2,3.5,4\n")
    assert "Late odds 1 match with only closing odds" in run("check", path).text
