import subprocess
import sys
import threading

import psutil
import pytest

from whyflag.batch import processes
from whyflag.batch.capacity import default_workers
from whyflag.batch.spec import DetectorSpec
from whyflag.batch.task import Task, WorkerError
from whyflag.report.formats import Format, ScanInfo
from whyflag.text.post import Post

CHUNK = [("f", Post("you fool", "7"))]
WAITING = """
import sys
from whyflag.batch.job import scan_files

def wait(_):
    print(flush=True)
    sys.stdin.read()

scan_files(sys.argv[1], sys.argv[2], model=sys.argv[3], workers=2, progress=wait)
"""


def workers_of(process):
    return [each for each in process.children() if "whyflag.batch.worker" in each.cmdline()]


def task_for(spec):
    detector = spec.load()
    return Task(spec.fingerprint(detector), Format.JSONL, ScanInfo("", detector.labels, ()))


def test_two_workers_write_what_one_does(job, tmp_path, monkeypatch):
    # This process waits until the other has had a chunk, however slowly that one starts.
    shared = threading.Event()
    here, there = Task.score, processes._Child.score
    monkeypatch.setattr(Task, "score", lambda *given: shared.wait(60) and here(*given))
    monkeypatch.setattr(processes._Child, "score", lambda *given: shared.set() or there(*given))
    job.scan(output := tmp_path / "out.html", workers=2)
    assert shared.is_set()
    assert not workers_of(psutil.Process())
    assert output.read_bytes() == job.expected(".html")


def test_a_small_input_starts_no_process(job, tmp_path, monkeypatch):
    monkeypatch.delattr(processes, "_Child")
    (posts := tmp_path / "few.txt").write_text("you fool\n" * 300)
    assert job.scan(tmp_path / "out.jsonl", posts, workers=8).tally.flagged == 300


def test_a_dead_worker_is_replaced_but_not_for_ever(job, monkeypatch, caplog):
    child = processes._Child(spec := DetectorSpec(str(job.rule)))
    child.prepare(task_for(spec))
    (worker,) = workers_of(psutil.Process())
    worker.kill()
    assert child.score(CHUNK).tally.flagged == 1
    assert "A worker died (signal 9)" in caplog.text

    monkeypatch.setattr(child, "_send", lambda _: child._process.kill())
    with pytest.raises(WorkerError, match=r"died twice on .*id '7' of f.*--workers"):
        child.score(CHUNK)


def test_a_worker_refuses_rules_that_changed_after_the_start(job):
    task = task_for(spec := DetectorSpec(str(job.rule)))
    job.rule.write_text(job.rule.read_text().replace("fool", "dear"))
    child = processes._Child(spec)
    with pytest.raises(WorkerError, match="differs from this scan in the rules"):
        child.prepare(task)
    child.release()
    child.wait()


def test_no_worker_outlives_a_killed_scan(job, tmp_path):
    command = [sys.executable, "-c", WAITING, job.posts, tmp_path / "out.jsonl", job.rule]
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **streams) as scan:
        scan.stdout.readline()
        assert workers_of(psutil.Process(scan.pid))
        scan.kill()
        # The workers share the scan's standard error, which ends only when they all have.
        assert scan.communicate(timeout=60)[1] == b""


@pytest.mark.parametrize(
    ("cpu", "memory", "workers"),
    [("max 100000", "max", 4), ("150000 100000", "max", 2), ("max 100000", "300000000", 1)],
)
def test_the_default_keeps_to_affinity_and_a_containers_limits(
    tmp_path, monkeypatch, cpu, memory, workers
):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0, 2, 4, 6}, raising=False)
    (tmp_path / "cpu.max").write_text(cpu)
    (tmp_path / "memory.max").write_text(memory)
    assert default_workers(tmp_path) == workers
