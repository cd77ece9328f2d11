"""A real Dask cluster on loopback, whose workers are processes."""

import os
import shutil
import signal
import socket
import sys

import pytest

from whyflag.batch import cluster as cluster_module
from whyflag.batch.spec import DetectorSpec
from whyflag.batch.task import WorkerError
from whyflag.models.folder import find_model

distributed = pytest.importorskip("distributed")
fsspec = pytest.importorskip("fsspec")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    scratch = str(tmp_path_factory.mktemp("dask"))
    with (
        distributed.LocalCluster(n_workers=2, local_directory=scratch, **LOOPBACK) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_killed_worker_loses_no_row(job, client, tmp_path, monkeypatch):
    expected, victims = job.expected(), list(client.run(os.getpid).values())[:1]

    def kill(tally):
        if tally.rows >= job.rows // 3 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    monkeypatch.setattr("whyflag.batch.chunks.SCAN_ROWS", 50)
    # The workers cannot find this name, so they must be sent the file.
    monkeypatch.chdir(tmp_path)
    url = f"memory://{tmp_path.name}/out.jsonl"
    options = {"scheduler": client.scheduler.address, "workers": 3, "model": job.rule.name}
    job.scan(url, f"file://{job.posts}", progress=kill, **options)
    assert not victims
    with fsspec.open(url) as output:
        assert output.read() == expected.replace(
            str(job.posts).encode(), f"file://{job.posts}".encode()
        )


def test_a_scan_begun_here_resumes_on_the_cluster(job, client, tmp_path, caplog):
    job.stop_half_way(output := tmp_path / "out.csv")
    with caplog.at_level("INFO", "whyflag"):
        job.scan(output, scheduler=client.scheduler.address, workers=None)
    assert "Resuming after" in caplog.text
    assert output.read_bytes() == job.expected(".csv")


def test_a_model_folder_and_rules_are_sent_along(job, client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(find_model("default"), "mine")
    (posts := tmp_path / "few.txt").write_text("hello\nyou fool\n")
    options = {"source": posts, "model": "mine", "rules": job.rule.name}
    job.scan("out.jsonl", scheduler=client.scheduler.address, **options)
    assert (tmp_path / "out.jsonl").read_bytes() == job.expected(**options)


def test_a_worker_of_another_version_is_refused(job, client, tmp_path, monkeypatch):
    monkeypatch.setattr("whyflag.__version__", "0.0.1")
    with pytest.raises(WorkerError, match=r"version \(.*, not 0\.0\.1\); install the same"):
        job.scan(tmp_path / "out.jsonl", scheduler=client.scheduler.address)


def test_the_work_in_flight_follows_the_cores(client):
    client.wait_for_workers(2)
    pool = cluster_module.Cluster(DetectorSpec(), client.scheduler.address, None)
    assert pool.most_in_flight() == 8
    pool.close()


def test_an_unreachable_scheduler_is_named(job, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(WorkerError, match=f"cannot reach a Dask scheduler at {address}"):
            job.scan(tmp_path / "out.jsonl", scheduler=address)
    assert set(tmp_path.iterdir()) == {job.posts, job.rule}


def test_the_missing_extra_is_named(job, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(WorkerError, match=r"whyflag\[dask\]"):
        job.scan(None, scheduler="unused")
