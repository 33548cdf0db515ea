"""The worker processes of a sweep on one machine. A crash or a hang costs one run, and a new process takes over."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from time import perf_counter

from tierod.errors import RunError, warn
from tierod.isolation.child import MAX_WARNINGS
from tierod.isolation.parent import Child, Lost
from tierod.master.last_call import LastCall
from tierod.sweeps import worker
from tierod.sweeps.job import Job, Values
from tierod.sweeps.table import Row

Run = tuple[int, Values]


@dataclass(frozen=True)
class Batch:
    rows: list[Row]
    warnings: list[str]
    seconds: float


@dataclass(frozen=True)
class Workers:
    """Somewhere that takes runs."""

    submit: Callable[[list[Run]], Future[Batch]]
    count: Callable[[], int]
    batch_seconds: float = 0  # How much work makes it worth a message.

    def rows(self, runs: Iterator[Run], total: int) -> Iterator[Row]:
        """In the order in which they finish. Only a few runs are handed out ahead."""
        pending, size, warned = set[Future[Batch]](), 1, set[str]()
        while total or pending:
            room = 2 * max(self.count(), 1)
            while total and len(pending) < room:
                batch = list(islice(runs, max(min(size, total // room), 1)))
                pending.add(self.submit(batch))
                total -= len(batch)
            done, pending = wait(pending, 0.25, FIRST_COMPLETED)  # Windows reads Ctrl-C only between waits.
            for each in (future.result() for future in done):
                size = min(int(self.batch_seconds * len(each.rows) / each.seconds), 4 * len(each.rows))
                for warning in each.warnings:
                    if warning not in warned and len(warned) < MAX_WARNINGS:
                        warned.add(warning)
                        warn(warning)
                yield from each.rows


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(job: Job, count: int) -> Iterator[Workers]:
    with ThreadPoolExecutor(count) as threads, closing(Pool(job)) as pool:
        yield Workers(lambda runs: threads.submit(pool.run, runs), lambda: count)


class Pool:
    """As many processes as there are threads that call `run` at once."""

    def __init__(self, job: Job) -> None:
        self._job, self._lock, self._closed = job, threading.Lock(), False
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []

    def run(self, runs: Sequence[Run]) -> Batch:
        began, warnings = perf_counter(), list[str]()
        rows = [self._run(run, warnings) for run in runs]
        return Batch(rows, warnings, perf_counter() - began)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._all:
                self._all.pop().child.close()

    def _run(self, run: Run, warnings: list[str], fresh: bool = False) -> Row:
        with self._lock:
            if self._closed:
                raise RunError("the sweep has ended")
            process = self._idle.pop() if self._idle and not fresh else _Process(self._job)
            self._all.add(process)
        used = process.prepared
        if not used:
            process.prepare()
        row: Row | None
        try:
            row, sound = process.run(run, warnings)
        except Lost as error:
            # The harm may have been done by an earlier run, so only a new process is believed.
            row, sound = None if used or self._closed else Row(run[0], {}, process.blame(error)), False
        with self._lock:
            if sound:
                self._idle.append(process)
            else:
                self._all.discard(process)
                process.child.close()
        return row or self._run(run, warnings, fresh=True)


class _Process:
    def __init__(self, job: Job) -> None:
        self.child, self.prepared, self._job, self._members = Child(), False, job, tuple(job.network.members)
        self._last_call = LastCall.start(Path(self.child.scratch.name), job.settings.start_time)

    def prepare(self) -> None:
        job = self._job
        self.child.call(worker.prepare, job, self._last_call, time_limit=job.time_limit, name="a worker")
        self.prepared = True

    def run(self, run: Run, warnings: list[str]) -> tuple[Row, bool]:
        limit = self._job.time_limit
        outcome: tuple[Row, bool] = self.child.call(
            worker.run, *run, time_limit=limit, on_message=self._heed, on_warning=warnings.append
        )
        return outcome

    def blame(self, error: Lost) -> str:
        return self._last_call.blame(self._members, error)

    def _heed(self, members: tuple[str, ...] | None) -> None:
        self._members = members or self._members
