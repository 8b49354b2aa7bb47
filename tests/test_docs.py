"""The manual's examples run and print what it shows, and nothing is left undocumented."""

import doctest
import re
import shlex

import pytest
from conftest import ROOT
from rich.text import Text

from knnbet.cli import app
from knnbet.cli.commands import COMMANDS
from knnbet.features.catalogue import BUILT
from knnbet.forecast.model_file import load_model
from knnbet.pricing.sheet import COLUMNS

EXAMPLE = re.compile(r"^\$ knnbet ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["README.md", "docs/week.md", "docs/method.md"])
def test_commands_print_what_is_shown(in_a_clone, capsys, name):
    examples = EXAMPLE.findall(page(name))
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
