"""What is decided in the browser outlasts a kill and a regrade, and agrees with decisions.toml."""

import shutil
import tomllib
from pathlib import Path

import pytest

from regretproof.errors import InputError
from regretproof.grading.assignment import read_assignment
from regretproof.grading.studentcopy import portable

RELEASE = Path(__file__).parents[1] / "release-1" / "graded"


def entry(term, student="a"):
    entries = tomllib.loads((term.out / "decisions.toml").read_text("utf-8"))["decision"]
    [found] = [each for each in entries if (each["student"], each["question"]) == (student, "1")]
    return found


def edit(term, old, new):
    path = term.out / "decisions.toml"
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


@pytest.mark.parametrize("comment", [r"Use $\beta \to 0$, it's \"so\"", "two\nlines with \\nu\npoints = 1", "é \\ '''"])
def test_a_decision_reaches_the_file_whole_at_the_next_run(term, review, comment):
    term.hand_in(a="gap-a")
    review().open("a").do("accept", points="3", comment=comment)
    assert not term.grade().warnings and not term.grade().warnings
    assert (entry(term)["points"], entry(term)["comment"]) == (3, comment)
    assert len(review(grade=False).open("a").page.select("#more tr")) == 1


def test_a_file_that_lags_behind_does_not_undo_the_browser(term, review):
    term.hand_in(a="gap-a")
    term.grade()
    edit(term, "# points = 2", "points = 1")
    edit(term, 'comment = ""', 'comment = """\nTyped\nhere."""')
    marker = review(grade=False).open("a")
    assert marker.mark("a") == ("1", "saved")
    marker.do("accept", points="3", comment="Changed.")
    assert review(grade=False).mark("a") == ("3", "saved")
    assert not term.grade().warnings and term.column() == {"a": "3"}
    assert (entry(term)["points"], entry(term)["comment"]) == (3, "Changed.")
    marker.open("a").do("take-back")
    assert "a" in term.grade().waiting and "points" not in entry(term)
    assert term.grade().waiting["a"][0].startswith("1, proposed 2")


def test_an_edit_of_the_file_is_seen_at_once_and_is_not_overwritten_unawares(term, review):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    edit(term, "# points = 2", "points = 0.5")
    marker.do("accept", 409)
    edit(term, "points = 0.5", "points = 50")
    assert "key `points`" in marker.open("a").text("[role=alert]") and marker.mark("a") == ("0.5", "saved")


def test_an_entry_that_replaces_an_unwritten_decision_is_warned_of(term, review):
    term.hand_in(a="gap-a")
    review().open("a").do("accept", points="3")
    edit(term, "# points = 2", "points = 1")
    [warning] = term.grade().warnings
    assert "made in the browser" in warning and term.column() == {"a": "1"}


def test_only_what_is_edited_in_a_lagging_entry_counts(term, review):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    marker.do("accept", points="1", comment="Frist.")
    term.grade()
    marker.open("a").do("accept", points="4")
    edit(term, "Frist.", "First.")
    assert marker.mark("a") == ("4", "saved") and marker.open("a").text("textarea") == "First."
    marker.do("accept", comment="Second.")
    assert not term.grade().warnings
    assert (entry(term)["points"], entry(term)["comment"]) == (4, "Second.")


def test_stopping_writes_the_file(term, review):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    marker.do("toggle:base")
    marker.desk.close()
    assert entry(term)["points"] == 2.5
    term.grade()
    assert "The base is wrong." in term.feedback("a")


def test_a_page_that_was_open_during_a_regrade_decides_nothing_about_new_work(term, review):
    term.hand_in(a="gap-a")
    marker = review().open("a")
    term.hand_in(a="gap-b, anew", b="gap-c")
    term.grade()
    marker.request("/")
    assert marker.desk.numbers == {"a": 1, "b": 2}
    marker.open("b")
    assert "gap-c" in marker.text("#work")
    marker.open("a")
    term.hand_in(a="gap-d")
    term.grade()
    assert "judged again" in marker.do("full", 409).text


def test_the_folder_is_reviewed_without_the_assignment_or_the_download(term, review):
    term.hand_in(a="gap-a")
    term.grade()
    for name in ("class", "solution"):
        shutil.rmtree(term.root / name)
    term.assignment.unlink()
    term.out = term.out.rename(term.root / "moved")
    marker = review(grade=False).open("a")
    marker.do("grant:gap-a")
    marker.wait()
    assert marker.mark("a") == ("4", "final")


@pytest.mark.slow
def test_a_folder_of_the_first_release_is_reviewed_after_one_run(term, review, monkeypatch):
    shutil.copytree(RELEASE, term.out)
    with pytest.raises(InputError, match="no marks to review yet"):
        review(grade=False)
    for name in ("assignment.toml", "class"):
        (term.out / name).replace(term.root / name)
    decided = [
        each for each in tomllib.loads((term.out / "decisions.toml").read_text())["decision"] if "points" in each
    ]
    monkeypatch.undo()
    marker = review()
    assert marker.mark(decided[0]["student"], decided[0]["question"]) == (f"{decided[0]['points']:g}", "saved")


def test_students_do_not_get_the_rubric(term):
    term.assignment.with_name("solution").joinpath("1.tex").unlink()
    assert b"rubric" not in portable(read_assignment(term.assignment), secrets=False)["assignment.toml"]
