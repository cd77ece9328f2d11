"""The program that a worker process runs: requests on standard input, replies on standard output.

The first request names the detector and the second the task, which is answered with an empty block
once the detector has proved to be the scan's own. Each later one is a chunk.
"""

import json
import logging
import os
import sys
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from whyflag.batch.blocks import Block, frame, read_frame
from whyflag.batch.chunks import unpack_chunk
from whyflag.batch.spec import DetectorSpec
from whyflag.batch.task import Task, reply
from whyflag.batch.tuning import tune_for_scanning

if TYPE_CHECKING:
    from whyflag.detector import Detector

_ADVICE = "the files changed after it began, so run it again"


class _Worker:
    _detector: "Detector"
    _task: Task

    def prepare(self, requests: SimpleQueue[bytes]) -> Block:
        spec = DetectorSpec(**json.loads(requests.get()))
        self._detector = spec.load()
        self._task = Task.unpack(requests.get())
        self._task.verify(spec, self._detector, _ADVICE)
        return Block()

    def score(self, request: bytes) -> Block:
        return self._task.score(self._detector, unpack_chunk(request))


def _listen(requests: SimpleQueue[bytes]) -> None:
    while request := read_frame(sys.stdin.buffer):
        requests.put(request)
    # The pipe closes however the scan ends, `kill -9` included, so no worker outlives it.
    os._exit(0)


def main() -> None:
    tune_for_scanning()
    # Whatever a library prints must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # The scan has loaded the same files, and given their warnings.
    logging.getLogger("whyflag").setLevel(logging.ERROR)
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=[requests], daemon=True).start()
    worker = _Worker()
    work = partial(worker.prepare, requests)
    try:
        while True:
            replies.write(frame(reply(work)))
            replies.flush()
            work = partial(worker.score, requests.get())
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()
