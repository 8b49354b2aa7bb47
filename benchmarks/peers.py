"""What a user would write instead. Each job is a script that imports only what it needs.

python benchmarks/peers.py backtest HISTORY OUTPUT
python benchmarks/peers.py score HISTORY FIXTURES
python benchmarks/peers.py read FOLDER
python benchmarks/peers.py read_one FILE
"""

import sys
from pathlib import Path

K = 500
OWN_FEATURES = ["truth", "signal", "other"]
OWN_SCALES = [0.17, 1.0, 1.0]
PUBLISHED_FEATURES = ["B365H", "B365A"]


def match_days(days):
    """The start and end of each day's rows, in sorted days."""
    import numpy as np

    edges = np.flatnonzero(np.append(True, days[1:] != days[:-1])).tolist()
    return list(zip(edges, [*edges[1:], len(days)], strict=True))


def faiss_by_day(points, days, k):
    """Each day's first row and its matches' neighbours, with the index fed a day at a time."""
    import faiss

    points = points.astype("float32", order="C")
    index = faiss.IndexFlatL2(points.shape[1])
    for start, end in match_days(days):
        if start:
            yield start, index.search(points[start:end], min(k, start))[1]
        index.add(points[start:end])


def read_folder(folder, **options):
    import pandas as pd

    for path in sorted(Path(folder).rglob("*.csv")):
        frame = pd.read_csv(path, encoding="latin1", on_bad_lines="skip", **options)
        if "Date" in frame:
            yield frame


def backtest(history, output):
    import numpy as np
    import pandas as pd

    frame = pd.read_csv(history).sort_values("date", kind="stable")
    won = (frame.home_goals > frame.away_goals).to_numpy()
    points, days = frame[OWN_FEATURES].to_numpy() / OWN_SCALES, frame.date.factorize()[0]
    shares = np.concatenate([won[rows].mean(axis=1) for _, rows in faiss_by_day(points, days, K)])
    tested = frame.tail(len(shares))[["date", "home", "away", "home_odds"]]
    tested.assign(probability=shares, won=won[-len(shares) :]).to_csv(output, index=False)
    print(np.mean((shares - won[-len(shares) :]) ** 2))


def score(history, fixtures):
    import pandas as pd
    from sklearn.neighbors import KNeighborsClassifier

    asked = pd.read_csv(fixtures)
    if Path(history).is_dir():
        features, wanted = PUBLISHED_FEATURES, {"Date", "FTR", *PUBLISHED_FEATURES}
        past = pd.concat(read_folder(history, usecols=wanted.__contains__, index_col=False))
        past[features] = past[features].apply(pd.to_numeric, errors="coerce")
        past = past[(past[features] > 1).all(axis=1)]
        won = past.FTR == "H"
    else:
        features = OWN_FEATURES
        past = pd.read_csv(history, usecols=["date", "home_goals", "away_goals", *features])
        won = past.home_goals > past.away_goals
    scales = past[features].std(ddof=0)
    model = KNeighborsClassifier(min(K, len(past) // 4), n_jobs=-1)
    model.fit(past[features] / scales, won)
    print(model.predict_proba(asked[features] / scales)[:, 1].mean())


def read(folder, whole=""):
    """A bare loop over the files; with `whole`, also one table with its dates read."""
    import pandas as pd

    frames = list(read_folder(folder))
    if whole:
        dates = pd.concat(frames, ignore_index=True).Date
        short, long = (pd.to_datetime(dates, format=f"%d/%m/%{y}", errors="coerce") for y in "yY")
        short.fillna(long)
    print(sum(map(len, frames)))


def read_one(path):
    import pandas as pd

    print(len(pd.read_csv(path)))


if __name__ == "__main__":
    jobs = {"backtest": backtest, "score": score, "read": read, "read_one": read_one}
    jobs[sys.argv[1]](*sys.argv[2:])
