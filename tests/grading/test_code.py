"""Code as it is handed in runs as it ran for its author, or goes to review with its first error."""

import json
import pickle
import sys

import numpy as np
import pytest

from regretproof import Hedge, audit
from regretproof.auditing import audit_file
from regretproof.grading.answer import Answer
from regretproof.grading.answers import find_answers
from regretproof.grading.archives import folder_entries
from regretproof.grading.judges import judge
from regretproof.grading.questions import Learner
from regretproof.sandbox import session
from regretproof.sandbox.libraries import unavailable
from regretproof.sandbox.session import Sandbox
from regretproof.sandbox.watchdog import Limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

ASSIGNMENT = 'version = 1\ntitle = "T"\n[[question]]\nid = "halving"\nkind = "learner"\npoints = 1\nproblem = "halving"'
SHOWS = "\nclass Halving:\n    def predict(self): return value\n"  # so that a test can see what the file computed
SEVEN = "value = 7\n"
HALVING = """
import numpy as np
{top}
class Halving:
    def __init__(self, n):
        self.good = np.ones(n, bool)
        {start}
    def predict(self, advice):
        return {vote}
    def update(self, advice, outcome):
        self.good &= advice == outcome
{bottom}
"""


def halving(top="", start="", vote="2 * advice[self.good].sum() >= self.good.sum()", bottom=""):
    return HALVING.format(top=top, start=start, vote=vote, bottom=bottom)


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


@pytest.fixture
def answer_in(assignment_of, write_tree, tmp_path_factory):
    assignment = assignment_of(ASSIGNMENT)

    def find(files):
        folder = write_tree(tmp_path_factory.mktemp("student"), files)
        (answer,) = find_answers(assignment, folder_entries(folder))[0]["halving"].answers.values()
        return answer

    return find


def run(answer, **options):
    """The value that the code computed, and its setbacks."""
    with Sandbox(answer.bundle(), "Halving", **options) as sandbox:
        for seed in range(2):  # an audit loads the files many times
            sandbox.reset(seed)
        sandbox.start()
        return sandbox.predict(), list(sandbox.setbacks.values())


LAYOUTS = {
    "a subfolder": {"hw/a.py": "from lib.tools import value" + SHOWS, "hw/lib/tools.py": SEVEN},
    "a package": {
        "ol/__init__.py": "from .learners.a import Halving",
        "ol/learners/__init__.py": "",
        "ol/learners/a.py": "from ..tools import value" + SHOWS,
        "ol/tools.py": SEVEN,
    },
    "a package by its name": {"src/ol/a.py": "from ol.tools import value" + SHOWS, "src/ol/tools.py": SEVEN},
    "a relative import": {"code/a.py": "from .tools import value" + SHOWS, "code/tools.py": SEVEN},
    "an added path": {
        "q1/a.py": "import sys\nsys.path.append('../common')\nfrom tools import value" + SHOWS,
        "common/tools.py": SEVEN,
        "old/tools.py": "value = 0",
    },
    "an editor's path": {"a.py": "from tools import value" + SHOWS, "lib/tools.py": SEVEN},
    "a helper named like an installed library": {"a.py": "from click import value" + SHOWS, "click.py": SEVEN},
    "a helper that imports the learner": {
        "a.py": "c = 7\nfrom b import value" + SHOWS,
        "b.py": "from a import c as value",
    },
    "a copy's name": {"a.py": "from tools import value" + SHOWS, "tools (1).py": SEVEN},
    "a file in the working folder": {"src/a.py": "value = int(open('conf/c.dat').read())" + SHOWS, "conf/c.dat": "7"},
    "a file above it": {"src/a.py": "value = int(open('../conf/c.dat').read())" + SHOWS, "conf/c.dat": "7"},
    "a file named after the code": {
        "x/a.py": "import pathlib\nvalue = int(pathlib.Path(__file__).with_suffix('.cfg').read_text())" + SHOWS,
        "x/a.cfg": "7",
    },
    "a path from Windows": {"a.py": r"value = int(open(r'conf\c.dat').read())" + SHOWS, "conf/c.dat": "7"},
    "a name in another case": {"a.py": "value = int(open('Value.dat').read())" + SHOWS, "value.dat": "7"},
    "a name that is put together": {
        "a.py": "import pickle\nvalue = pickle.load(open(f'data/run{1}.pkl', 'rb'))" + SHOWS,
        "data/run1.pkl": pickle.dumps(7),
    },
    "a file that another names": {
        "a.py": "value = int(open(open('which.cfg').read()).read())" + SHOWS,
        "which.cfg": "v.dat",
        "v.dat": "7",
    },
    "a listed folder": {"a.py": "import os\nvalue = int(os.listdir('runs')[0][0])" + SHOWS, "runs/7.dat": "x"},
    "a log": {"a.py": "import logging\nlogging.basicConfig(filename='run.log')\n" + SEVEN + SHOWS},
    "a log in a folder": {"a.py": "value = open('logs/run.log', 'w').write('x' * 7)" + SHOWS, "logs/run.log": "old"},
    "a temporary file": {
        "a.py": "import tempfile\nwith tempfile.TemporaryDirectory() as d: value = open(d + '/x', 'w').write('x' * 7)"
        + SHOWS
    },
    "Windows-1252": {"a.py": ("value = len('déjà vu')" + SHOWS).encode("cp1252")},
    "UTF-16": {"a.py": ("value = len('déjà vu')" + SHOWS).encode("utf-16")},
}
CELLS = {
    "an indented cell": ["  value = 7\n  value += 0"],
    "a continued command": ["!pip install numpy \\\n    matplotlib\nvalue = 7"],
    "a magic without its sign": ["pip install numpy", SEVEN],
    "a late __future__": [SEVEN, "from __future__ import annotations\ndef f(x: Undefined): pass"],
    "timed code": ["%%time\nvalue = 3", "%time value += 4", "%timeit value"],
    "await": ["async def seven(): return 7", "value = await seven()"],
    "a written module": ["%%writefile tools.py\n" + SEVEN, "from tools import value"],
    "what only IPython knows": ["%%bash\nls", "files = !ls", "len?", "display(1)", ">>> value = 7"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_code_runs_whole_in_its_own_layout(answer_in, layout):
    assert run(answer_in(LAYOUTS[layout])) == (7, [])


@pytest.mark.parametrize("cells", CELLS)
def test_a_notebook_runs_as_in_ipython(answer_in, cells):
    assert run(answer_in({"hw.ipynb": notebook(*CELLS[cells], SHOWS)})) == (7, [])


def test_a_notebook_runs_another(answer_in):
    files = {"hw.ipynb": notebook("%run tools.ipynb", SHOWS), "tools.ipynb": notebook("%matplotlib inline", SEVEN)}
    assert run(answer_in(files)) == (7, [])


@pytest.mark.slow
def test_a_helper_may_plot(answer_in):
    tools = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('regret.png')\nplt.show()\n" + SEVEN
    assert run(answer_in({"a.py": "from tools import value" + SHOWS, "tools.py": tools})) == (7, [])


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"hw.ipynb": notebook(SEVEN + SHOWS, "class Second:\n    def predict(self)")}, "cell 2"),
        ({"a.py": "from tools import value" + SHOWS, "tools.py": "input()\n" + SEVEN}, "waited for input"),
        ({"a.py": "import argparse\nargparse.ArgumentParser().error('x')\n" + SEVEN + SHOWS}, "tried to exit"),
        ({"a.py": SEVEN + SHOWS + "while True: pass"}, "stopped after"),
    ],
)
def test_a_script_that_fails_hides_no_class(answer_in, files, words):
    value, (setback,) = run(answer_in(files), limits=Limits(call_seconds=0.4))
    assert value == 7
    assert words in setback.message


