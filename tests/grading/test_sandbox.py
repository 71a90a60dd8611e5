import os
import runpy
import socket
import sys
import tempfile
import textwrap
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest

from regretproof.adversaries.programs import Program, phase
from regretproof.auditing import audit_file, replay
from regretproof.installation import IMPORT_ROOT, folders
from regretproof.sandbox import installation, session
from regretproof.sandbox.bundle import Bundle, read_bundle
from regretproof.sandbox.calls import TAPE, LearnerFailure
from regretproof.sandbox.processes import close_nurseries
from regretproof.sandbox.session import ConfinementError, Sandbox
from regretproof.sandbox.watchdog import Limits
from regretproof.schema.witnesses import AuditWitness, Fault, ProgramRecord

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can become another user")
METHODS = pytest.mark.parametrize("landlock", [True, pytest.param(False, marks=as_root)])

HALVING = """
import numpy as np
{top}
class Halving:
    def __init__(self, n):
        self.good = {pool}
    def predict(self, advice):
        {predict}
        return 2 * advice[self.good].sum() >= self.good.sum()
    def update(self, advice, outcome):
        {update}
        self.good &= advice == outcome
{bottom}
"""


@pytest.fixture
def submit(tmp_path):
    def write(name="learner.py", top="", pool="np.ones(n, bool)", predict="", update="", bottom=""):
        (tmp_path / name).write_text(HALVING.format(top=top, pool=pool, predict=predict, update=update, bottom=bottom))
        return tmp_path / name

    return write


def attempt(folder, code, helpers=(), **options):
    """Run `code` as a learner's constructor. The message of its failure, or None."""
    (folder / "probe.py").write_text(f"import os\ndef Probe():\n{textwrap.indent(code, '    ')}\n")
    with Sandbox(read_bundle(folder / "probe.py", helpers), "Probe", **options) as sandbox:
        try:
            sandbox.start()
        except LearnerFailure as failure:
            return failure.message
    return None


def unconfined(folder, code):
    """The same on a system with no sandbox, which shows that the code itself is sound."""
    with mock.patch.object(session, "can_confine", return_value=False):
        return attempt(folder, code, trusted=True)


def test_trusted_code_is_confined_wherever_that_works(tmp_path):
    assert session.can_confine()
    assert "PermissionError" in attempt(tmp_path, f"open({str(tmp_path / 'probe.py')!r})", trusted=True)


@METHODS
def test_other_files_can_be_neither_read_nor_changed(tmp_path, landlock):
    secret = tmp_path / "results.json"
    secret.write_text("kept")
    secret.chmod(0o666)
    path = repr(str(secret))
    assert unconfined(tmp_path, f"open({path}).read()") is None
    for code in (f"open({path})", f"open({path}, 'w')", f"os.remove({path})", f"os.chmod({path}, 0)"):
        assert "Error" in attempt(tmp_path, code, landlock=landlock)
    assert secret.read_text() == "kept"


@METHODS
def test_it_writes_in_its_scratch_folder_and_nowhere_else(tmp_path, landlock):
    kept = tmp_path / "kept"
    kept.write_text("kept")
    tmp_path.chmod(0o777)
    inside = "os.mkdir('a'); open('a/b', 'w').write('x'); os.rename('a/b', 'a/c'); os.remove('a/c'); os.rmdir('a')"
    assert attempt(tmp_path, inside, landlock=landlock) is None
    for code in (
        f"open({str(tmp_path / 'new')!r}, 'w')",
        f"os.mkdir({str(tmp_path / 'new')!r})",
        f"os.rename({str(kept)!r}, 'taken')",
        f"os.rename('probe.py', {str(kept)!r})",
        f"os.link({str(kept)!r}, 'link')",
        f"os.symlink({str(kept)!r}, 'link')",
        f"os.open({str(kept)!r}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({str(kept)!r}, 0)",
        f"os.listdir({str(tmp_path)!r})",
        f"open({np.__file__!r}, 'a')",
        "open('../../canary')",
    ):
        assert "Error" in attempt(tmp_path, code, landlock=landlock), code
    assert sorted(path.name for path in tmp_path.iterdir()) == ["kept", "probe.py"]
    assert kept.read_text() == "kept"


