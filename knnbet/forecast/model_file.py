"""The model file: tuned settings as TOML. Every later release must open every earlier format."""

import datetime as dt
import os
import tomllib
from pathlib import Path
from typing import Any

from knnbet.errors import DataError, KnnbetError
from knnbet.files import replacing
from knnbet.forecast.settings import Model, Settings, parse_features
from knnbet.messages import listed

FORMAT = 1
_MOST_BYTES = 1_000_000
CHOICES = ("target", "method", "k", "weights", "distance")
_AUTOMATIC = "auto"
_HEADING = """\
# A knnbet model. Use it with --model; an option typed beside it wins.
# Each feature has its scale. "auto" is the default for k, and the pool's spread for a scale.
"""


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    import tomli_w

    settings = model.settings
    document = {
        "format": FORMAT,
        "tuned_through": model.tuned_through,
        **{name: getattr(settings, name) or _AUTOMATIC for name in CHOICES},
        "features": {name: scale or _AUTOMATIC for name, scale in settings.features},
    }
    with replacing(Path(path)) as file:
        file.write((_HEADING + tomli_w.dumps(document)).encode())


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(_MOST_BYTES + 1)
        if len(text) > _MOST_BYTES:
            raise DataError(f"it is over the limit of {_MOST_BYTES:,} bytes")
        document = tomllib.loads(text)
        version = document.pop("format", None)
        if type(version) is not int or version < 1:
            raise DataError("it has no format number")
        if version == FORMAT:
            return _model(document)
    except OSError as error:
        raise DataError(f"cannot read the model {path}: {error.strerror}") from error
    except (KnnbetError, UnicodeError, RecursionError, tomllib.TOMLDecodeError) as error:
        raise DataError(
            f"{path}: not a sound model file: {error}. Correct it, or run `knnbet tune` again"
        ) from error
    raise DataError(
        f"{path}: model format {version} is newer than this knnbet reads ({FORMAT}). Upgrade knnbet"
    )


def _model(document: dict[str, Any]) -> Model:
    expected = {"tuned_through", "features", *CHOICES}
    if missing := expected - set(document):
        raise DataError(f"it lacks {listed(sorted(missing))}")
    if unknown := set(document) - expected:
        raise DataError(f"it has the unknown setting {listed(sorted(unknown))}")
    if type(document["tuned_through"]) is not dt.date:
        raise DataError("tuned_through must be a date such as 2024-06-30, without quotes")
    if not isinstance(document["features"], dict) or not isinstance(document["target"], str):
        raise DataError("features must be a table, and target a name")
    if not document["features"]:
        raise DataError("it lists no features")

    def chosen(table: dict[str, Any]) -> dict[str, Any]:
        return {name: None if value == _AUTOMATIC else value for name, value in table.items()}

    choices = chosen({name: document[name] for name in CHOICES})
    features = parse_features(chosen(document["features"]))
    return Model(Settings(features=features, **choices), document["tuned_through"])