def test_only_the_files_that_code_needs_are_part_of_its_answer(answer_in):
    code = '"""See notes.md."""\nfrom lib.tools import value\nopen("c.dat")' + SHOWS
    first = answer_in({"a.py": code, "lib/tools.py": SEVEN, "c.dat": "1"})
    unrelated = {"hw/notes.md": "text", "hw/lib/plots.py": "x = 1", "hw/d.dat": "2"}
    assert answer_in({"hw/b.py": code, "hw/lib/tools.py": SEVEN, "hw/c.dat": "1"} | unrelated) == first
    assert answer_in({"a.py": code, "lib/tools.py": SEVEN, "c.dat": "2"}) != first


def test_code_may_use_the_handout(assignment_of, write_tree, tmp_path):
    write_tree(tmp_path, {"tools.py": SEVEN, "work/a.py": "from tools import value" + SHOWS, "work/tools.py": SEVEN})
    assignment = assignment_of(f'handout = ["tools.py"]\n{ASSIGNMENT}')
    found, _ = find_answers(assignment, folder_entries(tmp_path / "work"))
    assert run(found["halving"].answers["a.py"]) == (7, [])


def test_a_system_with_no_sandbox_runs_trusted_code_in_its_layout(answer_in, monkeypatch):
    monkeypatch.setattr(session, "can_confine", lambda: False)
    assert run(answer_in(LAYOUTS["a package"]), trusted=True) == (7, [])


def judged(code, **task):
    return judge(Learner("halving", **task), Answer(code))


def test_a_breaking_game_is_final_against_code_that_loaded_whole():
    outcome = judged(halving(top="try: int('x')\nexcept ValueError: pass", vote="1"))
    assert (outcome.finding, outcome.needs_review) == ("violation", False)


