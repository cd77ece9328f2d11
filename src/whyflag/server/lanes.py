"""Queues of bounded work, each with its own threads, so that long jobs never hold up short ones."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from whyflag.server.refusal import overloaded

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Some twenty posts: enough to share the fixed cost of a call, and done within a few hundredths.
BATCH_COST = 4000


@dataclass(slots=True)
class _Job:
    work: Callable[[list[Any]], Sequence[Any]]
    items: list[Any]
    cost: int
    queued: float = field(default_factory=time.monotonic)
    future: Future[Sequence[Any]] = field(default_factory=Future)


class Lane:
    """A free thread takes at once whatever is waiting, so batches form only under load.

    Work is refused when the lane would hold more than `capacity`, or when its oldest job has waited
    `patience` seconds: a slow model reaches that first. An empty lane takes anything.
    """

    def __init__(self, name: str, *, threads: int, capacity: float, patience: int) -> None:
        self.name = name
        self.held = 0  # the cost of the jobs that wait or run
        self._capacity, self._patience = capacity, patience
        self._waiting: deque[_Job] = deque()
        self._lock = Lock()
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=f"whyflag-{name}")

    async def run(
        self,
        work: Callable[[list[Item]], Sequence[Outcome]],
        items: Sequence[Item],
        costs: Sequence[int],
    ) -> list[Outcome]:
        """An outcome for each item. Requests that name the same `work` may share a call of it."""
        jobs = list(_cut(work, items, costs))
        with self._lock:
            waited = time.monotonic() - self._waiting[0].queued if self._waiting else 0
            if self.held and (self.held + sum(costs) > self._capacity or waited > self._patience):
                raise overloaded(self._patience)
            self.held += sum(costs)
            self._waiting += jobs
        for _ in jobs:
            self._pool.submit(self._take_turn)
        return [outcome for job in jobs for outcome in await asyncio.wrap_future(job.future)]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _take_turn(self) -> None:
        batch: list[_Job] = []
        cost = 0
        with self._lock:
            while self._waiting:
                job = self._waiting[0]
                if batch and (job.work != batch[0].work or cost + job.cost > BATCH_COST):
                    break
                batch.append(self._waiting.popleft())
                cost += job.cost
        wanted = [job for job in batch if job.future.set_running_or_notify_cancel()]
        results = _results(wanted) if wanted else []
        with self._lock:
            self.held -= cost
        for job, result in zip(wanted, results, strict=True):
            if isinstance(result, Exception):
                job.future.set_exception(result)
            else:
                job.future.set_result(result)


def _cut(
    work: Callable[[list[Item]], Sequence[Outcome]], items: Sequence[Item], costs: Sequence[int]
) -> Iterator[_Job]:
    """A large request becomes several jobs, which the threads share."""
    start = total = 0
    for end, cost in enumerate(costs, 1):
        total += cost
        if total >= 4 * BATCH_COST or end == len(costs):
            yield _Job(work, list(items[start:end]), total)
            start, total = end, 0


def _results(batch: list[_Job]) -> list[Sequence[Any] | Exception]:
    try:
        outcomes = iter(batch[0].work([item for job in batch for item in job.items]))
        return [[next(outcomes) for _ in job.items] for job in batch]
    except Exception as error:
        # One request's fault must not fail those that shared its batch.
        return [error] if len(batch) == 1 else [_results([job])[0] for job in batch]
