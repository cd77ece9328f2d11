"""Runs an exported network so that a sequence's result never depends on its batch-mates."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from whyflag.errors import ModelError

# Enough to keep the matrix units busy, and little enough to stay in the processor's cache.
TOKENS_PER_BATCH = 256

Outputs = tuple[NDArray[Any], ...]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runtime:
    """A network that takes `input_ids` of shape [batch, length]. Safe to share between threads."""

    def __init__(self, path: Path, *, threads: int | None = None) -> None:
        self._threads = threads or usable_cores()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Whole batches side by side scale better than one batch split over the cores.
        options.intra_op_num_threads = 1
        # It would keep a plan for every shape of batch that it ever saw.
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(
                path,
                options,
                providers=["CPUExecutionProvider"],
                # The fused kernel is several times slower than the two that it replaces.
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"cannot open {path}; copy the model again. {error}") from error

    def run(self, sequences: Sequence[Sequence[int]]) -> list[Outputs]:
        """The network's outputs for each sequence, in order and without the batch axis."""
        # Padding would change the last bits of a result, so only equal lengths share a batch.
        asked = list(map(tuple, sequences))
        by_length = defaultdict(list)
        for sequence in dict.fromkeys(asked):
            by_length[len(sequence)].append(sequence)
        batches = []
        for length, alike in by_length.items():
            size = max(1, TOKENS_PER_BATCH // length)
            batches += [alike[at : at + size] for at in range(0, len(alike), size)]

        results: dict[tuple[int, ...], Outputs] = {}

        def run_batch(batch: list[tuple[int, ...]]) -> None:
            outputs = self._session.run(None, {"input_ids": np.array(batch, dtype=np.int64)})
            results.update(zip(batch, zip(*outputs, strict=True), strict=True))

        if self._threads == 1 or len(batches) <= 1:
            for batch in batches:
                run_batch(batch)
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                list(pool.map(run_batch, batches))
        return [results[sequence] for sequence in asked]