@pytest.mark.parametrize(
    ("parts", "finding", "first"),
    [
        ({"top": "from absent import vote", "vote": "vote(advice)"}, "unreadable", "No module named 'absent'"),
        ({"top": "try: import absent\nexcept ImportError: pass", "vote": "1"}, "violation", "'absent'"),
        ({"start": "try: open('/run.log', 'w')\n        except OSError: pass", "vote": "1"}, "violation", "/run.log"),
        ({"start": "open('/home/me/prior.txt')"}, "unreadable", "prior.txt"),
        ({"start": "eta", "bottom": "if __name__ == '__main__': eta = 1"}, "unreadable", "'eta'"),
        ({"start": "np.Inf"}, "unreadable", "np.Inf"),
        ({"vote": "1", "bottom": "1 / 0\n[][0]"}, "violation", "ZeroDivisionError"),
    ],
)
def test_a_fault_after_a_setback_is_only_proposed_and_shows_the_first_error(parts, finding, first):
    outcome = judged(halving(**parts))
    assert (outcome.finding, outcome.needs_review) == (finding, True)
    assert first in outcome.doubt
    assert first in outcome.message
    assert "regretproof-" not in outcome.message + outcome.detail  # the scratch folder's name


@pytest.mark.parametrize("code", ["class Halving(:", "import sys\nsys.exit(0)"])
def test_a_file_that_holds_no_learner_is_proposed_no_marks(code):
    outcome = judged(code)
    assert (outcome.finding, outcome.needs_review, outcome.suggests_a_mark) == ("broken-code", True, True)


def test_a_helper_that_a_library_hides_keeps_a_fault_from_being_final(answer_in):
    answer = answer_in({"a.py": halving(top="from statistics import mean", vote="1"), "statistics.py": "mean = 1"})
    assert "statistics.py" in judge(Learner("halving"), answer).doubt


def test_a_fault_is_not_final_while_another_file_defines_the_class(answer_in):
    answer = answer_in({"halving.py": halving(vote="1"), "finished.ipynb": notebook(halving())})
    assert "another file defines the class" in judge(Learner("halving"), answer).doubt


@pytest.mark.slow
@pytest.mark.parametrize(("bottom", "waits"), [("assert False", False), ("import absent", True)])
def test_right_code_waits_only_if_it_met_a_wall(bottom, waits):
    outcome = judged(halving(bottom=bottom))
    assert (outcome.finding, outcome.needs_review) == ("correct", waits)


@pytest.mark.parametrize(
    ("imports", "is_told", "waits"), [((), True, False), (("click",), False, False), (("lark",), False, True)]
)
def test_a_library_that_is_not_listed_is_never_used_in_silence(imports, is_told, waits):
    outcome = judged(halving(top="import click", vote="1"), imports=imports)
    assert ("click" in outcome.message, "click" in outcome.doubt) == (is_told, waits)


def test_libraries_that_the_sandbox_cannot_import_are_named():
    errors = unavailable(["click", "absent", "scikit-learn", "regretproof"])
    assert list(errors) == ["absent", "scikit-learn", "regretproof"]
    assert "No module named 'absent'" in errors["absent"]


@pytest.mark.parametrize(
    "draw",
    [
        "np.random.default_rng(0).random()",
        "np.random.Generator(np.random.PCG64(seed=0)).random()",
        "np.random.RandomState(0).rand()",
        "np.random.seed(0) or np.random.rand()",
        "random.seed(0) or random.random()",
        "random.Random('word').random()",
    ],
)
def test_a_seeded_generator_gives_other_coins_in_each_game_and_equal_ones_within_it(draw):
    code = f"import random, numpy as np\nclass Coin:\n    def predict(self): return {draw}"
    with Sandbox(Answer(code).bundle(), "Coin") as sandbox:
        sandbox.start()
        first = sandbox.predict()
        assert sandbox.predict() == first
        sandbox.start()
        assert sandbox.predict() != first


@pytest.mark.parametrize("draw", ["np.random.default_rng()", "np.random.default_rng(seed=None)", "random.Random()"])
def test_a_generator_with_no_seed_is_fresh_each_time_and_replays(draw):
    code = f"import random, numpy as np\nclass Coin:\n    def predict(self): return {draw}.random()"
    runs = []
    with Sandbox(Answer(code).bundle(), "Coin") as sandbox:
        for seed in (5, 5, 6):
            sandbox.reset(seed)
            sandbox.start()
            runs.append((sandbox.predict(), sandbox.predict()))
    assert runs[0] == runs[1]
    assert len({*runs[0], *runs[2]}) == 4


@pytest.mark.slow
def test_a_seeded_randomised_learner_earns_full_marks():
    outcome = judged(halving(start="self.rng = np.random.default_rng(0)", vote="self.rng.choice(advice[self.good])"))
    assert outcome.finding == "correct"


def test_a_leak_ends_the_audit_when_the_memory_is_first_full():
    code = halving(top="kept = []", start="kept.append(np.empty(1 << 22))")
    result = audit_file("halving", Answer(code).bundle(), limits=Limits(memory=1 << 29))
    assert result.witness.fault.kind == "exhausted"
    assert result.games == len(result.witness.earlier) + 2  # the game that failed was played once more, alone


@pytest.mark.slow
def test_a_column_is_a_prediction():
    class Column(Hedge):
        def predict(self):
            return np.reshape(super().predict(), (-1, 1))

    assert audit("hedge", Column)
