"""Inputs, timing and printing for the benchmarks."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

KNNBET = [sys.executable, "-m", "knnbet"]
PEER = [sys.executable, str(Path(__file__).with_name("peers.py"))]

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
os.environ["KNNBET_CACHE"] = str(SCRATCH / "cache")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# A child starts out as large as its parent, so a small go-between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL, check=True)
seconds = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
"""


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float
    output: str


def real_data(name="football-data"):
    if not os.environ.get("KNNBET_REAL_DATA"):
        sys.exit("Set KNNBET_REAL_DATA to the folder of published files: see docs/results.md")
    return Path(os.environ["KNNBET_REAL_DATA"], name)


def process(*parts, repeats=3, cold=None):
    """The median of some runs of a command. `cold` names a cache variable to empty for each."""
    words = [str(word) for part in parts for word in (part if type(part) is list else [part])]
    runs = []
    for _ in range(repeats + (repeats > 1 and not cold)):
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | ({cold: empty} if cold else {})
            command = [sys.executable, "-S", "-c", _MEASURE, *words]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"failed: {' '.join(words)}")
        *seconds, size = map(float, done.stderr.split())
        runs.append(Run(*seconds, size / (1e6 if sys.platform == "darwin" else 1e3), done.stdout))
    return sorted(runs[-repeats:])[repeats // 2]


def timed(call, repeats=3):
    """The median seconds that a call takes, and what it returns."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        answer = call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), answer


@cache
def simulated(seasons, leagues, shuffled=False):
    """A simulated history on disk, with a third column of the user's."""
    import numpy as np
    import pandas as pd

    from knnbet.sources.simulation import simulate

    frame = pd.DataFrame(simulate(seasons, leagues, seed=seasons + leagues)).round(6)
    frame["other"] = np.random.default_rng(0).normal(size=len(frame)).round(6)
    path = SCRATCH / f"simulated-{seasons}-{leagues}-{shuffled}.csv"
    (frame.sample(frac=1, random_state=0) if shuffled else frame).to_csv(path, index=False)
    return path


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def agree(what, ours, theirs, tolerance):
    if not abs(ours - theirs) <= tolerance:
        sys.exit(f"{what}: knnbet says {ours} and its peer says {theirs}")
