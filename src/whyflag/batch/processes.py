"""Scores chunks on this machine: in this process, and in further ones when there is a backlog."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from queue import SimpleQueue
from threading import Lock, Thread

from whyflag.batch.blocks import Block, frame, read_frame
from whyflag.batch.chunks import Chunk, is_full_chunk, pack_chunk
from whyflag.batch.scan import Checker, describe
from whyflag.batch.spec import DetectorSpec
from whyflag.batch.task import Task, WorkerError, read_reply

logger = logging.getLogger(__name__)

# Enough that the others go on while one worker has a slow chunk.
_CHUNKS_PER_WORKER = 6
# About the input that one worker scores in the time that another takes to start.
_BYTES_WORTH_A_WORKER = 100_000
# A worker is one core. These pools would each start a thread for every core of the machine.
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


class Processes:
    """This process is the first worker, so a small input waits for no other to start.

    Each worker has a thread here, which takes the next chunk whenever its worker is free.
    """

    def __init__(self, spec: DetectorSpec, workers: int, *, expected_bytes: int = 0) -> None:
        self._spec, self._workers = spec, workers
        self._waiting: SimpleQueue[tuple[Chunk, Future[Block]] | None] = SimpleQueue()
        self._failure: WorkerError | None = None
        self._closed = False
        self._backlog: list[Future[Block]] = []
        # These load their models while this process loads its own.
        at_once = min(workers - 1, expected_bytes // _BYTES_WORTH_A_WORKER)
        self._children = [_Child(spec) for _ in range(at_once)]

    def begin(self, task: Task, detector: Checker) -> None:
        self._task = task
        # No daemon: Python can abort if it exits while a thread is inside the network.
        Thread(target=self._serve, args=[partial(task.score, detector)]).start()
        for child in self._children:
            Thread(target=self._serve_child, args=[child], daemon=True).start()

    def most_in_flight(self) -> int:
        return _CHUNKS_PER_WORKER * self._workers

    def submit(self, chunk: Chunk) -> Future[Block]:
        if self._failure:
            raise self._failure
        future: Future[Block] = Future()
        self._waiting.put((chunk, future))
        # A slow stream gives chunks that are not full, and needs no more workers.
        if is_full_chunk(chunk):
            self._backlog = [*(each for each in self._backlog if not each.done()), future]
            started = len(self._children) + 1
            if started < self._workers and len(self._backlog) > 2 * started:
                self._children.append(child := _Child(self._spec))
                Thread(target=self._serve_child, args=[child], daemon=True).start()
        return future

    def close(self) -> None:
        self._closed = True
        self._waiting.put(None)
        for child in self._children:
            child.stop()
        for child in self._children:
            child.wait()

    def _serve(self, score: Callable[[Chunk], Block]) -> None:
        while (request := self._waiting.get()) and not self._closed:
            chunk, future = request
            try:
                future.set_result(score(chunk))
            except BaseException as error:
                future.set_exception(error)
        self._waiting.put(None)

    def _serve_child(self, child: "_Child") -> None:
        try:
            child.prepare(self._task)
        except WorkerError as error:
            self._failure = error
        else:
            self._serve(child.score)
        finally:
            child.release()


class _Child:
    """A worker process. One that dies is replaced, unless the same request kills the next too."""

    def __init__(self, spec: DetectorSpec) -> None:
        self._spec = spec
        self._stopped = False
        self._prepared = False
        self._starting = Lock()
        self._start()

    def prepare(self, task: Task) -> None:
        self._task = task
        self._ask("while it loaded the model")

    def score(self, chunk: Chunk) -> Block:
        return self._ask(f"on {describe(chunk)}", pack_chunk(chunk))

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
            self._process.kill()

    def wait(self) -> None:
        self._process.wait()

    def release(self) -> None:
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _ask(self, doing: str, *request: bytes) -> Block:
        if block := self._exchange(*request):
            return block
        with self._starting:
            if self._stopped:
                raise WorkerError("the scan has ended")
            logger.warning("A worker died (%s); starting another", self._ending())
            self._start()
        if block := self._exchange(*request):
            return block
        raise WorkerError(
            f"a worker died twice {doing} ({self._ending()}); "
            "if memory ran out, use fewer --workers"
        )

    def _exchange(self, *request: bytes) -> Block | None:
        """None if the process has died."""
        block = None
        for message in request if self._prepared else (self._task.pack(), *request):
            self._send(message)
            if not (answer := read_frame(self._replies)):
                return None
            block, self._prepared = read_reply(answer), True
        return block

    def _start(self) -> None:
        # Not a fork, which is unsafe beside threads; and not `multiprocessing`, which would import
        # the caller's script again and keep a further process to watch over it.
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "whyflag.batch.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ
                | dict.fromkeys(_ONE_THREAD, "1")
                | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                process_group=0,  # Ctrl-C is for the scan, which then stops its workers.
            )
        except OSError as error:
            raise WorkerError(f"cannot start a worker ({error}); use fewer --workers") from error
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._prepared = False
        self._send(json.dumps(asdict(self._spec)).encode())

    def _send(self, message: bytes) -> None:
        # A dead worker shows when its reply is read.
        with suppress(OSError):
            self._requests.write(frame(message))
            self._requests.flush()

    def _ending(self) -> str:
        self.release()
        status = self._process.wait()
        return f"signal {-status}" if status < 0 else f"exit status {status}"
