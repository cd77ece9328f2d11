"""The command as a real process, with a stand-in for the model so that it starts quickly."""

import json
import signal
import subprocess
import sys
import time
from subprocess import PIPE

import pytest

PROGRAM = """
import sys, threading, types
from whyflag.decision import Decision

class Detector:
    name, labels, threshold = "stand-in", ("offensive", "normal"), 0.5

    @classmethod
    def load(cls, model, **options):
        return cls()

    def check_each(self, posts):
        for post in posts:
            if post.text == "stall":
                print("busy", file=sys.stderr, flush=True)
                threading.Event().wait()
            label = "offensive" if "fool" in post.text else "normal"
            warnings = [] if post.text.isascii() else ["unreadable_script"]
            rest = {"scores": {}, "reason": "", "model": self.name}
            yield Decision(id=post.id, label=label, warnings=warnings, **rest)

sys.modules["whyflag.detector"] = types.SimpleNamespace(Detector=Detector)
from whyflag.cli.main import main
main()
"""


@pytest.fixture
def start(tmp_path):
    def start(*arguments, **streams):
        streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
        command = [sys.executable, "-c", PROGRAM, "scan", *arguments]
        return subprocess.Popen(command, cwd=tmp_path, encoding="utf-8", **streams)

    return start


def test_bad_rows_are_counted_and_set_the_status(start):
    process = start("-")
    out, err = process.communicate('id,text\n007,you fool\n8,"open\n9,привет\n')
    rows = [json.loads(line) for line in out.splitlines()]
    labels = [(row["id"], row.get("label")) for row in rows]
    assert labels == [("007", "offensive"), ("8", None), ("9", "normal")]
    assert process.returncode == 1
    for part in ("2 posts: 1 offensive, 1 normal", "1 post mostly", "standard input, line 3"):
        assert part in err


def test_several_files_go_into_one_output(start, tmp_path):
    (tmp_path / "a.txt").write_text("hello\n")
    process = start("a.txt", "-", "-o", "out.jsonl")
    assert (process.communicate("hi\n")[0], process.returncode) == ("", 0)
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [row["file"] for row in rows] == ["a.txt", "standard input"]


def test_a_missing_file_gives_one_line_and_no_output(start, tmp_path):
    process = start("missing.csv", "-o", "out.csv")
    (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, "missing.csv" in line, list(tmp_path.iterdir())) == (2, True, [])


def test_redirection_cannot_harm_an_input(start, tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text('"hello"\n')
    with posts.open() as source, posts.open("a") as sink:
        for process in start("-", "-o", posts.name, stdin=source), start(posts.name, stdout=sink):
            assert "also the input" in process.communicate()[1]
    assert posts.read_text() == '"hello"\n'


def test_a_slow_pipe_is_answered_and_a_closed_one_ends_quietly(start):
    with start("-") as process:
        print("you fool", file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["flagged"]
        process.stdout.close()
        print("hello", file=process.stdin, flush=True)
        assert (process.wait(60), process.stderr.read()) == (141, "")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_scan_leaves_nothing_behind(start, tmp_path, number):
    # A test run in the background would hand down its deafness to Ctrl-C.
    def listen():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start("-", "-o", "out.jsonl", preexec_fn=listen) as process:
        print("hello", file=process.stdin, flush=True)
        while process.poll() is None and not any(f.stat().st_size for f in tmp_path.iterdir()):
            time.sleep(0.02)
        print("stall", file=process.stdin, flush=True)
        assert process.stderr.readline() == "busy\n"
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert "Traceback" not in process.stderr.read()
    assert list(tmp_path.iterdir()) == []
