"""Jobs spread over this machine's cores or over a Dask cluster, a few at a time so that memory stays flat."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass

from regretproof.errors import InputError
from regretproof.grading.jobs import Job, close_workers, run_job
from regretproof.grading.outcome import Outcome
from regretproof.grading.store import Store
from regretproof.workers import cores

CONNECT_SECONDS = 15
WORKER_SECONDS = 20  # that a cluster may be without any worker


@dataclass(frozen=True)
class Pool:
    executor: Executor
    slots: int
    check: Callable[[], None] = lambda: None  # raises if no job can ever finish


@contextmanager
def local_pool(jobs: int | None = None) -> Iterator[Pool]:
    slots = jobs or cores()
    executor = ThreadPoolExecutor(slots)
    try:
        yield Pool(executor, slots)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        close_workers()


@contextmanager
def cluster_pool(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a cluster needs the `dask` extra: pip install '.[dask]' in regretproof's folder") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    def need_a_worker() -> None:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the Dask cluster at {address} has had no worker for {WORKER_SECONDS} seconds; "
                f"start one with `dask worker {address}`, and grade again"
            ) from None
        except OSError as error:
            raise InputError(f"lost the Dask scheduler at {address}: {error}") from None

    with client:
        need_a_worker()
        threads = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
        yield Pool(client.get_executor(pure=False), max(threads, 1), need_a_worker)  # type: ignore[no-untyped-call]


def run_jobs(jobs: Iterable[tuple[str, Job]], pool: Pool, store: Store) -> int:
    """Judge each job whose key is not in the store yet, and count those."""
    running: dict[Future[Outcome], str] = {}
    judged = 0

    def collect(keep: int) -> None:
        while len(running) > keep:
            finished = wait(running, WORKER_SECONDS, FIRST_COMPLETED).done
            if not finished:
                pool.check()
            for future in finished:
                try:
                    outcome = future.result()
                except InputError:
                    raise
                except Exception as error:  # a cluster reports a lost machine this way
                    outcome = Outcome("interrupted", f"The grader failed on this answer ({type(error).__name__}).")
                store[running.pop(future)] = outcome

    for key, job in jobs:
        if key in store or key in running.values():
            continue
        running[pool.executor.submit(run_job, job)] = key
        judged += 1
        collect(keep=2 * pool.slots)
    collect(keep=0)
    return judged
