"""knnbet demo"""

from knnbet.cli import options, output

_SIMULATED = "SIMULATED DATA: these teams, results and odds are made up."
_SHEET_TITLE = "A weekend's fixtures, with a bankroll of 1,000 (knnbet score)"
_PREDICTION_TITLE = "A closer look at the first of them (knnbet predict)"
_NEXT = "Next: `knnbet fetch E0` gets real matches; `knnbet check PATH` reads your own."
_MATCH = ("home", "away", "date", "home_odds", "draw_odds", "away_odds", "price")


def run(form: options.Form = None) -> None:
    """See the main job on a simulated league.

    It scores one round, and explains the best bet.

    Example:
      knnbet demo
    """
    import pandas as pd

    from knnbet.api.predicted_match import predict
    from knnbet.api.scored_fixtures import score_fixtures
    from knnbet.arrays import records
    from knnbet.cli.text.layout import BLANK, paragraph, paragraphs
    from knnbet.cli.text.prediction_page import prediction_page
    from knnbet.cli.text.sheet_page import sheet_page
    from knnbet.sources.simulation import sample_league

    history, fixtures = (pd.DataFrame(table) for table in sample_league())
    scored = score_fixtures(fixtures, history, None, {"books": "max", "bankroll": 1000})
    if form in ("csv", "json"):
        output.note(_SIMULATED)
        output.write(output.table_text(scored.table, form))
        return
    best = max(records(scored.table), key=lambda row: row["ev"])
    match = {name: best[name] for name in _MATCH}
    answer = predict(scored.history, **match, books="max", stake=10)
    output.show(
        [
            *paragraphs([_SIMULATED, _SHEET_TITLE]),
            *sheet_page(scored.sheet),
            BLANK,
            *paragraphs([_PREDICTION_TITLE]),
            *prediction_page(answer),
            BLANK,
            paragraph(_NEXT),
        ]
    )
