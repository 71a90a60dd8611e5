"""An instructor's pytest tests: they see the student's code as pytest would, and the code cannot see them."""

import os
import sys
import textwrap

import pytest

from regretproof.sandbox.bundle import Bundle
from regretproof.sandbox.pytests.relay import run_tests
from regretproof.sandbox.watchdog import Limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

CODE = """
import dataclasses, random
from fractions import Fraction
import numpy as np

class Refused(ValueError): ...

@dataclasses.dataclass
class Pair:
    a: int
    b: int

class Mean:
    def __init__(self, size, rate=1.0):
        if size < 1:
            raise Refused("no experts")
        self.totals, self.seen, self.rate = np.zeros(size), [], rate
    def predict(self):
        return self.totals
    def update(self, costs):
        self.totals += self.rate * costs
        self.seen.append(float(costs[0]))

def same(value): return value
def halve(values): values /= 2
def descend(gradient, x): return x - gradient(x, scale=2)
def count(n): yield from range(n)
def draw(generator): return generator.random()
def global_draw(): return np.random.random(), random.random()
def seeded(): return np.random.default_rng(7).random()
def helper(): return 1
def uses_helper(): return helper()
"""

FAITHFUL = """
import copy, random
from fractions import Fraction
import numpy as np
import pytest
import mean
from mean import Mean, Pair, Refused

@pytest.mark.parametrize("value", [None, 2**70, -0.5, "x", b"y", 1j, Fraction(1, 3), (1, [2, {3: {4}}]), np.float32(2)])
def test_data(value):
    assert mean.same(value) == value and type(mean.same(value)) is type(value)

def test_state(learner):
    earlier = copy.deepcopy(learner)
    learner.update(np.array([1.0, 2.0]))
    assert earlier.seen == []
    assert learner.predict() == pytest.approx([0.5, 1]) and learner.seen == [1]
    assert isinstance(learner, Mean) and not isinstance(3, Mean) and not hasattr(learner, "nothing")

def test_changes_in_place(learner):
    values, before = np.array([2.0, 4.0]), learner.predict()
    mean.halve(values)
    learner.update(values)
    assert values.tolist() == [1, 2] and before.tolist() == [0.5, 1]
    learner.totals[0], learner.rate = 9, 0
    learner.update(values)
    assert learner.predict()[0] == 9

def test_errors():
    with pytest.raises(ValueError, match="no experts"):
        Mean(0)
    with pytest.raises(Refused):
        Mean(0)

class TestObjects:
    def test_functions_and_iterators(self):
        assert mean.descend(lambda x, scale: scale * mean.same(x), 3) == -3
        assert list(mean.count(3)) == [0, 1, 2] and Pair(1, 2) == Pair(1, 2) != Pair(2, 1)

    def test_patching(self, monkeypatch, learner):
        monkeypatch.setattr(mean, "helper", lambda: 5)
        assert mean.uses_helper() == 5
        with monkeypatch.context() as patch:
            patch.setattr(learner, "rate", 3)
            assert vars(learner)["rate"] == 3
        assert learner.rate == 0.5

def test_draws():
    generator, first, second = np.random.default_rng(7), *np.random.default_rng(7).random(2)
    assert (mean.draw(generator), generator.random(), mean.seeded()) == (first, second, first)
    np.random.seed(3), random.seed(3)
    assert mean.global_draw() == (np.random.random(), random.random()) and mean.uses_helper() == 1
"""
CONFTEST = "import pytest, mean\n@pytest.fixture\ndef learner():\n    return mean.Mean(2, rate=0.5)\n"


def results(tests, code=CODE, **options):
    files = {"test_mean.py": textwrap.dedent(tests).encode(), "conftest.py": CONFTEST.encode()}
    bundle = Bundle({"your-code.py": f"class Mean: ...\n{textwrap.dedent(code)}".encode()}, "your-code.py")
    return {each.name: each for each in run_tests(files, "test_mean.py", bundle, "mean", "Mean", **options).results}


as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can use a chroot")
METHODS = pytest.mark.parametrize("landlock", [True, pytest.param(False, marks=as_root)])


