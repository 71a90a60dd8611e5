"""Proposals, the staff's decisions and the store that keeps them, through `regretproof.grade`."""

import csv
import shutil
import sqlite3
import tomllib
import unicodedata
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import tomli_w
from click.testing import CliRunner

import regretproof
from regretproof.cli import main
from regretproof.errors import InputError
from regretproof.grading import store
from regretproof.grading.answer import Answer
from regretproof.grading.answers import find_answers
from regretproof.grading.outcome import Outcome
from regretproof.grading.questions import Learner, Manual
from regretproof.grading.store import Store

RELEASE = Path(__file__).parents[1] / "release-1" / "graded"
ASSIGNMENT = """\
title = "Sheet 1"
[[question]]
id = "q1"
kind = "counterexample"
points = 2
claim = "x^2 >= x"
"""
ROSTER = "Student,ID,SIS Login ID,Section,Sheet 1 (9)\nPoints Possible,,,,2\nA,1,a,S,\nB,2,b,S,\nC,3,c,S,\n"
OUTCOMES = {
    "right": Outcome("correct"),
    "wrong": Outcome("falls-short", "The claim holds there."),
    "slip": Outcome("falls-short", doubt="A sign may be a typo.", share=0.75),
    "slow": Outcome("interrupted"),
}


class Course:
    def __init__(self, root):
        self.root, self.out = root, root / "out"
        self.assignment, self.decisions = root / "assignment.toml", root / "out" / "decisions.toml"
        self.assignment.write_text(ASSIGNMENT)
        self.roster = root / "roster.csv"
        self.roster.write_text(ROSTER)

    def hand_in(self, file="q1.txt", **answers):
        for student, text in answers.items():
            (self.root / "class" / student).mkdir(parents=True, exist_ok=True)
            (self.root / "class" / student / file).write_text(text)

    def grade(self, **options):
        return regretproof.grade(self.assignment, self.root / "class", out=self.out, jobs=1, **options)

    def overrule(self, student, lines, question="q1"):
        self.out.mkdir(exist_ok=True)
        with self.decisions.open("a", encoding="utf-8") as file:
            file.write(f'\n[[decision]]\nstudent = "{student}"\nquestion = "{question}"\n{lines}\n')

    def column(self, file="grades.csv", name="q1"):
        rows = list(csv.reader((self.out / file).read_text("utf-8").splitlines()))
        return {row[0]: row[rows[0].index(name)] for row in rows[1:] if row[0] != "Points Possible"}

    def history(self, columns):
        with closing(Store(self.out / "outcomes.sqlite")) as kept:
            return kept.run(f"SELECT {columns} FROM decisions ORDER BY number")

    def page(self, name):
        return (self.out / f"{name}.html").read_text("utf-8")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The answers name their own outcomes, so that these tests do not depend on any judge."""

    def judge(job):
        return OUTCOMES.get(job.answer.text.split()[0], Outcome("unreadable"))

    monkeypatch.setattr("regretproof.grading.runner.run_job", judge)
    return Course(tmp_path)


def test_a_proposal_stands_in_our_tables_and_not_in_the_gradebook(course):
    course.hand_in(a="right", b="slip", c="noise")
    result = course.grade(roster=course.roster)
    assert course.column() == {"a": "2", "b": "1.5", "c": ""}
    assert course.column("status.csv", "under review") == {"a": "", "b": "q1", "c": "q1"}
    assert course.column("canvas.csv", "Sheet 1 (9)") == {"A": "2"}
    assert result.held_back == ["b", "c"]
    text = course.decisions.read_text()
    assert "# proposed 1.5 of 2: does not show what was asked; A sign may be a typo" in text
    assert "# points = 1.5" in text and "# no mark proposed: could not be read" in text
    assert "proposed</span> 1.5 / 2" in course.page("feedback/b")
    assert "A sign may be a typo" in course.page("feedback/b")
    assert "no mark yet</span> ? / 2" in course.page("feedback/c")
    assert not course.grade(roster=course.roster, include_provisional=True).held_back
    assert course.column("canvas.csv", "Sheet 1 (9)") == {"A": "2", "B": "1.5", "C": "0"}


def test_the_command_says_who_is_held_back_and_why(course):
    course.hand_in(a="right", b="slip")
    paths = [course.assignment, course.root / "class", "--out", course.out, "--roster", course.roster]
    output = CliRunner().invoke(main, ["grade", *map(str, paths)]).output
    assert "1 provisional grade, held back" in output and "b, q1, proposed 1.5 of 2: does not show" in output
    assert "Accepted 1 proposal" in CliRunner().invoke(main, ["grade", *map(str, paths), "--accept-proposals"]).output


def test_accepted_proposals_last_until_the_work_changes_and_blanks_still_wait(course):
    course.hand_in(a="right", b="slip", c="noise")
    course.grade()
    edit(course.decisions, '# points = 1.5\ncomment = ""', '# points = 1.5\ncomment = "Mind the sign."  # mine')
    assert course.grade(accept_proposals=True).accepted == 1
    result = course.grade(roster=course.roster)
    assert (result.held_back, result.warnings) == (["c"], [])
    assert course.column("canvas.csv", "Sheet 1 (9)") == {"A": "2", "B": "1.5"}
    assert "Mind the sign." in course.page("feedback/b") and "# mine" in course.decisions.read_text()
    course.hand_in(b="slip again")
    result = course.grade()
    assert list(result.waiting) == ["b", "c"] and "other work" in result.warnings[0]


def test_a_decision_on_an_unchanged_answer_holds_and_new_files_are_pointed_out(course):
    course.hand_in(a="slip")
    course.grade()
    course.hand_in(a="slip again")
    assert not course.grade(accept_proposals=True).warnings
    course.hand_in("notes.log", a="")
    result = course.grade()
    assert not result.waiting and "still holds, though other work" in result.warnings[0]


def test_a_manual_question_is_blank_and_a_manual_argument_is_proposed(course):
    course.assignment.write_text(
        ASSIGNMENT + 'argument = "manual"\n[[question]]\nid = "essay"\nkind = "manual"\npoints = 3'
    )
    course.hand_in(a="right")
    course.hand_in("essay.tex", a="Some words.")
    assert course.grade().waiting["a"][0].endswith("the answer is correct; the teaching staff mark the argument")
    assert (course.out / "grades.csv").read_text().splitlines()[1] == "a,2,,2"


def test_a_waiting_entry_follows_its_proposal_but_keeps_a_typed_figure(course):
    course.hand_in(a="slip", b="slip too")
    course.grade()
    course.decisions.write_text(course.decisions.read_text().replace("# points = 1.5", "# points = 1", 1))
    edit(course.assignment, "points = 2", "points = 4")
    course.grade()
    text = course.decisions.read_text()
    assert text.count("# proposed 3 of 4") == 2 and "# points = 1\n" in text and "# points = 3\n" in text


@pytest.mark.parametrize("cut_at", [None, "#", "[[decision]]", "points = 1.25"])
def test_a_decision_survives_an_emptied_cut_or_deleted_file(course, cut_at):
    course.hand_in(a="wrong")
    course.overrule("a", 'points = 1.25\ncomment = "It\'s \\beta, \\"not\\" b."')
    course.grade()
    if cut_at:
        course.decisions.write_text(("#" + course.decisions.read_text()).partition(cut_at)[0])
    else:
        course.decisions.unlink()
    assert "is put back" in course.grade().warnings[0]
    assert not course.grade().warnings
    assert course.column() == {"a": "1.25"}
    assert tomllib.loads(course.decisions.read_text())["decision"][0]["comment"] == 'It\'s \\beta, "not" b.'


def test_a_decision_can_be_withdrawn_and_its_history_is_kept(course):
    course.hand_in(a="wrong")
    course.overrule("a", "points = 1")
    course.grade()
    edit(course.decisions, "points = 1", "points = 2")
    course.grade()
    assert "The claim holds there." not in course.page("feedback/a")
    edit(course.decisions, "points = 2", "points = 2\nwithdrawn = true")
    [change] = course.grade().changes
    assert (change.student, change.column, change.before, change.after) == ("a", "q1", "2", "0")
    course.decisions.write_text("")
    assert not course.grade().warnings
    assert course.history("points, action") == [(1, "decided"), (2, "decided"), (0, "withdrawn")]


@pytest.mark.parametrize("runs_between", [True, False])
def test_an_overrule_beats_an_earlier_decision(course, runs_between):
    course.hand_in(a="slip")
    course.grade()
    edit(course.decisions, "# points = 1.5", "points = 0.5")
    if runs_between:
        course.grade()
    course.overrule("a", "points = 2")
    assert "two entries decide q1 for a" in course.grade().warnings[0]
    assert course.column() == {"a": "2"}


def test_an_overrule_that_outlives_the_work_or_the_question_is_pointed_out(course):
    course.hand_in(a="wrong", b="right")
    course.overrule("a", "points = 1")
    course.grade()
    course.hand_in(a="right")
    assert "other work was handed in" in course.grade().warnings[0]
    edit(course.assignment, "x^2", "x^3")
    assert "the question has changed" in course.grade().warnings[0]


@pytest.mark.parametrize("worth", [1, 5])
def test_a_decision_waits_again_when_the_questions_points_change(course, worth):
    course.hand_in(a="wrong")
    course.overrule("a", 'points = 2\ncomment = "Fine."')
    course.grade()
    edit(course.assignment, "points = 2", f"points = {worth}")
    result = course.grade()
    assert course.column() == {"a": str(worth)}
    assert "given 2 of 2 points" in result.warnings[0] and "a" in result.waiting
    course.grade(accept_proposals=True)
    result = course.grade()
    assert (course.column(), result.waiting, result.warnings) == ({"a": str(worth)}, {}, [])
    assert "Fine." in course.page("feedback/a")


def test_out_of_keeps_a_figure_when_the_points_change(course):
    course.hand_in(a="wrong")
    course.overrule("a", "points = 2")
    course.grade()
    edit(course.assignment, "points = 2", "points = 5")
    edit(course.decisions, "points = 2", "points = 2\nout_of = 5")
    assert not course.grade().waiting
    assert course.column() == {"a": "2"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r'"Use \beta and \frac{1}{2}"', r"Use \beta and \frac{1}{2}"),
        (r'"$x \le y \\ z$, \"so\""', r'$x \le y \\ z$, "so"'),
        (r'"\nu \to \rho"', r"\nu \to \rho"),
        (r'"a \neq b"', r"a \neq b"),
        (r'"\underbrace{x}\,"', r"\underbrace{x}\,"),
        (r'"Good.\nnote \\beta, \u00e9"', "Good.\nnote \\beta, é"),
        ('"""\n\\theta is\n[[decision]]\n"""', "\\theta is\n[[decision]]\n"),
        (r"'\beta'  # it's \le", r"\beta"),
    ],
)
def test_a_comment_arrives_as_typed(course, typed, meant):
    course.hand_in(a="wrong", b="slip")
    course.overrule("a", f"points = 1\ncomment = {typed}")
    course.grade(accept_proposals=True)
    assert not course.grade().warnings
    assert course.history("comment")[0] == (meant,)
    assert typed in course.decisions.read_text("utf-8")


def test_entries_that_a_program_wrote_inline_can_be_added_to(course):
    course.hand_in(a="wrong", b="slip")
    course.out.mkdir()
    course.decisions.write_text(tomli_w.dumps({"decision": [{"student": "a", "question": "q1", "points": 1}]}))
    course.grade()
    assert [each["student"] for each in tomllib.loads(course.decisions.read_text())["decision"]] == ["a", "b"]
    assert course.column() == {"a": "1", "b": "1.5"}


def test_a_decision_saved_during_a_run_is_kept(course):
    course.hand_in(a="slip")
    course.grade()

    def save(stage, done, size):
        if stage == "writing":
            edit(course.decisions, "# points = 1.5", "points = 0.25")

    course.grade(accept_proposals=True, progress=save)
    course.grade()
    assert course.column() == {"a": "0.25"}


def test_a_typed_name_matches_the_folder_that_macos_names(course):
    course.hand_in(**{unicodedata.normalize("NFD", "Étudiant Ü-01"): "wrong"})
    course.overrule("Étudiant Ü-01", "points = 1.5")
    assert not course.grade().warnings
    assert course.column() == {"Étudiant Ü-01": "1.5"}


def test_a_time_out_is_judged_again_until_it_is_decided(course):
    course.hand_in(a="slow", b="slow", c="slip")
    assert [course.grade().judged, course.grade().judged, course.grade(retry=True).judged] == [2, 1, 2]
    edit(course.decisions, "# points = 0", "points = 1")
    assert course.grade().judged == 0


def test_retry_forgets_a_proposal_and_no_final_outcome(course):
    course.hand_in(a="slip", b="wrong")
    course.grade()
    assert (course.grade().judged, course.grade(retry=True).judged) == (0, 1)


def test_code_that_ran_unconfined_has_its_own_outcome():
    assert store.key(Learner("hedge"), Answer("x"), True) != store.key(Learner("hedge"), Answer("x"), False)
    assert store.key(Manual(), Answer("x"), True) == store.key(Manual(), Answer("x"), False)


@pytest.mark.parametrize(
    "changed", [("title", "question"), ("title", "work"), ("question", "work"), ("title",), ("question",), ("work",)]
)
def test_a_folder_knows_its_assignment(course, changed):
    course.hand_in(a="wrong")
    course.overrule("a", "points = 1")
    course.grade()
    if "title" in changed:
        edit(course.assignment, "Sheet 1", "Sheet 2")
    if "question" in changed:
        edit(course.assignment, "x^2", "x^4")
    if "work" in changed:
        course.hand_in(a="wrong again")
    if len(changed) == 1:
        assert course.grade().grades[0].total == 1
    else:
        with pytest.raises(InputError, match="another assignment, 'Sheet 1'"):
            course.grade()


@pytest.mark.parametrize("place", ["header", "table", "outcome"])
def test_a_damaged_store_gives_a_message_and_no_advice_to_delete(course, place):
    course.hand_in(a="wrong")
    course.grade()
    path = course.out / "outcomes.sqlite"
    data = path.read_bytes()
    start = {"header": 0, "table": 4096, "outcome": data.index(b'{"finding"')}[place]
    path.write_bytes(data[:start] + b"\xff" * 20 + data[start + 20 :])
    with pytest.raises(InputError, match="outcomes.sqlite is damaged") as error:
        course.grade()
    assert "delete" not in str(error.value)


def test_a_full_store_gives_a_message(tmp_path):
    with closing(Store(tmp_path / "outcomes.sqlite")) as kept:
        kept.run("PRAGMA max_page_count = 1")
        with pytest.raises(InputError, match="cannot write .* disk is full"):
            kept["key"] = Outcome("correct", "x" * 100_000)


def test_a_store_of_a_later_release_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "outcomes.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="a later release"):
        Store(tmp_path / "outcomes.sqlite")


@pytest.fixture
def upgraded(course):
    """The first release graded this class, and wrote its grades.csv, decisions.toml and outcomes.sqlite."""
    shutil.copytree(RELEASE, course.out)
    for name in ("assignment.toml", "class"):
        (course.out / name).replace(course.root / name)
    return course


def test_the_first_releases_store_is_migrated_whole(upgraded):
    with closing(sqlite3.connect(upgraded.out / "outcomes.sqlite")) as database:
        findings = dict(database.execute("SELECT key, finding FROM outcomes"))
    with closing(Store(upgraded.out / "outcomes.sqlite")) as kept:
        assert findings and {key: kept[key].finding for key in findings} == findings
    assert upgraded.history("points") == []


def decided(course):
    return {
        name: [student for student, cell in course.column(name=name).items() if cell == "1.5"]
        for name in ("step-size", "quadratic")
    }


def test_the_first_releases_decisions_apply_to_the_same_work(upgraded):
    entries = len(tomllib.loads(upgraded.decisions.read_text())["decision"])
    result = upgraded.grade()
    assert not result.warnings
    assert decided(upgraded) == {
        "step-size": [f"student-0{k}" for k in range(1, 7)],
        "quadratic": ["student-02", "student-03"],
    }
    assert upgraded.column(name="quadratic")["student-01"] == "2"
    listed = tomllib.loads(upgraded.decisions.read_text())["decision"]
    assert [each["student"] for each in listed[entries:]] == ["student-04", "student-05"]  # the stand-in reads no point
    upgraded.hand_in("quadratic.txt", **{"student-01": "right"})
    upgraded.grade()
    assert upgraded.column(name="step-size")["student-01"] == "1.5"


@pytest.mark.parametrize(("before", "now"), [("st?dent", "stüdent"), ("student_~", "student_one@example.org")])
def test_a_decision_follows_a_student_whom_the_first_release_named_otherwise(upgraded, before, now):
    edit(upgraded.decisions, '"student-02"', f'"{before}"')
    (upgraded.root / "class" / "student-02").rename(upgraded.root / "class" / now)
    assert not upgraded.grade().warnings
    assert now in decided(upgraded)["quadratic"]


def test_the_first_releases_decisions_apply_to_no_other_work(upgraded):
    edit(upgraded.root / "class" / "student-02" / "sheet.tex", "Balance", "Weigh")
    upgraded.hand_in("scan.pdf", **{"student-03": "%PDF-1.5"})
    warnings = upgraded.grade().warnings
    assert len(warnings) == 3 and all("was not applied" in warning for warning in warnings)
    assert decided(upgraded) == {"step-size": [f"student-0{k}" for k in (1, 4, 5, 6)], "quadratic": ["student-02"]}


def test_the_first_releases_folder_is_known_by_its_title_or_its_work(upgraded):
    (upgraded.out / "overview.html").write_text("<title>Sheet 0: overview</title>")
    (upgraded.root / "class").rename(upgraded.root / "first")
    upgraded.hand_in("quadratic.txt", **{"student-01": "right"})
    with pytest.raises(InputError, match="another assignment, 'Sheet 0'"):
        upgraded.grade()
    assert regretproof.grade(upgraded.assignment, upgraded.root / "first", out=upgraded.out).grades[0].total == 3.5


def test_a_decision_survives_a_change_in_how_answers_are_cut_out(course, monkeypatch):
    course.hand_in(a="slip")
    course.grade(accept_proposals=True)

    def find_otherwise(*arguments):
        found, fates = find_answers(*arguments)
        return {name: replace(each, fingerprint="other") for name, each in found.items()}, fates

    monkeypatch.setattr("regretproof.grading.course.find_answers", find_otherwise)
    assert not course.grade().waiting
