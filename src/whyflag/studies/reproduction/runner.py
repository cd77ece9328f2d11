"""Works through the runs of some studies: those not yet done, each after the runs that it needs."""

import logging
import multiprocessing
import os
import shutil
import signal
import sys
import time
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from whyflag.corpora.public.location import require_corpus
from whyflag.errors import InputError, WhyflagError
from whyflag.studies.reproduction.runs import Run, Workspace
from whyflag.studies.reproduction.store import (
    describe,
    differences,
    load_records,
    record_path,
    save_record,
)

logger = logging.getLogger(__name__)

Runs = Mapping[str, Run]

_ONE_THREAD = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def select(runs: Runs, only: Sequence[str] = (), skip: Sequence[str] = ()) -> list[str]:
    """The names that hold a pattern of `only`, if there is any, and none of `skip`."""

    def matching(pattern: str) -> set[str]:
        if names := {name for name in runs if fnmatchcase(name, f"*{pattern}*")}:
            return names
        raise InputError(f"no run's name holds {pattern!r}; --list shows the names")

    wanted = set().union(*map(matching, only)) if only else set(runs)
    wanted = wanted.difference(*map(matching, skip))
    return [name for name in runs if name in wanted]


def statuses(runs: Runs, folder: Path) -> dict[str, str]:
    """`done`, `to do`, or in what the kept run differs."""
    records = load_records(folder)
    found = dict.fromkeys(runs, "to do")
    for name in runs.keys() & records.keys():
        changed = differences(records[name], describe(runs[name], runs))
        found[name] = f"differs in {', '.join(changed)}" if changed else "done"
    return found


def pending(runs: Runs, wanted: Iterable[str], folder: Path, *, redo: bool = False) -> list[str]:
    """The wanted runs that are not done, and those that must first make a model for them."""
    status = statuses(runs, folder)
    todo = [name for name in wanted if status[name] != "done"]
    for name in todo:  # The list grows as it is read.
        for need in runs[name].needs:
            ready = status[need] == "done" and Workspace(folder).model(need).exists()
            if not ready and need not in todo:
                todo.append(need)
    changed = [name for name in todo if status[name] not in ("done", "to do")]
    if changed and not redo:
        raise InputError(
            f"{folder} holds runs made with other settings ({len(changed)}; {changed[0]} "
            f"{status[changed[0]]}); choose another folder, or replace them with --redo"
        )
    return todo


def execute(runs: Runs, todo: Collection[str], folder: Path, *, workers: int = 1) -> list[str]:
    """Do the runs, longest first, and return the names of those that failed or could not start.

    With more than one worker each run has a process of its own, with one thread.
    """
    for corpus in {corpus for name in todo for corpus in runs[name].corpora}:
        require_corpus(corpus)
    waiting = sorted(todo, key=lambda name: -_chain_cost(name, runs, todo))
    unfinished, failed = set(todo), []
    pool = _Processes(runs, folder) if workers > 1 else _InPlace(runs, folder)
    try:
        while True:
            ready = [name for name in waiting if unfinished.isdisjoint(runs[name].needs)]
            for name in ready[: workers - len(pool.started)]:
                waiting.remove(name)
                logger.info(f"Starting {name}")
                pool.start(name)
            if not pool.started:
                break
            for name, succeeded in pool.finish():
                if succeeded:
                    unfinished.remove(name)
                    logger.info(f"Finished {name} ({len(todo) - len(unfinished)} of {len(todo)})")
                else:
                    failed.append(name)
    finally:
        pool.stop()
    for name in waiting:
        logger.error(f"{name} was not started: a run that it needs failed")
    return failed + waiting


def _chain_cost(name: str, runs: Runs, todo: Collection[str]) -> float:
    later = (_chain_cost(other, runs, todo) for other in todo if name in runs[other].needs)
    return runs[name].cost + max(later, default=0)


def _perform(name: str, runs: Runs, workspace: Workspace) -> bool:
    run, start = runs[name], time.perf_counter()
    try:
        # Without its record, a run that is cut short cannot pass for done.
        record_path(workspace.folder, name).unlink(missing_ok=True)
        shutil.rmtree(workspace.model(name), ignore_errors=True)
        results = run.work(workspace, name, **run.settings)
        seconds = time.perf_counter() - start
        save_record(workspace.folder, name, describe(run, runs), results, seconds=seconds)
    except (WhyflagError, OSError) as error:
        logger.error(f"{name} failed: {error}")
    except ModuleNotFoundError as error:
        logger.error(f'{name} failed: it needs {error.name}; in a clone, pip install ".[train]"')
    except Exception as error:
        # A fault of ours, which should neither stop the other runs nor lose its trace.
        trace = "".join(traceback.format_exception(error)).splitlines()
        for line in (f"{name} failed:", *trace):
            logger.error(line)
    else:
        return True
    return False


class _InPlace:
    def __init__(self, runs: Runs, folder: Path) -> None:
        self._runs, self._workspace = runs, Workspace(folder)
        self.started: list[str] = []

    def start(self, name: str) -> None:
        self.started.append(name)

    def finish(self) -> Iterator[tuple[str, bool]]:
        name = self.started.pop()
        yield name, _perform(name, self._runs, self._workspace)

    def stop(self) -> None:
        self.started.clear()


class _Processes:
    """A new process for each run, so that one that is killed takes no other with it."""

    def __init__(self, runs: Runs, folder: Path) -> None:
        self._runs, self._workspace = dict(runs), Workspace(folder, threads=1)
        self.started: dict[str, BaseProcess] = {}

    def start(self, name: str) -> None:
        arguments = (name, self._runs, self._workspace)
        process = multiprocessing.get_context("spawn").Process(target=_child, args=arguments)
        # The numerical libraries read these as they load, which is before `_child` is called.
        before = os.environ.copy()
        os.environ.update(dict.fromkeys(_ONE_THREAD, "1"))
        try:
            process.start()
        finally:
            os.environ.clear()
            os.environ.update(before)
        self.started[name] = process

    def finish(self) -> Iterator[tuple[str, bool]]:
        ended = wait([process.sentinel for process in self.started.values()])
        for name in [name for name, process in self.started.items() if process.sentinel in ended]:
            process = self.started.pop(name)
            process.join()
            if process.exitcode not in (0, 1):
                logger.error(
                    f"{name} failed: its process was ended (code {process.exitcode}); "
                    "if memory ran out, use fewer --workers"
                )
            yield name, process.exitcode == 0

    def stop(self) -> None:
        for process in self.started.values():
            process.terminate()
            process.join()


def _child(name: str, runs: Runs, workspace: Workspace) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the parent ends its workers.
    sys.exit(0 if _perform(name, runs, workspace) else 1)
