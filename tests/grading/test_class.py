"""The commands from end to end, on the assignment that `init` writes."""

import csv
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress

import pytest
from click.testing import CliRunner

from regretproof.cli import main

LOOP = "class Halving:\n    def __init__(self, n):\n        while True:\n            pass\n"
STUBBORN = "class Halving:\n def __init__(s, n): pass\n def predict(s, a): return 1\n def update(s, a, y): pass\n"
LEAP = r"$1 \le 2$, so $M \le \log_2 N$ <script>alert(1)</script>"


def run(*arguments, code=0):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture
def course(tmp_path):
    run("init", tmp_path / "hw")
    return tmp_path


@pytest.fixture
def enrol(course, write_tree):
    def add(student, changes=(), only=None):
        folder = shutil.copytree(course / "hw" / "solution", course / "class" / student)
        for path in folder.iterdir():
            if only is not None and path.name not in only:
                path.unlink()
        return write_tree(folder, dict(changes))

    return add


@pytest.fixture
def grade(course):
    def call(*options, source="class", code=0):
        return run(
            "grade", course / "hw" / "assignment.toml", course / source, "--out", course / "out", *options, code=code
        )

    return call


@pytest.mark.slow
def test_the_starter_is_valid_and_init_overwrites_nothing(course):
    assert "is valid" in run("validate", course / "hw" / "assignment.toml")
    assert "exists already" in run("init", course / "hw", code=2)


@pytest.mark.slow
def test_the_example_homework_is_valid(homework):
    assert "all 20 points" in run("validate", homework / "assignment.toml")


@pytest.mark.slow
def test_validate_finds_a_false_goal(course):
    path = course / "hw" / "assignment.toml"
    path.write_text(path.read_text().replace("M <= log2(N)", "M <= log(N)"))
    assert "assignment.toml:10: key `goal`: M <= log(N) is false at" in run("validate", path, code=1)


@pytest.mark.slow
def test_a_student_checks_against_the_copy(course):
    original = course / "hw" / "assignment.toml"
    run("handout", original, "--out", course / "copy")
    assert sorted(path.name for path in (course / "copy").iterdir()) == ["assignment.toml", "handout.md"]
    assert "Total: 8/10; 2 more" in run("selfcheck", course / "copy" / "assignment.toml", course / "hw" / "solution")
    assert "exists already" in run("handout", original, "--out", course / "hw", code=2)


