"""Find the most similar earlier matches, and see whether a price is worth taking."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from knnbet.version import VERSION

if TYPE_CHECKING:
    from knnbet.api.inspection import build_features, find_neighbours
    from knnbet.api.loading import load
    from knnbet.api.predicted_match import predict
    from knnbet.api.replays import backtest, tune
    from knnbet.api.scored_fixtures import score
    from knnbet.api.settlement import settle
    from knnbet.betting.calculator import ExpectedValue, expected_value
    from knnbet.errors import DataError, KnnbetError, UsageError
    from knnbet.evaluation.backtesting import Backtest
    from knnbet.evaluation.statement import Statement
    from knnbet.evaluation.tuning import Tuning
    from knnbet.matches.table import History
    from knnbet.pricing.prediction import Prediction

__version__ = VERSION
__all__ = [
    "Backtest", "DataError", "ExpectedValue", "History", "KnnbetError", "Prediction", "Statement",
    "Tuning", "UsageError", "backtest", "build_features", "expected_value", "find_neighbours",
    "load", "predict", "score", "settle", "tune",
]  # fmt: skip

# Searched in order on first use, lightest first, so that `knnbet ev` never loads numpy.
_HOMES = (
    "errors", "betting.calculator", "api.loading", "api.predicted_match", "api.scored_fixtures",
    "api.inspection", "api.settlement", "api.replays",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"knnbet.{home}"), name, None):
            return found
    raise AttributeError(f"module 'knnbet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
