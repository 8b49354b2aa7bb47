"""knnbet demo"""

from pathlib import Path

from knnbet.cli import options, output
from knnbet.cli.options import Format
from knnbet.cli.parser import Parser
from knnbet.csv_export import csv_text

USAGE = "knnbet demo [options]"
EXAMPLE = """\
example:
  knnbet demo"""

_SIMULATED = "SIMULATED DATA: these teams, results and odds are made up."
_MATCH = ("home", "away", "date", "home_odds", "draw_odds", "away_odds", "price")


def declare(parser: Parser) -> None:
    options.output(parser, writes=None)


def run(form: Format | None) -> None:
    from tempfile import TemporaryDirectory

    from knnbet import api
    from knnbet.arrays import records
    from knnbet.cli.prediction_text import prediction_lines
    from knnbet.cli.sheet_text import sheet_lines
    from knnbet.sources.simulation import sample_league

    with TemporaryDirectory() as folder:
        history, fixtures = paths = Path(folder, "history.csv"), Path(folder, "fixtures.csv")
        for path, table in zip(paths, sample_league(), strict=True):
            output.write(csv_text(table), path)
        scored = api.scoring(fixtures, history, None, {"books": "max", "bankroll": 1000})
    if form in ("csv", "json"):
        output.note(_SIMULATED)
        output.write(output.table_text(scored.table, form))
        return
    best = max(records(scored.table), key=lambda row: row["ev"])
    match = {name: best[name] for name in _MATCH}
    answer = api.predict(scored.history, **match, commission=0, stake=10)
    sections = (
        [_SIMULATED],
        ["A weekend's fixtures, with a bankroll of 1,000 (knnbet score)"],
        sheet_lines(scored.sheet),
        ["A closer look at the first of them (knnbet predict)"],
        prediction_lines(answer),
        ["Next: `knnbet fetch E0` gets real matches; `knnbet check PATH` reads your own."],
    )
    output.write("\n\n".join("\n".join(lines) for lines in sections) + "\n")
