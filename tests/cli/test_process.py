"""knnbet as a process in a shell: its streams, signals and tab completion."""

import os
import shlex
import signal
import subprocess
import sys

import pytest
from conftest import KNNBET, ROOT

BET = "ev --probability 0.6 --price 2"
PAUSED_WHILE_WRITING = """
import pathlib, sys
from knnbet.cli import main

def replace(draft, target, finish=pathlib.Path.replace):
    print("paused", flush=True)
    sys.stdin.read()
    finish(draft, target)

pathlib.Path.replace = replace
main()
"""


@pytest.fixture
def bash(tmp_path):
    """Run a script in an empty folder, with `knnbet` on the path."""
    program = tmp_path / "bin" / "knnbet"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(KNNBET)} "$@"\n')
    program.chmod(0o755)
    paths = {"PATH": f"{program.parent}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}

    def bash(script):
        ended = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=os.environ | paths, capture_output=True
        )
        return ended.returncode, ended.stdout.decode(), ended.stderr.decode()

    return bash


@pytest.mark.parametrize(
    "ending", ["/dev/stdout >>", "/dev/fd/1 >>", "/proc/self/fd/1 >>", "/dev/fd/3 3>>", "link 2>>"]
)
def test_output_to_a_stream_adds_to_its_log(bash, run, write, ending):
    if ending.startswith("/proc") and sys.platform != "linux":
        pytest.skip("only Linux has /proc")
    log = write("earlier\n", "log.txt")
    assert bash(f"ln -s /dev/stderr link; knnbet {BET} -o {ending} log.txt") == (0, "", "")
    assert log.read_text() == "earlier\n" + run(BET, "--format csv").out


@pytest.mark.parametrize("name", ["loop", "loop/answer.csv"])
def test_a_link_to_itself_is_refused(run, tmp_path, name):
    (tmp_path / "loop").symlink_to("loop")
    code, out, err = run(BET, "-o", tmp_path / name)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("error: cannot write")


@pytest.mark.parametrize("words", [BET, f"{BET} --format json", "--help", "--version"])
def test_a_closed_standard_output_is_an_error(bash, words):
    code, _, err = bash(f"knnbet {words} >&-")
    assert (code, err) == (1, "error: cannot write the output: Bad file descriptor\n")


def test_closed_streams_that_are_not_needed_do_no_harm(bash, run, sample, tmp_path):
    assert bash(f"knnbet {BET} -o answer.txt >&- 2>&-") == (0, "", "")
    assert (tmp_path / "answer.txt").read_text() == run(BET).out
    assert bash("knnbet ev 2>&-") == (2, "", "")
    checking = f"knnbet check {shlex.quote(str(sample))} -o clean.csv"
    assert bash(f"{checking} 2>&-") == (0, run("check", sample).out, "")


@pytest.mark.parametrize("words", [BET, f"{BET} --format csv", f"{BET} -o /dev/stdout", "--help"])
def test_a_closed_pipe_ends_quietly(words):
    read, write = os.pipe()
    os.close(read)
    ended = subprocess.run([*KNNBET, *words.split()], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (ended.returncode, ended.stderr) == (128 + signal.SIGPIPE, b"")


def signalled_while_writing(path, stop, inherited):
    command = [sys.executable, "-c", PAUSED_WHILE_WRITING, *BET.split(), "-o", path]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    before = signal.signal(stop, inherited)
    with subprocess.Popen(command, **pipes) as process:
        signal.signal(stop, before)
        assert process.stdout.readline() == b"paused\n"
        process.send_signal(stop)
        assert process.communicate() == (b"", b"")
    return process.returncode


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_the_old_file_and_no_other(write, stop):
    path = write("old", "out/answer.csv")
    assert signalled_while_writing(path, stop, signal.SIG_DFL) == 128 + stop
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def test_a_hang_up_is_ignored_under_nohup(write):
    path = write("old", "out/answer.csv")
    assert signalled_while_writing(path, signal.SIGHUP, signal.SIG_IGN) == 0
    assert path.read_text().startswith("side,")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("back", "backtest"),
        ("backtest --com", "--compare --commission"),
        ("ev --side l", "lay"),
    ],
)
def test_bash_completes(bash, typed, offered):
    script = f"""
        eval "$(knnbet --show-completion bash)"
        COMP_WORDS=(knnbet {typed}) COMP_CWORD={len(typed.split())}
        _knnbet_completion knnbet
        echo "${{COMPREPLY[@]}}"
    """
    assert bash(script) == (0, f"{offered}\n", "")


@pytest.mark.parametrize("shell", ["zsh", "fish", "powershell"])
def test_other_shells_get_their_own_script(run, shell):
    assert f"complete_{shell}" in run("--show-completion", shell).out
