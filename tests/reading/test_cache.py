"""Files that were read before are not parsed again, and are never served stale or damaged."""

import datetime as dt
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnbet
from knnbet.reading import cache, fixtures
from knnbet.reading.inputs import Reading


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("KNNBET_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_second_reading_is_the_same_and_skips_the_parsing(write, league, monkeypatch):
    sparse = league.assign(early=league["truth"][:50], late=league["home_goals"][900:])
    path = write(sparse.to_csv(index=False) + "soon,Köln\n")
    first = knnbet.load(path)
    monkeypatch.delattr("knnbet.reading.parsing.parse_tables")
    second = knnbet.load(path)
    assert second.to_frame().equals(first.to_frame())
    assert (second.filled("early").sum(), second.filled("late").sum()) == (50, len(league) - 900)
    assert second.omissions == first.omissions != []


def test_a_repeat_run_does_not_import_pandas(sample, sample_fixtures):
    script = (
        "import sys; from knnbet.reading import fixtures, history, inputs;"
        "history.read_history(sys.argv[1], inputs.Reading()).to_table();"
        "fixtures.read_fixtures(sys.argv[2], inputs.Reading()); print('pandas' in sys.modules)"
    )
    command = [sys.executable, "-c", script, sample, sample_fixtures]
    assert [subprocess.check_output(command).strip() for _ in range(2)] == [b"True", b"False"]


def test_undated_fixtures_move_with_the_day(write, time_machine):
    path = write("home,away\nAsh,Oak\n")
    today = fixtures.read_fixtures(path, Reading()).fixtures.days[0]
    time_machine.move_to(dt.datetime.now(dt.UTC) + dt.timedelta(2))
    assert fixtures.read_fixtures(path, Reading()).fixtures.days[0] > today


def test_an_edit_that_keeps_the_size_and_time_is_seen(write):
    path = write("date,home_win\n2020-01-01,1\n")
    before = path.stat()
    knnbet.load(path)
    write("date,home_win\n2020-01-01,0\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert knnbet.load(path).numbers("home_win")[0] == 0


@pytest.mark.parametrize("changed", ["csv_export.py", "matches/books.toml", "reading/dates.py"])
def test_a_change_to_the_package_changes_the_key(tmp_path, monkeypatch, changed):
    copy = shutil.copytree(Path(knnbet.__file__).parent, tmp_path / "knnbet")
    monkeypatch.setattr(cache, "_PACKAGE", copy)
    before = cache._code_hash.__wrapped__()
    (copy / changed).write_text("")
    assert cache._code_hash.__wrapped__() != before


@given(st.floats(0, 1), st.booleans())
def test_a_damaged_entry_is_read_again(folder, write, where, cut):
    path = write("date,home_win,x\n2020-01-01,1,0.25\n")
    expected = knnbet.load(path).to_frame()
    (entry,) = folder.iterdir()
    data = bytearray(entry.read_bytes())
    place = int(where * (len(data) - 1))
    data[place] ^= 0x55
    entry.write_bytes(data[:place] if cut else data)
    assert knnbet.load(path).to_frame().equals(expected)


@pytest.mark.parametrize(("limit", "most"), [("MOST_BYTES", 1000), ("MOST_ENTRIES", 3)])
def test_the_cache_is_bounded(folder, write, monkeypatch, limit, most):
    monkeypatch.setattr(cache, limit, most)
    for day in range(1, 9):
        knnbet.load(write(f"date,home_win\n2020-01-0{day},1\n"))
    sizes = [entry.stat().st_size for entry in folder.iterdir()]
    assert 0 < (sum(sizes) if limit == "MOST_BYTES" else len(sizes)) <= most


def test_nowhere_to_write_is_no_error(folder, write):
    folder.write_text("a file in the way")
    assert len(knnbet.load(write("date,home_win\n2020-01-01,1\n"))) == 1
