import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

import regretproof
from regretproof import clock, workers
from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.workers import LazyModule, LostError, OverrunError, Workers


@pytest.fixture
def pool():
    started = Workers(os.getpid, scratch=True)
    yield started
    started.close()


def test_a_worker_stays_warm_after_a_refusal(pool, tmp_path):
    first = pool.run(os.getpid)
    with pytest.raises(InputError, match="absent.txt"):
        pool.run(partial(read_text, tmp_path / "absent.txt"))
    assert pool.run(os.getpid) == first != os.getpid()


def test_a_worker_that_overruns_is_killed_and_its_scratch_folder_removed(pool):
    first, scratch = pool.run(os.getpid), pool.run(tempfile.gettempdir)
    with pytest.raises(OverrunError):
        pool.run(partial(time.sleep, 600), seconds=0.1)
    assert not os.path.exists(scratch)
    assert pool.run(os.getpid) != first


def test_a_limit_on_work_does_not_count_waiting_and_ends_a_job_that_works_on():
    counting = Workers(os.getpid, counts_work=True)
    try:
        assert counting.run(partial(time.sleep, 0.7), seconds=0.5) is None
        before = clock.now()
        with pytest.raises(OverrunError):
            counting.run(partial(sum, range(10**12)), seconds=0.1)
        assert clock.now() - before >= 0.1
    finally:
        counting.close()


@pytest.mark.parametrize(
    ("job", "cause"), [(partial(os._exit, 7), "status 7"), (partial(divmod, 1, 0), "ZeroDivisionError")]
)
def test_a_breakdown_names_its_cause_and_costs_one_job(pool, job, cause):
    with pytest.raises(LostError, match=cause):
        pool.run(job)
    assert pool.run(partial(divmod, 7, 2)) == (3, 1)


def test_a_worker_that_died_while_idle_is_replaced(pool):
    first = psutil.Process(pool.run(os.getpid))
    first.kill()
    first.wait()
    assert pool.run(os.getpid) != first.pid


def test_an_old_worker_makes_way_for_a_new_one(pool, monkeypatch):
    first = pool.run(os.getpid)
    monkeypatch.setattr(workers, "LIFE_SECONDS", -1)
    assert pool.run(os.getpid) != first


def test_a_job_can_neither_read_the_requests_nor_corrupt_the_replies(pool):
    assert pool.run(partial(os.read, 0, 1)) == b""
    assert pool.run(partial(os.write, 1, b"stray\n")) == 6


def test_progress_reaches_the_caller(pool):
    heard = []
    pool.run(partial(workers.report, "half way"), progress=heard.append)
    assert heard == ["half way"]


def test_a_lazy_module_is_imported_by_the_worker(pool):
    assert pool.run(partial(LazyModule("colorsys").rgb_to_hsv, 0, 0, 1)) == (2 / 3, 1, 1)


def test_threads_get_their_own_answers(pool):
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(pool.run, [partial(abs, -n) for n in range(20)])) == list(range(20))


def test_no_worker_outlives_a_parent_that_is_killed_in_mid_job():
    script = (
        "import functools, os, time; from regretproof.workers import Workers; pool = Workers(os.getpid);"
        "print(pool.run(os.getpid), flush=True); pool.run(functools.partial(time.sleep, 600))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_prove_and_certify_work_in_a_daemonic_fork_of_a_process_with_workers():
    assert regretproof.prove("x^2 >= 0")
    with multiprocessing.get_context("fork").Pool(1) as forks:
        assert forks.apply(regretproof.prove, ["x >= 0"]).status == "refuted"
        assert forks.apply(regretproof.certify, ["abs-identity"], {"jobs": 2}).ok
    assert regretproof.prove("x^2 >= 0")
