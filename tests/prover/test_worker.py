import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from regretproof.language.plain.parser import parse_statement
from regretproof.prover import worker
from regretproof.prover.decide import decide

posix = pytest.mark.skipif(os.name != "posix", reason="uses signals and fork")


def status(claim):
    return decide(parse_statement(claim)).status


@posix
def test_a_worker_that_never_answers_is_killed_and_replaced():
    status("x = x")
    frozen = worker._idle[-1].process
    frozen.send_signal(signal.SIGSTOP)
    verdict = decide(parse_statement("x^2 >= 0"), timeout=0.2)
    assert (verdict.status, verdict.message) == ("unknown", "the time ran out")
    assert frozen.poll() is not None
    assert status("x^2 >= 0") == "proved"


def test_a_worker_that_died_while_idle_is_replaced():
    status("x = x")
    worker._idle[-1].process.kill()
    worker._idle[-1].process.wait()
    assert status("x^2 >= 0") == "proved"


def test_an_old_worker_makes_way_for_a_new_one(monkeypatch):
    status("x = x")
    old = worker._idle[-1].process
    monkeypatch.setattr(worker, "LIFE_SECONDS", 0)
    assert status("x^2 >= 0") == "proved"
    assert old.poll() is not None


def test_no_worker_outlives_a_parent_that_is_killed():
    script = (
        "import regretproof; from regretproof.prover import worker; regretproof.prove('x = x');"
        "print(worker._idle[0].process.pid, flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([child], timeout=20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_threads_get_their_own_answers():
    claims = {"x^2 >= 0": "proved", "x >= 0": "refuted", "1/x = 1/x": "undefined"}
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(status, [*claims] * 3)) == [*claims.values()] * 3


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_a_worker_of_its_own():
    assert status("x^2 >= 0") == "proved"
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(status, ["x >= 0"]) == "refuted"
    assert status("x^2 >= 0") == "proved"
