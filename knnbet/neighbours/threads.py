"""Running jobs on every core, a few ahead of whoever takes their results."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Job = TypeVar("_Job")
_T = TypeVar("_T")
_JOBS_AHEAD = 4  # For each thread.


def usable_cores() -> int:
    """The cores that this process may run on, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def threaded_map(work: Callable[[_Job], _T], jobs: Iterable[_Job], workers: int) -> Iterator[_T]:
    """As `map`, in that many threads. A single worker is the calling thread."""
    if workers == 1:
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(workers) as threads:
        running: deque[Future[_T]] = deque()
        for job in jobs:
            try:
                running.append(threads.submit(work, job))
            except RuntimeError as error:
                raise MemoryError("there is no room to start a thread") from error
            if len(running) > _JOBS_AHEAD * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)