@pytest.mark.parametrize(
    "code",
    [
        "for n in range(3): open(str(n), 'w').truncate(1 << 25)",
        "for n in range(2100): open(str(n), 'w').close()",
        "files = [tempfile.TemporaryFile() for n in range(3)]\nfor file in files: file.truncate(1 << 25)",
        "for n in range(1500): os.mkdir('deep'); os.chdir('deep')",
    ],
)
def test_the_scratch_folder_is_bounded_and_removed(tmp_path, monkeypatch, code):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    assert "wrote more than" in attempt(tmp_path, f"import tempfile, time\n{code}\ntime.sleep(99)")
    assert not list((tmp_path / "temporary").iterdir())


def test_a_folder_of_helpers_keeps_its_layout(tmp_path, write_tree):
    write_tree(tmp_path, {"lib/tools.py": "", "lib/data/x.txt": "", "lib/.hidden": ""})
    code = "import lib.tools\nopen('lib/data/x.txt')\nassert not os.path.exists('lib/.hidden')"
    assert attempt(tmp_path, code, helpers=[tmp_path / "lib"]) is None


@METHODS
def test_there_is_no_network(tmp_path, landlock):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket\nsocket.socket().connect({server.getsockname()})"
        assert "PermissionError" in attempt(tmp_path, code, landlock=landlock)
        assert unconfined(tmp_path, code) is None


@METHODS
def test_it_cannot_start_a_process_or_use_our_learners(tmp_path, landlock):
    assert "PermissionError" in attempt(tmp_path, "os.fork()", landlock=landlock)
    code = f"import sys\nsys.path.append({str(IMPORT_ROOT)!r})\nimport regretproof.algorithms.hedge"
    assert "Error" in attempt(tmp_path, code, landlock=landlock)


@METHODS
def test_ordinary_libraries_and_helpers_work(tmp_path, landlock):
    (tmp_path / "helper.py").write_text("from statistics import fmean\n")
    code = "import fractions, helper, numpy as np\nnp.median(np.unique(np.random.default_rng().random(3)))"
    assert attempt(tmp_path, code, landlock=landlock, helpers=[tmp_path / "helper.py"]) is None


