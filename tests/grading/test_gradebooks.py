import csv
import io

import pytest

from regretproof.errors import InputError
from regretproof.grading.assignment import read_assignment
from regretproof.grading.gradebooks import fill_roster, grades_table, read_roster
from regretproof.grading.scores import Grade

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Homework 1: Prediction with expert advice (8),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"01, Student",11,12,s01,A,4,,80
"02, Student",12,902,s02,A,5,3.00,90
"03, Student",13,903,s03,A,5,EX,90
"04, Student",14,904,s04,A,5,1.00,90
"""
MOODLE = """\ufeffIdentifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 12,Étudiant Ü-02,Submitted,,100.00,-,
Participant 15,Student 05,No submission,,100.00,-,
"""


def graded(student, *ids, provisional=()):
    return Grade(student, ids, False, (4, 2, 4, 2, 3, 0), provisional, 0)


@pytest.fixture
def assignment(homework):
    return read_assignment(homework / "assignment.toml")


@pytest.fixture
def fill(tmp_path, assignment):
    def run(text, grades, column=None):
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        filled, warnings = fill_roster(read_roster(tmp_path / "roster.csv", assignment, column), assignment, grades)
        return list(csv.reader(io.StringIO(filled))), warnings

    return run


def test_canvas_gets_only_this_column_scaled_to_its_maximum(fill):
    rows, warnings = fill(CANVAS, [graded("a", "12"), graded("b", "13"), graded("c", "s01"), graded("lost", "99")])
    assert rows[0] == [*CANVAS.split(",")[:5], "Homework 1: Prediction with expert advice (8)"]
    assert [row[-1] for row in rows[1:]] == ["10.00", "7.5", "7.5", "EX", "1.00"]
    assert len(warnings) == 1
    assert "lost" in warnings[0]


def test_moodle_keeps_its_columns_and_hears_what_is_provisional(fill):
    rows, warnings = fill(MOODLE, [graded("x", "12", provisional=("cover",))])
    assert rows[1][:6] == ["Participant 12", "Étudiant Ü-02", "Submitted", "75", "100.00", "-"]
    assert rows[1][6].endswith("cover 0/4. Provisional: cover under review.")
    assert rows[2][3] == ""
    assert not warnings


def test_moodle_in_another_language_needs_the_columns_name(fill):
    german = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in12,Student 02,,"10,00"\n'
    with pytest.raises(InputError, match="--column"):
        fill(german, [])
    assert fill(german, [graded("x", "12")], "Bewertung")[0][1][2] == "7,5"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1"])
def test_a_name_is_never_a_formula(assignment, name):
    assert list(csv.reader(io.StringIO(grades_table(assignment, [graded(name)]))))[1][0] == "'" + name


def test_a_maximum_that_is_no_number_gets_a_warning(fill):
    rows, warnings = fill(MOODLE.replace("100.00", "n/a"), [graded("student-02", "12")])
    assert rows[1][3] == "15" and "'n/a'" in warnings[0]


def test_a_maximum_as_a_spreadsheet_writes_it_still_scales(fill):
    roster = CANVAS.replace("Points Possible", "Points\xa0Possible").replace("10.00", "1.0E+01")
    rows, warnings = fill(roster, [graded("student-01", "11")])
    assert rows[2][-1] == "7.5" and not warnings
