"""Processes that each work on one file at a time.

The standard pools will not do: one dead worker hangs or breaks them, and they do not say which file it had.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from pcnn_fast.cli._plan import Job
from pcnn_fast.cli._task import Outcome, Task

# OpenMP and BLAS read their thread limit as they load, so a worker must be a new interpreter.
_CONTEXT = multiprocessing.get_context("spawn")
_THREAD_LIMIT = "OMP_NUM_THREADS"


def count_cores() -> int:
    """The cores that this process may use, which on a cluster can be few of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_workers(task: Task, jobs: Iterable[Job], n_workers: int) -> Generator[tuple[int, Outcome]]:
    """Each job's index and outcome, as it finishes. Closing the generator ends the workers at once."""
    n_threads = max(count_cores() // n_workers, 1)
    waiting = enumerate(jobs)
    workers: list[_Worker] = []
    try:
        for _ in range(n_workers):
            workers.append(_Worker(task, n_threads))
            workers[-1].take(next(waiting, None))
        while busy := {worker.connection: worker for worker in workers if worker.job}:
            worker = busy[wait(list(busy))[0]]  # type: ignore[index]
            finished, following = worker.collect(), next(waiting, None)
            if following and not worker.process.is_alive():
                workers.remove(worker)
                worker.stop()
                workers.append(worker := _Worker(task, n_threads))
            worker.take(following)
            yield finished
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, task: Task, n_threads: int) -> None:
        self.job: tuple[int, Job] | None = None
        self.connection, far_end = _CONTEXT.Pipe()
        self.process = _CONTEXT.Process(target=_serve, args=(task, far_end), daemon=True)
        # The child inherits both settings. Ctrl-C is for the parent alone, even while the child is starting.
        limit_was_set = _THREAD_LIMIT in os.environ
        os.environ.setdefault(_THREAD_LIMIT, str(n_threads))
        on_sigint = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, on_sigint)
            if not limit_was_set:
                del os.environ[_THREAD_LIMIT]
            far_end.close()

    def take(self, job: tuple[int, Job] | None) -> None:
        self.job = job
        if job:
            with suppress(ConnectionError):  # `collect` reports a dead worker
                self.connection.send(job[1])

    def collect(self) -> tuple[int, Outcome]:
        assert self.job
        index, job = self.job
        try:
            return index, self.connection.recv()
        except (EOFError, OSError):
            self.process.join()
            return index, self._abandon(job)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()
        if self.job:
            self._abandon(self.job[1])

    def _abandon(self, job: Job) -> Outcome:
        status, pid = self.process.exitcode, self.process.pid
        assert status is not None
        assert pid is not None
        if status == -signal.SIGKILL:
            return Task.abandon(job, pid, "its worker was killed, perhaps for lack of memory; try fewer --workers")
        return Task.abandon(job, pid, f"its worker died: {signal.strsignal(-status) if status < 0 else status}")


def _serve(task: Task, connection: Connection) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            connection.send(task(connection.recv()))


def _end_with_parent() -> None:
    """A parent that is killed outright cannot stop its workers, and a stack could keep one going for hours."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
