import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knnbet.reading import cells, recent
from knnbet.reading.cells import Cells
from knnbet.reading.words import Words

PIECES = [";", ";", ";", "\n", "\r\n", "\r", " ", "\0", "1", "2.5", "12345678", "Köln", "é" * 7]


def rows_of(text):
    words = Words()
    codes, counts, lines = Cells.of_text(text, ";", 1, "", words)
    rows = np.split(codes, np.cumsum(counts)[:-1])
    return {
        line: [words.texts[code] for code in row] for line, row in zip(lines, rows, strict=True)
    }


def by_the_csv_module(text):
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=";")
    return {
        line: [cell.replace("\0", "").strip() for cell in row or [""]]
        for line, row in enumerate(rows, 1)
    }


@settings(max_examples=300)
@given(text=st.lists(st.sampled_from(PIECES), min_size=1, max_size=60).map("".join))
def test_text_without_quotes_is_split_as_the_csv_module_splits_it(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "_BLOCK", 20)
        patch.setattr(recent, "_SLOT_BITS", 2)  # So that spellings compete for slots.
        assert rows_of(text) == by_the_csv_module(text)


def test_more_spellings_than_there_are_slots_all_keep_their_own():
    numbers = np.random.default_rng(0).integers(0, 10**10, (100_000, 3)) // [1, 10**3, 10**7]
    text = "\n".join(";".join(map(str, row)) for row in numbers.tolist())
    assert rows_of(text) == by_the_csv_module(text)
