"""A whole scan, from files to one output: on every core or on a cluster, and able to resume."""

import gzip
import logging
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple, Protocol

from whyflag.batch.blocks import Block
from whyflag.batch.capacity import default_workers
from whyflag.batch.chunks import Chunk
from whyflag.batch.inputs import Inputs, Layout
from whyflag.batch.parts import Parts
from whyflag.batch.processes import Processes
from whyflag.batch.results import Tally
from whyflag.batch.scan import Checker, in_order
from whyflag.batch.spec import DetectorSpec
from whyflag.batch.storage import Place, Remote, identity, locate, open_remote_destination, shown
from whyflag.batch.task import Task
from whyflag.corpora.posts import STDIN, source_name
from whyflag.errors import InputError
from whyflag.report.destination import open_destination
from whyflag.report.formats import Format, ScanInfo, encoding_for, format_of

logger = logging.getLogger(__name__)


class Summary(NamedTuple):
    labels: Sequence[str]
    tally: Tally


class Workers(Protocol):
    def begin(self, task: Task, detector: Checker) -> None: ...

    def most_in_flight(self) -> int: ...

    def submit(self, chunk: Chunk) -> Future[Block]: ...

    def close(self) -> None: ...


def scan_files(
    paths: str | Path | Sequence[str | Path],
    output: str | Path | None = None,
    *,
    output_format: Format | str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    input_format: str | None = None,
    model: str | Path = "default",
    rules: str | Path | Iterable[str | Path] | None = None,
    shipped_rules: bool = True,
    threshold: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    restart: bool = False,
    progress: Callable[[Tally], None] = lambda _: None,
) -> Summary:
    """Write a decision for every row of files, folders or URLs to `output`, or standard output.

    This is `whyflag scan`, and the options are its own. `progress` is given the count so far.
    """
    paths = [paths] if isinstance(paths, str | Path) else paths
    rules = [rules] if isinstance(rules, str | Path) else rules or ()
    spec = DetectorSpec(str(model), list(map(str, rules)), shipped_rules, threshold)
    if workers is not None and workers < 1:
        raise InputError(f"{workers} workers cannot scan; give 1 or more")
    if str(output).endswith(("/", os.sep)):
        example = f"{shown(str(output))}decisions.jsonl"
        raise InputError(f"a scan writes one file, not a folder; give a name such as {example}")
    target = None if output is None or str(output) == STDIN else locate(output)
    kind = Format(output_format or format_of(PurePath(str(target)) if target else None))
    terminal = target is None and sys.stdout.isatty()
    if terminal and kind is Format.PARQUET:
        raise InputError("Parquet cannot be shown on a terminal; add -o decisions.parquet")
    own_files = [Path(file) for file in (spec.model, *spec.rules)]
    inputs = Inputs.find(paths, Layout(text_column, id_column, input_format), besides=own_files)

    with ExitStack() as stack:
        pool = stack.enter_context(closing(_workers(spec, inputs, workers, scheduler)))
        detector = spec.load()
        names = [source_name(shown(path)) for path in paths]
        info = ScanInfo(detector.name, detector.labels, names, inputs.several, terminal)
        task = Task(spec.fingerprint(detector), kind, replace(info, files=()))
        if parts := _parts_for(target, inputs, restart):
            fingerprint = {**task.fingerprint, **inputs.fingerprint(), "the output's format": kind}
            stack.enter_context(parts.claimed(fingerprint, restart=restart))
        out = stack.enter_context(_open(target, parts, inputs, own_files))
        pool.begin(task, detector)
        blocks = stack.enter_context(closing(_blocks(inputs, pool, parts)))
        tally = Tally()
        encoding_for(kind).assemble(_counted(blocks, tally, progress), out, info)
    return Summary(detector.labels, tally)


def _workers(
    spec: DetectorSpec, inputs: Inputs, workers: int | None, scheduler: str | None
) -> Workers:
    if scheduler is None:
        return Processes(spec, workers or default_workers(), expected_bytes=inputs.local_bytes())
    from whyflag.batch.cluster import Cluster

    return Cluster(spec, scheduler, workers)


def _parts_for(target: Place | None, inputs: Inputs, restart: bool) -> Parts | None:
    """None where a scan cannot resume: it writes to a stream, or reads from one."""
    if target is None or (isinstance(target, Path) and target.exists() and not target.is_file()):
        return None
    parts = Parts(target)
    if inputs.can_be_read_again:
        return parts
    if parts.folder.is_dir():
        # Another scan's rows are not left to lie beside this one's output.
        with parts.claimed({"the input": "a stream"}, restart=restart):
            pass
    return None


def _open(
    target: Place | None, parts: Parts | None, inputs: Inputs, own_files: Sequence[Path]
) -> AbstractContextManager[BinaryIO]:
    draft = parts.draft if parts else None
    places = [source.place for source in inputs.sources]
    if not isinstance(target, Remote):
        local = [place or STDIN for place in places if not isinstance(place, Remote)]
        assert not isinstance(draft, Remote)
        return open_destination(target, [*local, *own_files], draft=draft)
    if any(place and identity(place) == identity(target) for place in places):
        raise InputError(f"{target}: this is also an input; write to another file")
    assert not isinstance(draft, Path)
    return open_remote_destination(target, draft)


def _blocks(inputs: Inputs, pool: Workers, parts: Parts | None) -> Generator[Block, None, None]:
    if parts is None:
        yield from in_order(inputs.rows(), pool.submit, pool.most_in_flight)
        return
    yield from parts.kept()
    if parts.rows:
        logger.info(f"Resuming after the {parts.rows:,} rows that {parts.folder} holds")
    rest = islice(inputs.rows(), parts.rows, None)
    try:
        with closing(in_order(rest, pool.submit, pool.most_in_flight)) as fresh:
            yield from parts.keeping(fresh)
    except BaseException as error:
        if _is_damaged_input(error):
            # The input has to change, and then these rows would be refused.
            parts.remove()
        elif parts.rows:
            logger.info(f"{parts.folder} holds {parts.rows:,} rows; repeat the command to go on")
        raise


def _is_damaged_input(error: BaseException) -> bool:
    cause = error.__cause__
    may_pass = isinstance(cause, OSError) and not isinstance(cause, gzip.BadGzipFile)
    return isinstance(error, InputError) and not may_pass


def _counted(
    blocks: Iterable[Block], tally: Tally, progress: Callable[[Tally], None]
) -> Iterator[bytes]:
    for block in blocks:
        tally.merge(block.tally)
        progress(tally)
        yield block.content
