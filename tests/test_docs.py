"""The manual's examples run and print what it shows, and nothing is left undocumented."""

import datetime as dt
import doctest
import re
import shlex
from zoneinfo import ZoneInfo

import pytest
import time_machine
from conftest import ROOT
from rich.text import Text

from knnbet.cli import app
from knnbet.cli.commands import COMMANDS
from knnbet.features.catalogue import BUILT
from knnbet.forecast.model_file import load_model
from knnbet.pricing.sheet import COLUMNS

EXAMPLE = re.compile(r"^\$ knnbet ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
PAGES = ["README.md", "CHANGELOG.md", "data/README.md"] + [
    f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md"))
]
# An answer depends on the clock. The examples' matches are past, as they are for any reader.
READ_AT = dt.datetime(2027, 1, 4, 12, tzinfo=ZoneInfo("Europe/London"))


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def anchors_in(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNNBET_BOOKS", raising=False)
    with time_machine.travel(READ_AT):
        yield


def test_commands_print_what_is_shown(in_a_clone, capsys):
    examples = EXAMPLE.findall("".join(map(page, PAGES)))
    assert examples
    for command, shown in examples:
        assert app.run(shlex.split(command.replace("\\\n", ""))) == 0
        printed, start = capsys.readouterr().out, shown.removesuffix("...\n")
        assert (printed if start == shown else printed[: len(start)]) == start


def test_the_python_examples_run(in_a_clone):
    outcome = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert (outcome.failed, outcome.attempted > 5) == (0, True)


def test_the_model_file_shown_opens(write):
    shown = re.search(r"```toml\n(.*?)```", page("docs/files.md"), re.DOTALL)[1]
    assert load_model(write(shown)).settings.features == (("market", 0.05), ("drift", None))


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_documented(capsys, command):
    assert app.run([command, "--help"]) == 0
    options = set(re.findall(r"--[a-z-]+", Text.from_ansi(capsys.readouterr().out).plain)) - {
        "--help"
    }
    manual = "".join(page(f"docs/{name}.md") for name in ("commands", "settling", "downloads"))
    assert f"\n## {command}\n" in manual
    assert options <= set(re.findall(r"--[a-z-]+", manual))


def test_every_feature_and_output_column_is_documented():
    assert set(BUILT) <= set(re.findall(r"`(\w+)`", page("docs/method.md")))
    assert set(COLUMNS) <= set(re.findall(r"`(\w+)`", page("docs/commands.md")))


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_page_and_heading(name):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page(name))
    for file, heading in links:
        path = (ROOT / name).parent / file if file else ROOT / name
        assert path.exists()
        assert not heading or heading in anchors_in(path)