def test_a_class_with_faults(course, enrol, grade):
    enrol("student-01")
    enrol(
        "student-02",
        {"mistakes.tex": r"$M \le \log_2 N$", "step-size.txt": "eta = sqrt(log(N)/n)", "halving.py": STUBBORN},
    )
    enrol("Étudiant Ü-03", {"mistakes.tex": LEAP, "halving.py": "import sys\nsys.exit(0)"}, only=["quadratic.txt"])
    renamed = enrol("=student-04", only=["mistakes.tex", "halving.py", "quadratic.txt", "step-size.txt"])
    (renamed / "mistakes.tex").rename(renamed / "answer.md")
    (renamed / "halving.py").rename(renamed / "random.py")
    assert "2 provisional grades" in grade()  # any deduction from LaTeX waits
    assert (course / "out" / "grades.csv").read_text(encoding="utf-8").splitlines() == [
        "student,mistakes,step-size,halving,quadratic,total",
        "'=student-04,3,2,3,2,10",
        "student-01,3,2,3,2,10",
        "student-02,0,1,0,2,3",
        "Étudiant Ü-03,0,0,0,2,2",
    ]
    feedback = (course / "out" / "feedback" / "student-02.html").read_text(encoding="utf-8")
    assert all(part in feedback for part in ("only restates the goal", "Counterexample", "The game", "<svg"))
    assert "student-01" not in feedback
    hostile = (course / "out" / "feedback" / "Étudiant_Ü-03.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in hostile
    assert "<script>" not in hostile
    files = [path for path in (course / "class").rglob("*") if path.is_file()]
    assert len((course / "out" / "files.csv").read_text(encoding="utf-8").splitlines()) == 1 + len(files)


def test_a_decision_is_kept_applied_and_lapses_with_the_answer(course, enrol, grade):
    folder = enrol("student-01", {"mistakes.tex": LEAP}, only=[])
    grade()
    assert rows(course / "out" / "status.csv")["student-01"]["status"] == "provisional"
    decisions = course / "out" / "decisions.toml"
    decided = decisions.read_text().replace("# points = 0", "points = 2.5").replace('""', '"Too quick."') + "# mine\n"
    decisions.write_text(decided.replace("2.5", "25"))
    assert "decisions.toml:11: key `points`" in grade(code=2)
    decisions.write_text(decided)
    assert "judging 0 new answers" in grade()
    assert rows(course / "out" / "status.csv")["student-01"]["status"] == "final"
    assert rows(course / "out" / "grades.csv")["student-01"]["total"] == "2.5"
    assert "Too quick." in (course / "out" / "feedback" / "student-01.html").read_text(encoding="utf-8")
    (folder / "mistakes.tex").write_text(LEAP + "!")
    assert "was not applied" in grade()
    assert rows(course / "out" / "grades.csv")["student-01"]["total"] == "0"
    assert decisions.read_text().startswith(decided)


def test_only_what_changed_is_judged_again(course, enrol, grade):
    enrol("student-01", only=["quadratic.txt", "step-size.txt"])
    enrol("student-02", only=["quadratic.txt"])
    assert "judging 2 new answers" in grade()
    path = course / "hw" / "assignment.toml"
    path.write_text(path.read_text().replace("points = 2", "points = 5"))
    assert "judging 0 new answers" in grade()
    path.write_text(path.read_text().replace("x >= 0", "x >= 3"))
    assert "judging 1 new answer" in grade()
    assert rows(course / "out" / "grades.csv")["student-01"]["total"] == "5"


def test_a_new_judge_does_not_reuse_old_outcomes(enrol, grade, monkeypatch):
    enrol("student-01", only=["quadratic.txt"])
    grade()
    monkeypatch.setattr("regretproof.grading.store._judges", lambda: "other code")
    assert "judging 1 new answer" in grade()


def test_rival_answers_go_to_review(course, enrol, grade):
    enrol("student-01", {"step-size (1).txt": "eta = 1"}, only=["step-size.txt"])
    enrol("student-02", {"a.txt": "eta = 1", "b.txt": "eta = sqrt(log(N)/(2*n))"}, only=[])
    grade()
    for row in rows(course / "out" / "status.csv").values():
        assert row["total"] == "0"
        assert "step-size" in row["under review"]


def test_a_late_canvas_resubmission_reaches_the_gradebook(course, grade, zipped, write_tree):
    files = {"studenta_LATE_41_700_quadratic.txt": "x = 0", "studenta_LATE_41_701_quadratic-1.txt": "x = 3\r\n"}
    roster = "Student,ID,Section,Homework (5)\nPoints Possible,,,10\nStudent A,41,S,\n"
    write_tree(course, {"submissions.zip": zipped(files), "roster.csv": roster})
    path = course / "hw" / "assignment.toml"
    path.write_text(path.read_text().replace("# late_penalty", "late_penalty"))
    grade("--roster", course / "roster.csv", source="submissions.zip")
    assert (course / "out" / "canvas.csv").read_text().splitlines()[-1] == "Student A,41,S,1.8"
    assert "canvas.csv is from an earlier run" in grade(source="submissions.zip")


def test_a_hang_costs_one_question(course, enrol, grade):
    path = course / "hw" / "assignment.toml"
    path.write_text(path.read_text().replace('problem = "halving"', 'problem = "halving"\ntime_limit = 1'))
    enrol("student-01", {"halving.py": LOOP}, only=["quadratic.txt"])
    grade("--jobs", "1")
    assert rows(course / "out" / "grades.csv")["student-01"]["total"] == "2"


def test_a_killed_run_resumes(course, enrol, grade):
    enrol("student-01", only=["quadratic.txt"])
    slow = enrol("student-02", {"halving.py": LOOP}, only=[])
    arguments = ["grade", "hw/assignment.toml", "class", "--out", "out", "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-m", "regretproof", *arguments], cwd=course) as process:
        saved = None
        while not saved and process.poll() is None:
            time.sleep(0.05)
            with suppress(sqlite3.Error), closing(sqlite3.connect(course / "out" / "outcomes.sqlite")) as database:
                saved = database.execute("SELECT 1 FROM outcomes").fetchone()
        process.kill()
    assert process.returncode == -signal.SIGKILL
    (slow / "halving.py").unlink()
    assert "judging 0 new answers" in grade()
    assert rows(course / "out" / "grades.csv")["student-01"]["total"] == "2"


@pytest.mark.slow
def test_a_local_dask_cluster_gives_the_same_grades(course, enrol, grade):
    distributed = pytest.importorskip("distributed")
    enrol("student-01")
    enrol("student-02", {"halving.py": STUBBORN}, only=["quadratic.txt"])
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        grade("--cluster", cluster.scheduler_address)
    assert [row["total"] for row in rows(course / "out" / "grades.csv").values()] == ["10", "2"]