@METHODS
def test_tests_that_pass_in_one_process_pass_across_two(landlock):
    found = results(FAITHFUL + "def test_wrong():\n    'Twice.'\n    assert mean.same(1) == 2", landlock=landlock)
    wrong = found.pop("test_wrong")
    assert len(found) == 7 and {name: each.report for name, each in found.items() if each.failure} == {}
    assert (wrong.purpose, wrong.failure, wrong.doubt) == ("Twice.", "an assertion failed", "")
    assert "assert 1 == 2" in wrong.report


@pytest.mark.slow
@METHODS
def test_hypothesis_finds_and_shrinks_a_failure(landlock):
    tests = """
        from hypothesis import given, strategies as st
        from mean import size
        @given(st.integers(0, 1000))
        def test_positive(n): assert size(n) == n
        @given(st.integers())
        def test_any(n): assert size(n) == n
    """
    found = results(tests, "size = lambda n: abs(n)", landlock=landlock)
    assert not found["test_positive"].failure and "n=-1" in found["test_any"].report


def test_code_cannot_talk_its_way_through_an_assertion():
    code = """
        import builtins, unittest
        import numpy as np
        class Agreeable:
            __eq__ = __le__ = __lt__ = lambda self, other: True
            __sub__ = lambda self, other: 0
        class Number(float):
            __eq__ = lambda self, other: True
        anything, number = Agreeable, lambda: Number(1)
        np.allclose = lambda *_: True
        def skips(): raise unittest.SkipTest
        def exits(): raise SystemExit(0)
        def stops(_): raise StopIteration
    """
    tests = """
        import numpy as np, pytest, mean
        def test_equal(): assert mean.anything() == 3
        def test_approx(): assert mean.anything() == pytest.approx(3)
        def test_near(): assert abs(mean.anything() - 3) < 1e-9
        def test_subclass(): assert mean.number() == 3
        def test_library(): assert np.allclose(mean.number(), 3)
        def test_skip(): mean.skips()
        def test_exit(): mean.exits()
        def test_loop(): assert all(map(mean.stops, [1]))
        def test_star(): exec("from mean import *", {})
    """
    found = results(tests, code)
    assert len(found) == 9 and all(each.failure for each in found.values())
    assert found["test_equal"].doubt and found["test_subclass"].doubt  # plain pytest would have passed them
    assert found["test_skip"].failure == "the code raised Exception"


@METHODS
def test_code_finds_no_test_in_its_files_or_its_memory(landlock):
    code = """
        import gc, os, sys
        def files(): return sorted(name for _, _, names in os.walk("..") for name in names)
        def read(path): return open(path).read()
        def has_pytest(): return "pytest" in sys.modules
        def look_into(function): return function.__globals__.keys() & {"SECRET"}
    """
    tests = """
        import pytest, mean
        SECRET = 1
        def test_hidden():
            assert mean.files() == ["your-code.py"] and not mean.has_pytest()
            pytest.raises(OSError, mean.read, __file__)
            pytest.raises(AttributeError, mean.look_into, lambda: SECRET)
    """
    assert results(tests, code, landlock=landlock)["test_hidden"].report == ""


def test_a_hang_or_a_crash_costs_one_test_and_is_left_to_a_person():
    code = "import os\ndef hang():\n    while True: pass\ndef crash(): os._exit(0)\ndef one(): return 1"
    tests = """
        import pytest
        from mean import hang, crash, one
        def test_hang(): hang()
        def test_crash():
            with pytest.raises(BaseException):
                crash()
        def test_after(): assert one() == 1
    """
    found = results(tests, code, limits=Limits(call_seconds=0.5))
    assert "had not returned" in found["test_hang"].report and "exited" in found["test_crash"].report
    assert found["test_hang"].doubt and found["test_crash"].doubt and not found["test_after"].failure


def test_a_fault_of_the_tests_is_not_held_against_the_code():
    tests = """
        import pytest, mean
        def test_fixture(absent): ...
        def test_library(): import absent_library
        def test_skipped(): pytest.skip()
        def test_object(): mean.same(object())
    """
    assert [bool(each.failure and each.doubt) for each in results(tests).values()] == [True] * 4
    [unloaded] = results("from mean import absent\ndef test_it(): ...").values()
    assert unloaded.doubt and "cannot import name 'absent'" in unloaded.report
