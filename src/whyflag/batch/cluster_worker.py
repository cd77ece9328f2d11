"""The functions that a Dask worker runs for a scan."""

import json
from collections import OrderedDict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING

from whyflag.batch.blocks import Block
from whyflag.batch.chunks import unpack_chunk
from whyflag.batch.spec import DetectorSpec
from whyflag.batch.task import Task, reply

if TYPE_CHECKING:
    from whyflag.detector import Detector

# So that two scans can share a cluster without loading their models in turns.
_DETECTORS_KEPT = 2
_ADVICE = "install the same whyflag on every worker"


@dataclass(frozen=True, slots=True)
class Files:
    """The user's model and rules. A class of its own, which Dask neither searches nor prints."""

    contents: dict[str, bytes] = field(repr=False)


_loaded: OrderedDict[str, tuple["Detector", TemporaryDirectory[str]]] = OrderedDict()
_loading = Lock()


def hold(files: Files) -> Files:
    return files


def answer(
    spec: bytes, packed_task: bytes, chunk: bytes, files: Files | None = None
) -> bytes | str:
    """The reply to a chunk; or this worker's address, to be asked again with the `files`."""
    from distributed import get_worker

    worker, task = get_worker(), Task.unpack(packed_task)
    key = json.dumps(task.fingerprint)
    with _loading:
        if key not in _loaded:
            if files is None:
                return str(worker.address)
            failure = reply(lambda: _load(key, spec, task, files, worker.local_directory))
            if key not in _loaded:
                return failure
        _loaded.move_to_end(key)
        detector, _folder = _loaded[key]
    return reply(lambda: task.score(detector, unpack_chunk(chunk)))


def _load(key: str, packed_spec: bytes, task: Task, files: Files, scratch: str) -> Block:
    # It goes with the detector, and at the latest with the worker.
    folder = TemporaryDirectory(prefix="whyflag-", dir=scratch)
    spec = DetectorSpec(**json.loads(packed_spec)).unpacked(files.contents, Path(folder.name))
    detector = spec.load()
    task.verify(spec, detector, _ADVICE)
    _loaded[key] = detector, folder
    if len(_loaded) > _DETECTORS_KEPT:
        _loaded.popitem(last=False)
    return Block()
