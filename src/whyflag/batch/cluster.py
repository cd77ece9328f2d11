"""Scores chunks on a Dask cluster, whose workers need whyflag and nothing else of the user's."""

import json
import logging
import time
import warnings
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from whyflag.batch.blocks import Block
from whyflag.batch.chunks import Chunk, pack_chunk
from whyflag.batch.cluster_worker import Files, answer, hold
from whyflag.batch.scan import Checker, describe
from whyflag.batch.spec import DetectorSpec
from whyflag.batch.storage import shown
from whyflag.batch.task import Task, WorkerError, read_reply

logger = logging.getLogger(__name__)

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2
_CHUNKS_PER_CORE = 4
_MOST_IN_FLIGHT = 2000


class Cluster:
    """Dask repeats the chunks of a worker that dies. A thread here waits for each one in flight."""

    def __init__(self, spec: DetectorSpec, address: str, workers: int | None) -> None:
        try:
            from distributed import Client
            from distributed.comm.addressing import get_address_host_port, resolve_address
        except ImportError:
            raise WorkerError(
                "--scheduler needs the dask extra: pip install 'whyflag[dask]'"
            ) from None
        self._spec, self._address = spec, shown(address)
        try:
            # A client that is given a malformed address takes long to give up, and noisily.
            get_address_host_port(resolve_address(address))
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # a wrong address fails in many ways
            raise WorkerError(
                f"cannot reach a Dask scheduler at {self._address} ({error}); give the address "
                "that `dask scheduler` prints, such as tcp://HOST:8786"
            ) from error
        self._most = min(workers or _MOST_IN_FLIGHT, _MOST_IN_FLIGHT)
        self._waiters = ThreadPoolExecutor(self._most)
        self._cores: int | None = None
        self._next_count = 0.0

    def begin(self, task: Task, detector: Checker) -> None:
        self._task = task.pack()
        self._moved = json.dumps(asdict(self._spec.moved())).encode()
        # The result of a task, and not scattered data, so that it outlives any worker and the
        # scheduler forgets it when this client goes.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._files = self._submit(hold, Files(self._spec.own_files()))

    def most_in_flight(self) -> int:
        """It follows the cluster's size, as workers come and go."""
        try:
            self._recount()
        except Exception as error:
            raise self._lost() from error
        return min(_CHUNKS_PER_CORE * (self._cores or 1), self._most)

    def submit(self, chunk: Chunk) -> Future[Block]:
        return self._waiters.submit(self._score, chunk)

    def close(self) -> None:
        self._waiters.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    def _score(self, chunk: Chunk) -> Block:
        from distributed import KilledWorker

        request = (self._moved, self._task, pack_chunk(chunk))
        try:
            message = self._await(self._submit(answer, *request))
            # Were the files named in every request, Dask would crowd the work where they lie.
            if isinstance(message, str):
                where = {"workers": [message], "allow_other_workers": True}
                message = self._await(self._submit(answer, *request, self._files, **where))
        except KilledWorker as error:
            raise WorkerError(
                f"several workers died on {describe(chunk)}; see their logs, "
                "and give each at least 500 MB"
            ) from error
        except Exception as error:
            if isinstance(error, CancelledError | OSError) or self._client.status != "running":
                raise self._lost() from error
            raise WorkerError(
                f"the cluster at {self._address} cannot run the scan ({type(error).__name__}: "
                f"{error}); install this version of whyflag[dask] on its scheduler and workers"
            ) from error
        return read_reply(message)

    def _submit(self, *call: object, **options: object) -> Any:
        return self._client.submit(*call, pure=False, **options)

    def _await(self, future: Any) -> Any:
        while not future.done():
            with suppress(TimeoutError):
                return future.result(_RECOUNT_SECONDS)
            self._recount()
        return future.result()

    def _recount(self) -> None:
        if (now := time.monotonic()) >= self._next_count:
            self._next_count = now + _RECOUNT_SECONDS
            before, self._cores = self._cores, sum(self._client.nthreads().values())
            if self._cores == 0 != before:
                logger.warning("The cluster at %s has no workers; waiting for one", self._address)

    def _lost(self) -> WorkerError:
        return WorkerError(f"lost the Dask scheduler at {self._address}; see that it is running")
