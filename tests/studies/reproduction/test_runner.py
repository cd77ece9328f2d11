import importlib
import os
import shutil

import pytest

from whyflag.errors import InputError
from whyflag.studies.reproduction.runner import execute, pending, select, statuses
from whyflag.studies.reproduction.runs import Run
from whyflag.studies.reproduction.store import load_records, record_path

# A module of its own, since a worker process must be able to import it.
WORK = """
import os

def make(workspace, name, *, seed):
    workspace.model(name).mkdir(parents=True)
    (workspace.model(name) / "seed").write_text(str(seed))
    return {"pid": os.getpid(), "threads": os.environ.get("OPENBLAS_NUM_THREADS")}

def use(workspace, name):
    return {"seed": int((workspace.model("s/make") / "seed").read_text())}

def fail(workspace, name):
    raise ValueError("out of luck")

def die(workspace, name):
    os._exit(9)
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    (folder / "toy_study.py").write_text(WORK)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("toy_study")


def study(work, *more, seed=1):
    use = Run("s/use", work.use, needs=("s/make",))
    return {run.name: run for run in (use, Run("s/make", work.make, {"seed": seed}), *more)}


def finish(runs, folder, wanted=None, **options):
    todo = pending(runs, wanted or runs, folder, **options)
    assert execute(runs, todo, folder) == []
    return sorted(todo)


def test_a_run_brings_what_it_needs_and_is_done_once(work, tmp_path):
    assert finish(study(work), tmp_path, ["s/use"]) == ["s/make", "s/use"]
    assert finish(study(work), tmp_path) == []
    records = load_records(tmp_path)
    assert records["s/use"]["results"] == records["s/make"]["origin"]["settings"] == {"seed": 1}


def test_other_settings_are_refused_or_redone(work, tmp_path):
    finish(study(work), tmp_path)
    changed = study(work, seed=2)
    with pytest.raises(InputError, match="--redo"):
        pending(changed, changed, tmp_path)
    assert statuses(changed, tmp_path)["s/make"] == "differs in seed"
    finish(changed, tmp_path, ["s/make"], redo=True)
    assert list(load_records(tmp_path)) == ["s/make"]
    assert finish(changed, tmp_path) == ["s/use"]
    assert load_records(tmp_path)["s/use"]["results"] == {"seed": 2}


def test_a_deleted_model_is_made_again_only_if_it_is_needed(work, tmp_path):
    finish(study(work), tmp_path)
    shutil.rmtree(tmp_path / "models")
    assert finish(study(work), tmp_path) == []
    record_path(tmp_path, "s/use").unlink()
    assert finish(study(work), tmp_path) == ["s/make", "s/use"]


def test_a_failure_costs_only_the_runs_that_need_it(work, tmp_path, caplog):
    runs = study(work, Run("bad", work.fail, cost=9), Run("after", work.use, needs=("bad",)))
    assert execute(runs, list(runs), tmp_path) == ["bad", "after"]
    assert list(load_records(tmp_path)) == ["s/make", "s/use"]
    assert "out of luck" in caplog.text


def test_workers_are_processes_whose_death_stops_no_other(work, tmp_path, caplog):
    runs = study(work, Run("dies", work.die))
    assert execute(runs, list(runs), tmp_path, workers=2) == ["dies"]
    records = load_records(tmp_path)
    made = records["s/make"]["results"]
    assert (made["pid"] != os.getpid(), made["threads"]) == (True, "1")
    assert records["s/use"]["results"] == {"seed": 1}
    assert "code 9" in caplog.text


def test_the_longest_chain_starts_first(work, tmp_path, caplog):
    caplog.set_level("INFO", "whyflag")
    runs = study(work, Run("alone", work.make, {"seed": 0}, cost=1.5))
    finish(runs, tmp_path)
    started = [line.split()[1] for line in caplog.messages if line.startswith("Starting")]
    assert started == ["s/make", "alone", "s/use"]


def test_runs_are_selected_by_a_part_of_their_name(work):
    assert select(study(work), ["s/*e"], ["make"]) == ["s/use"]
    with pytest.raises(InputError, match="--list"):
        select(study(work), ["maek"])


def test_a_damaged_record_is_named(work, tmp_path):
    finish(study(work), tmp_path)
    record_path(tmp_path, "s/use").write_text('{"format": 1, "orig')
    with pytest.raises(InputError, match=r"use\.json is damaged"):
        load_records(tmp_path)
