"""How much knnbet will read. Each limit is well above any real file."""

from knnbet.errors import DataError

ROWS = 10_000_000
COLUMNS = 2_000
CELLS = 400_000_000
LINE_BYTES = 1_000_000
FILE_BYTES = 2_000_000_000
WORKBOOK_BYTES = 500_000_000
WORKBOOK_CELLS = 20_000_000
FEATURES = 1_000


def check(amount: int, limit: int, what: str, source: str) -> None:
    if amount > limit:
        raise DataError(f"{source}: over the limit of {limit:,} {what}. Use a smaller part of it")