def test_a_cluster_without_a_worker_is_reported(enrol, grade, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("regretproof.grading.runner.WORKER_SECONDS", 0.2)
    enrol("student-01", only=["quadratic.txt"])
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        assert "has had no worker" in grade("--cluster", cluster.scheduler_address, code=2)


def test_the_gradescope_zip_runs_in_the_platforms_layout(course, enrol):
    run("gradescope", course / "hw" / "assignment.toml", "--out", course / "autograder.zip")
    root = course / "autograder"
    with zipfile.ZipFile(course / "autograder.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    with zipfile.ZipFile(next((root / "source").glob("*.whl"))) as wheel:
        assert {
            "regretproof/autograder.py",
            "regretproof/language/plain/statements.lark",
            "regretproof/bounds/lectures/hedge.proof",
        } <= set(wheel.namelist())
    subprocess.run(["bash", "-n", root / "source" / "setup.sh"], check=True)
    (root / "venv").symlink_to(sys.prefix)  # setup.sh needs a package index, so this environment stands in
    shutil.copy(root / "source" / "run_autograder", root)
    shutil.copytree(enrol("student-01", {"mistakes.tex": LEAP, "quadratic.txt": "x = 1"}), root / "submission")
    subprocess.run(["bash", "run_autograder"], cwd=root, check=True)
    results = json.loads((root / "results" / "results.json").read_text())
    assert results["score"] == 5
    assert [test["score"] for test in results["tests"]] == [0, 2, 3, 0]
    assert results["tests"][0]["name"] == "mistakes (provisional)"


@pytest.mark.slow
def test_one_notebook_in_a_moodle_download_answers_everything(course, grade, zipped, write_tree):
    solution = course / "hw" / "solution"
    cells = [("code", "%matplotlib inline"), ("code", (solution / "halving.py").read_text()), ("code", "input()")]
    for heading, name in [("Question 1", "mistakes.tex"), ("Step size", "step-size.txt"), ("4.", "quadratic.txt")]:
        cells.append(("markdown", f"## {heading}\r\n" + (solution / name).read_text()))
    notebook = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    files = {"Étudiant Ü-01_7_assignsubmission_file_/work.zip": zipped({"work/Untitled.ipynb": notebook})}
    write_tree(course, {"moodle.zip": zipped(files)})
    grade(source="moodle.zip")
    assert rows(course / "out" / "grades.csv")["Étudiant Ü-01_7"]["total"] == "10"


def test_a_step_size_that_is_too_large_is_not_called_valid(course, enrol):
    work = enrol("student-01", {"step-size.txt": "eta = sqrt(log(N))"}, only=[])
    assert "The formula is wrong" in run("selfcheck", course / "hw" / "assignment.toml", work, code=1)


def test_an_answer_from_a_spreadsheet_is_read(course, enrol):
    work = enrol("student-01", {"quadratic.csv": "x = 2\r\n"}, only=[])
    assert "quadratic: 2/2" in run("selfcheck", course / "hw" / "assignment.toml", work, code=1)


def test_moodle_tells_lateness_in_its_worksheet_alone(course, grade, zipped, write_tree):
    files = {f"Student 0{k}_{k}_assignsubmission_file/quadratic.txt": "x = 3" for k in (1, 2)}
    sheet = (
        "Identifier,Status,Grade,Maximum Grade,Feedback comments\n"
        "Participant 1,Submitted for grading - 2 hours 1 min late,,10,\nParticipant 2,Submitted for grading,,10,\n"
    )
    write_tree(course, {"moodle.zip": zipped(files), "sheet.csv": sheet})
    path = course / "hw" / "assignment.toml"
    path.write_text(path.read_text().replace("# late_penalty", "late_penalty"))
    assert "`late_penalty` was applied to nobody" in grade(source="moodle.zip")
    assert "Warning" not in grade("--roster", course / "sheet.csv", source="moodle.zip")
    assert [row["total"] for row in rows(course / "out" / "grades.csv").values()] == ["1.8", "2"]
    assert "Late: 0.2 points off" in (course / "out" / "moodle.csv").read_text()


def test_the_student_does_not_see_the_answer(course, enrol, grade):
    enrol("student-01", {"step-size.txt": "eta = 0,5"}, only=[])
    grade()
    pages = {name: (course / "out" / f"{name}.html").read_text() for name in ("feedback/student-01", "overview")}
    assert "<msqrt>" not in pages["feedback/student-01"] and "for now" in pages["feedback/student-01"]
    assert "could not be read" not in pages["overview"]  # which is no fault of the student's


def test_a_self_checks_page_among_the_work_is_no_answer(course, enrol):
    work, path = enrol("student-01", {"q4.txt": "x = 2"}, only=[]), course / "hw" / "assignment.toml"
    first = run("selfcheck", path, work, "--html", work / "feedback.html", code=1)
    again = run("selfcheck", path, work, code=1)
    assert again.replace("feedback.html: written by regretproof, not an answer\n", "") == first
