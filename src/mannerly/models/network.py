"""Runs an ONNX network over token sequences."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

# ONNX Runtime reports usage to Microsoft by default, and reads this variable as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()  # In case the program loaded it first.

Floats = NDArray[np.float32]


def cores() -> int:
    """How many threads to use. A worker process that has one core of several says so in `OMP_NUM_THREADS`."""
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(int(limit), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Or idle threads burn a busy host's time.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Network:
    """Only sequences of one length share a batch. With no padding, a result cannot depend on its neighbours."""

    def __init__(self, graph: bytes, batch_tokens: int) -> None:
        # Whole batches on separate threads scale better than one small batch on many.
        self._session = session(graph, threads=1)
        self._width = self._session.get_outputs()[0].shape[1]
        self._batch_tokens = batch_tokens

    def run(self, sequences: Sequence[list[int]]) -> tuple[Floats, dict[int, Floats]]:
        """A row of logits for each sequence, and each sequence's token logits if the network gives them."""
        logits = np.empty((len(sequences), self._width), np.float32)
        token_logits: dict[int, Floats] = {}

        def run_batch(rows: list[int]) -> None:
            tokens = np.array([sequences[row] for row in rows], np.int32)
            logits[rows], *rest = self._session.run(None, {"tokens": tokens})
            if rest:
                token_logits.update(zip(rows, rest[0], strict=True))

        batches = self._batches(sequences)
        if len(batches) > 1 and sum(map(len, sequences)) * 8 > self._batch_tokens:
            with ThreadPoolExecutor(cores()) as pool:
                list(pool.map(run_batch, batches))
        else:
            for rows in batches:
                run_batch(rows)
        return logits, token_logits

    def highest(self, by_text: Sequence[Sequence[list[int]]]) -> Floats:
        """For each text, the highest logits that any of its windows has."""
        logits, _ = self.run([window for text in by_text for window in text])
        return np.maximum.reduceat(logits, np.cumsum([0, *map(len, by_text[:-1])]))

    def _batches(self, sequences: Sequence[list[int]]) -> list[list[int]]:
        by_length = defaultdict(list)
        for row, sequence in enumerate(sequences):
            by_length[len(sequence)].append(row)
        batches = []
        for length, rows in by_length.items():
            size = max(self._batch_tokens // length, 1)
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        return batches


def probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(logits.astype(np.float64) / 2)
