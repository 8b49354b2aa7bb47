import json
import os
import sys
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import time_machine
from hypothesis import HealthCheck, settings

from knnbet.cli import app
from knnbet.sources.simulation import simulate

ROOT = Path(__file__).parent.parent
KNNBET = [sys.executable, "-m", "knnbet"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Outcome(namedtuple("Outcome", "code out err")):
    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def text(self):
        """The output with its wrapping undone."""
        return " ".join(self.out.split())


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KNNBET_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.delenv("KNNBET_HISTORY", raising=False)
        patch.delenv("KNNBET_COMMISSION", raising=False)
        patch.delenv("KNNBET_BOOKS", raising=False)
        patch.setenv("TZ", "UTC")  # A time that names no zone is the user's own.
        if hasattr(time, "tzset"):
            time.tzset()
        yield


@pytest.fixture(autouse=True)
def stopped_clock():
    """An answer says when its prices were seen, so two would differ across a tick."""
    with time_machine.travel(time.time(), tick=False):
        yield


@pytest.fixture
def run(capsys):
    """Run the command line in this process. Strings are split at spaces; other words are not."""

    def run(*parts):
        words = [w for p in parts for w in (p.split() if type(p) is str else [str(p)])]
        return Outcome(app.run(words), *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write(content, name="matches.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture(scope="session")
def league():
    """Three simulated seasons of two leagues. Copy it before changing it."""
    return pd.DataFrame(simulate(seasons=3, leagues=2, seed=1))


@pytest.fixture(scope="session")
def full_league(league):
    """The same with shots, corners and odds on goals, which are all noise."""
    rng, figures = np.random.default_rng(2), {}
    for side in ("home", "away"):
        for name, mean in (("shots", 12), ("shots_on_target", 4), ("corners", 5)):
            figures[f"{side}_{name}"] = rng.poisson(mean, len(league))
    early = rng.uniform(0.4, 0.6, len(league))
    for kind, over in (("odds", early), ("close", early + rng.normal(0, 0.02, len(league)))):
        figures[f"over2.5_{kind}"], figures[f"under2.5_{kind}"] = 0.96 / over, 0.96 / (1 - over)
    return league.assign(**figures)


@pytest.fixture(scope="session")
def sample():
    return ROOT / "data" / "simulated_history.csv"


@pytest.fixture(scope="session")
def sample_fixtures():
    return ROOT / "data" / "simulated_fixtures.csv"


@pytest.fixture(scope="session")
def real():
    folder = os.environ.get("KNNBET_REAL_DATA")
    if not folder:
        pytest.skip("KNNBET_REAL_DATA is not set")
    return Path(folder)
