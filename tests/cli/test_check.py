import json
import subprocess
import sys
from pathlib import Path

from whyflag import Detector

WHYFLAG = Path(sys.executable).with_name("whyflag")


def run(*arguments):
    return subprocess.run([WHYFLAG, *arguments], capture_output=True, text=True, check=False)


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", WHYFLAG, *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in log.splitlines()}


def test_json_is_the_librarys_decision():
    done = run("check", "You utter idiot.", "--json")
    assert done.returncode == 0
    assert json.loads(done.stdout) == Detector.load().check("You utter idiot.").to_dict()


def test_the_evidence_is_marked_and_the_post_stays_text():
    done = run("check", "\x1b[2J [/bold] You utter idiot.")
    assert "[idiot]" in done.stdout
    assert "[/bold]" in done.stdout
    assert "\x1b" not in done.stdout


def test_bytes_that_are_not_text_still_get_a_decision():
    done = run("check", b"you idiot \xff")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_terminal_without_unicode_still_gets_a_decision(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "[idiot]" in run("check", "you idiot 😀").stdout


def test_an_error_has_no_traceback():
    done = run("check", "hello", "--model", "nowhere")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("whyflag: 'nowhere' is no model")


def test_heavy_libraries_load_only_when_needed():
    assert not imported_by("--help") & {"numpy", "onnxruntime", "pyarrow", "torch", "rich"}
    assert not imported_by("check", "you idiot") & {"pyarrow", "torch", "transformers", "sklearn"}