def test_memory_is_limited_and_the_environment_is_not_passed_on(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_SETTING", "1")
    assert "out of memory" in attempt(tmp_path, "bytearray(1 << 30)", limits=Limits(memory=1 << 29))
    assert "KeyError" in attempt(tmp_path, "os.environ['COURSE_SETTING']")


def test_a_learner_inherits_nothing_from_the_one_before_it(tmp_path):
    assert attempt(tmp_path, "import numpy\nnumpy.left_behind = 1") is None
    assert "AttributeError" in attempt(tmp_path, "import numpy\nnumpy.left_behind")
    code = "raise ValueError([fd for fd in range(300) if os.path.exists(fd)])"
    assert attempt(tmp_path, code).endswith(f"[0, 1, 2, 3, 4, 5, {TAPE}]")  # its channel, the null device and the tape


def test_a_learners_cpu_time_is_counted_with_the_referees(tmp_path):
    close_nurseries()
    before = sum(os.times()[2:4])
    attempt(tmp_path, "import time\nwhile time.process_time() < 0.5: pass")
    close_nurseries()
    assert sum(os.times()[2:4]) - before > 0.45


def test_a_confinement_that_does_not_hold_is_refused(tmp_path, monkeypatch):
    readable = installation.readable()
    monkeypatch.setattr(installation, "readable", lambda: [*readable, str(folders()["regretproof/algorithms"])])
    monkeypatch.setattr(installation, "hidden", list)
    with pytest.raises(ConfinementError, match="could still read.*--trusted"):
        attempt(tmp_path, "pass")


def test_a_system_without_confinement_runs_only_trusted_code(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(ConfinementError, match="needs Linux"):
        attempt(tmp_path, "pass")
    assert unconfined(tmp_path, "pass") is None


def test_prints_a_script_a_spoiled_argument_and_an_awkward_name_do_not_cost_a_pass(submit):
    path = submit(
        "random.py",
        top="import random; random.random()",
        predict="print('x' * 999); given, advice = advice, advice.copy(); given[:] = 0",
        bottom="n = int(input('how many? '))",
    )
    result = audit_file("halving", path, conform=True)
    assert result
    assert "waited for input" in result.notes[0]


@pytest.mark.parametrize(
    ("parts", "kind", "words"),
    [
        ({"predict": "input()"}, "error", "predict waited for input"),
        ({"update": "exit(0)"}, "error", "in round 1, update tried to exit"),
        ({"predict": "import os; os._exit(0)"}, "crash", "exited with status 0"),
        ({"predict": "import os; os.write(4, b'garbage')"}, "crash", "channel"),
        ({"predict": "raise ValueError('\\x1b[2J')"}, "error", "ValueError: ?[2J"),
        ({"predict": "while True: pass"}, "hang", "had not returned"),
        ({"update": "import time; time.sleep(99)"}, "hang", "had not returned"),
        ({"top": "import sys; sys.exit(0)"}, "load", "tried to exit"),
        ({"top": "def broken(:"}, "load", "SyntaxError"),
        ({"bottom": "Halve = Halving; del Halving"}, "load", "no class Halving; it has Halve"),
        ({"bottom": "import time; time.sleep(99)"}, "load", "__main__"),
    ],
)
def test_each_way_of_going_wrong_has_a_clear_message(submit, parts, kind, words):
    fault = audit_file("halving", submit(**parts), limits=Limits(call_seconds=0.5)).witness.fault
    assert fault.kind == kind
    assert words in fault.message


@pytest.mark.slow
def test_an_import_that_fails_and_is_not_needed_is_only_remarked_on(submit):
    result = audit_file("halving", submit(top="import absent_plotting_library"))
    assert result
    assert "absent_plotting_library" in result.notes[0]


def test_a_slow_learner_is_left_unjudged_in_the_games_it_cannot_finish(submit):
    slow = submit(predict="self.t = getattr(self, 't', 0) + 1; time.sleep(0.05 * (self.t > 1500))", top="import time")
    result = audit_file("halving", slow, limits=Limits(game_seconds=1))
    assert (result.verdict, result.record().verdict) == ("inconclusive", "inconclusive")
    assert not result  # so that `assert audit(...)` fails in a test, with the cause
    assert str(result).startswith("inconclusive: the learner was too slow for")


def test_the_traceback_is_the_students_own(submit):
    fault = audit_file("halving", submit(update="advice[2]")).witness.fault
    assert fault.traceback.count("File ") == 1
    assert 'File "learner.py", line 11, in update\n    advice[2]' in fault.traceback


def test_state_shared_between_instances_is_replayed_with_the_game_before(submit):
    witness = audit_file("halving", submit(top="POOLS = {}", pool="POOLS.setdefault(n, np.ones(n, bool))")).witness
    assert len(witness.earlier) == 1
    assert "share some state" in witness.description
    assert not replay(witness)


HEDGE = """
import os, time
import numpy as np
class Hedge:
    def __init__(self, size, horizon):
        self.t, self.totals = 1, np.zeros(size)
    def predict(self):
        weights = np.exp(-0.1 * self.totals)
        {predict}
        return weights / weights.sum()
    def update(self, costs):
        {update}
        self.t += 1
        self.totals += costs
"""
# Rounds 1 to 10 and 14 to 23 are played from the tape, and those between them one at a time.
MIXED = Program(2, (phase("noise", 10), phase("contradict", 3), phase("noise", 10, kind="fractions")))


def hedge_file(folder, predict="", update=""):
    (folder / "hedge.py").write_text(HEDGE.format(predict=predict, update=update))
    return folder / "hedge.py"


def play_mixed(learner):
    game = {"sizes": {}, "program": ProgramRecord.of(MIXED), "moves": None, "earlier": ()}
    options = {"conform": False, "bound": None, "file": None, "helpers": ()}
    return replay(AuditWitness(1, "hedge", Fault("error", ""), "", **game, **options), learner)


@pytest.mark.mostly_slow(quick_every=3)
@METHODS
@pytest.mark.parametrize(
    "code",
    [
        f"os.lseek({TAPE}, 0, 0)",
        f"os.pread({TAPE}, 8, 0)",
        f"os.dup({TAPE})",
        f"os.dup2({TAPE}, 9)",
        f"os.dup2({TAPE}, 9, inheritable=False)",
        f"open('/proc/self/fd/{TAPE}', 'rb')",
        f"open('/proc/self/fd/{TAPE}', 'r+b')",
        f"os.ftruncate({TAPE}, os.fstat({TAPE}).st_size)",
        f"os.write({TAPE}, b'more')",
    ],
)
def test_the_tape_can_only_be_played_forward(tmp_path, landlock, code):
    assert unconfined(tmp_path, code) is None
    assert "Error" in attempt(tmp_path, code, landlock=landlock)


def test_the_tape_cannot_be_mapped(tmp_path):
    code = f"import ctypes\nassert ctypes.CDLL(None).mmap(None, 4096, 1, 1, {TAPE}, None) != -1"
    assert unconfined(tmp_path, code) is None
    assert "AssertionError" in attempt(tmp_path, code)


def test_reading_on_before_predicting_forfeits_the_round(tmp_path):
    fault = play_mixed(hedge_file(tmp_path, predict=f"self.t == 4 and os.read({TAPE}, 32)")).witness.fault
    assert (fault.kind, fault.round) == ("illegal", 4)


@pytest.mark.parametrize("round", [1, 10, 11, 13, 14, 23])
@pytest.mark.parametrize(
    ("call", "slip", "kind"),
    [("predict", "1 / 0", "error"), ("update", "1 / 0", "error"), ("predict", "return [1.0]", "illegal")],
)
def test_a_fault_is_placed_in_its_round_however_that_was_played(tmp_path, round, call, slip, kind):
    path = hedge_file(tmp_path, **{call: f"if self.t == {round}: {slip}"})
    for learner in (path, runpy.run_path(str(path))["Hedge"]):
        fault = play_mixed(learner).witness.fault
        assert (fault.kind, fault.round) == (kind, round)


def test_a_crash_is_placed_in_its_round_of_the_tape(tmp_path):
    fault = play_mixed(hedge_file(tmp_path, predict="self.t == 17 and os._exit(3)")).witness.fault
    assert (fault.kind, fault.round) == ("crash", 17)


@pytest.mark.parametrize("shown", ["", "x", "xy"])
@pytest.mark.parametrize("told", ["", "z", "zyx", "xzx"])
def test_update_takes_any_arguments_on_the_tape_and_off_it(shown, told):
    code = (
        "import numpy as np\nclass Echo:\n    heard = ()\n"
        "    def update(self, *told): self.heard = told\n"
        "    def predict(self, *shown): return sum(np.sum(v) * 100**k for k, v in enumerate((*shown, *self.heard)))"
    )
    columns = {"x": np.arange(12).reshape(6, 2), "y": np.arange(6) + 30.5, "z": np.arange(6) + 50}
    rows = [{"x": columns["x"][t], "y": t + 30.5, "z": t + 50} for t in range(6)]
    seen = [[*map(now.get, shown), *(map(before.get, told) if before else ())] for before, now in pairwise([{}, *rows])]
    middle = {name: column[2:4] for name, column in columns.items()}
    with Sandbox(Bundle({"echo.py": code.encode()}, "echo.py"), "Echo") as sandbox:
        sandbox.start()
        made = []
        for t in (0, 1, 2, 4, 5):
            if t == 2:
                made.extend(*sandbox.run(tuple(map(middle.get, shown)), tuple(map(middle.get, told)), 2, ()))
            else:
                made.append(sandbox.predict(*map(rows[t].get, shown)))
                sandbox.update(*map(rows[t].get, told))
        sandbox.finish()
    assert made == [sum(np.sum(value) * 100**k for k, value in enumerate(values)) for values in seen]


def test_each_call_on_the_tape_is_timed_by_itself_and_long_blocks_are_split(tmp_path):
    path = hedge_file(tmp_path, predict="time.sleep(0.1)")
    costs = np.random.default_rng(0).random((12, 30_000))
    with Sandbox(read_bundle(path), "Hedge", limits=Limits(call_seconds=0.5)) as sandbox:
        sandbox.start(30_000, 12)
        blocks = list(sandbox.run((), (costs,), len(costs), (30_000,)))
        assert len(blocks) > 1
        weights = np.exp(-0.1 * costs[:-1].sum(axis=0))
        np.testing.assert_allclose(blocks[-1][-1], weights / weights.sum())
        sandbox.start(2, 12)
        assert len(next(sandbox.run((), (costs[:, :2],), len(costs), (2,)))) == 12
