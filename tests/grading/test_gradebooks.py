"""From a platform's download and roster to the files that go back to it."""

import csv
import io
import json
import re
import zipfile

import pytest
import yaml

import regretproof
from regretproof import autograder
from regretproof.errors import InputError
from regretproof.grading.gradebooks import grades_table
from regretproof.grading.outcome import Outcome
from regretproof.grading.scores import Grade

ASSIGNMENT = """\
title = "Sheet 1"
late_penalty = 0.5
due = 2030-01-01T00:00:00Z
[[question]]
id = "q1"
kind = "counterexample"
points = 2
claim = "x^2 >= x"
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Sheet 1 (8),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,15.00,(read only)
"01, Étudiant",511,512,s01@example.org,A,4,,80
"02, Student",512,902,s02@example.org,A,5,3.00,90
"03, Student",513,903,s03@example.org,A,5,EX,90
"04, Student",514,904,s04@example.org,A,5,1.00,90
"""
UPLOADS = {"01étudiant_511_71_q1.txt": "right", "02student_512_72_q1.txt": "wrong", "03student_513_73_q1.txt": "right"}
MOODLE = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 1,Étudiant Ü-01,Submitted for grading,,100.00,-,
Participant 2,Student 02,Submitted for grading,,100.00,-,
Participant 3,Student 03,No submission,40.00,100.00,-,- see me
"""
FOLDERS = {
    "Étudiant Ü-01_1_assignsubmission_file/q1.txt": "right",
    "Student 02_2_assignsubmission_file/q1.txt": "wrong",
}
TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Online text
Participant 1,Student 01,Submitted for grading,Team A/1,,2.00,
Participant 2,Student 02,Submitted for grading,Team A/1,,2.00,
Participant 3,Student 03,Submitted for grading,Team_B,,2.00,Team A1
Participant 4,Student 04,Submitted for grading,Default group,,2.00,
"""
TEAM_FOLDERS = {
    "Team A1_3_assignsubmission_file/q1.txt": "right",
    "Team B_1_assignsubmission_file/q1.txt": "wrong",
    "Default group_assignsubmission_file/q1.txt": "right",
}


def judge(job):
    return Outcome({"right": "correct", "wrong": "falls-short"}.get(job.answer.text.strip(), "undecided"))


@pytest.fixture
def grade(tmp_path, zipped, monkeypatch):
    """The answers name their own outcomes, so that these tests do not depend on any judge."""
    monkeypatch.setattr("regretproof.grading.runner.run_job", judge)
    (tmp_path / "assignment.toml").write_text(ASSIGNMENT)

    def run(files, roster=None, **options):
        (tmp_path / "download.zip").write_bytes(zipped(files))
        if roster is not None:
            options["roster"] = tmp_path / "roster.csv"
            options["roster"].write_bytes(roster.encode() if isinstance(roster, str) else roster)
        return regretproof.grade(tmp_path / "assignment.toml", tmp_path / "download.zip", tmp_path / "out", **options)

    return run


def rows(result):
    return list(csv.DictReader(io.StringIO(result.gradebook.read_text("utf-8"))))


def canvas_grades(result):
    return {row["ID"]: row["Sheet 1 (8)"] for row in rows(result)[1:]}


def column(result, name="Grade"):
    return [row[name] for row in rows(result)]


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def export(*people, **record):
    records = {
        f"submission_{k}": {":submitters": [person], ":created_at": "2029-12-31 00:00:00 Z", **record}
        for k, person in enumerate(people)
    }
    return {"submission_metadata.yml": yaml.dump(records)} | {f"{folder}/q1.txt": "right" for folder in records}


def test_canvas_gets_only_new_grades_of_this_column_scaled_to_its_maximum(grade):
    result = grade(UPLOADS | {"lost_599_74_q1.txt": "right"}, CANVAS)
    assert list(rows(result)[0]) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Sheet 1 (8)"]
    assert canvas_grades(result) == {"511": "15", "512": "0"}
    assert len(result.warnings) == 1 and warned(result, "lost_599")


@pytest.mark.parametrize(
    "roster",
    [
        CANVAS.encode("cp1252"),
        CANVAS.encode("utf-16"),
        "Sheet 1 (8),Section,ID,Student\n15,,,Points Possible\n,A,511,Étudiant\n,A,512,Student\n",
        CANVAS + '"01, Étudiant",511,512,s01@example.org,B,4,,80\n',
        "Grades of the course\n\n" + CANVAS.replace("\n", "\r\n"),
        CANVAS.replace("Points Possible", "Points\xa0Possible").replace("15.00", "1.5E+01"),
        CANVAS.replace("Student,ID", "LastName,FirstName,ID").replace("Possible,", "Possible,,").replace(", ", '","'),
    ],
    ids=["windows-1252", "utf-16", "reordered", "two sections", "title", "spreadsheet", "split names"],
)
def test_a_canvas_export_is_read_however_it_was_saved(grade, roster):
    result = grade(UPLOADS, roster)
    assert canvas_grades(result) == {"511": "15", "512": "0"} and "Étudiant" in result.gradebook.read_text("utf-8")


@pytest.mark.parametrize(
    ("files", "roster", "cause"),
    [
        (UPLOADS, re.sub(".*Points Possible.*\n", "", CANVAS), "Points Possible gives nothing"),
        (UPLOADS, CANVAS.replace("15.00", '"1,000"'), "Points Possible gives '1,000'"),
        (FOLDERS, MOODLE.replace("100.00", "Pass"), "graded by points"),
        (UPLOADS, b"PK\x03\x04\x14\x00\x81\x00", "save it as CSV"),
        (UPLOADS, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00\x81", "save it as CSV"),
        (FOLDERS, CANVAS, "the submissions are from Moodle"),
        (UPLOADS, MOODLE, "the submissions are from Canvas"),
    ],
)
def test_a_roster_that_cannot_serve_is_refused_with_the_cause(grade, files, roster, cause):
    with pytest.raises(InputError, match=cause):
        grade(files, roster)


def test_a_canvas_quiz_joins_names_and_ids(grade):
    files = {"01_tudiant511_question_7_71_q1.txt": "right", "student_04514_question_7_72_q1.txt": "wrong"}
    result = grade(files, CANVAS.replace("04, Student", "Student, 04"))
    assert canvas_grades(result) == {"511": "15", "514": "0"} and result.feedback_zip is None


def test_a_gradescope_sid_is_a_schools_id(grade):
    people = [
        {":name": "one", ":sid": "512"},
        {":name": "by mail", ":sid": "514", ":email": "S02@example.org"},
        {":name": "at odds", ":sid": "904", ":email": "s03@example.org"},
    ]
    result = grade(export(*people), CANVAS)
    assert canvas_grades(result) == {"511": "15", "512": "15"} and warned(result, "at odds")


def test_a_folders_name_that_fits_two_rows_fits_none(grade):
    result = grade({"512/q1.txt": "right", "904/q1.txt": "right"}, CANVAS)
    assert canvas_grades(result) == {"514": "15"}


def test_canvas_may_deduct_a_second_time(grade):
    result = grade({"02student_LATE_512_72_q1.txt": "right"}, CANVAS)
    assert canvas_grades(result) == {"512": "7.5"} and warned(result, "deducts a second time")


def test_moodle_hears_nothing_provisional_unless_asked(grade):
    files = FOLDERS | {"Student 02_2_assignsubmission_file/q1.txt": "unclear"}
    result = grade(files, MOODLE)
    assert column(result) == ["100", "", "40.00"] and not result.warnings
    assert column(result, "Feedback comments") == ["Marks: q1 2/2.", "", "- see me"]
    assert len(zipfile.ZipFile(result.feedback_zip).namelist()) == 1
    result = grade(files, MOODLE, include_provisional=True)
    assert column(result, "Feedback comments")[1] == "Marks: q1 0/2. Provisional: q1 under review."
    assert warned(result, "Download a fresh worksheet")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Marks: fair, I think", "Marks: fair, I think"),
        ("+1 for style", "+1 for style"),
        ("Marks: q1 0.5/2. Provisional: q1 under review. See me.", "Marks: q1 2/2. See me."),
    ],
)
def test_the_staffs_moodle_comment_is_kept_as_written(grade, before, after):
    assert column(grade(FOLDERS, MOODLE.replace("-,\n", f'-,"{before}"\n', 1)), "Feedback comments")[0] == after


def test_a_moodle_draft_is_flagged(grade):
    result = grade(FOLDERS, MOODLE.replace("Submitted for grading", "Draft (not submitted)", 1))
    assert warned(result, "draft that was not submitted: Étudiant Ü-01_1")


def test_members_get_their_teams_grade_or_nobody_does(grade):
    assert column(grade(TEAM_FOLDERS, TEAMS)) == ["2", "2", "0", "2"]
    german = TEAMS.replace("Identifier", "ID").replace("Group,Grade,Maximum Grade", "Gruppe,Bewertung,Bestwertung")
    assert column(grade(TEAM_FOLDERS, german, column="Bewertung"), "Bewertung") == ["2", "2", "0", "2"]
    assert column(grade(TEAM_FOLDERS, MOODLE)) == ["", "", "40.00"]


@pytest.mark.parametrize("name", ["Participant", "Team B-Student 03", "03, Stüdent"])
def test_moodle_may_hide_a_name_or_put_the_teams_before_it(grade, name):
    assert column(grade({f"{name}_3_assignsubmission_file_/q1.txt": "right"}, TEAMS)) == ["", "", "2", ""]


def test_moodle_in_another_language_needs_the_columns_name(grade):
    german = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in1,Étudiant Ü-01,,"7,50"\n'
    with pytest.raises(InputError, match="--column"):
        grade(FOLDERS, german)
    assert column(grade(FOLDERS, german, column="Bewertung"), "Bewertung") == ["7,5"]


def test_the_feedback_zip_has_the_names_that_canvas_looks_for(grade):
    files = {"a_12_511_71_q1.txt": "wrong", "a_12_511_79_q1-1.txt": "right", "b_512_72_q1.txt": "wrong"}
    result = grade(
        files | {"c_513_text.html": "<h1>q1</h1>right", "anon_Ab3dE_77_q1.txt": "right"}, include_provisional=True
    )
    with zipfile.ZipFile(result.feedback_zip) as archive:
        assert archive.namelist() == [
            "a12_511_79_feedback.html",
            "anon_Ab3dE_77_feedback.html",
            "b_512_72_feedback.html",
        ]
        assert b"Feedback for b_512" in archive.read("b_512_72_feedback.html")
    assert warned(result, "no page for c_513")


def test_the_feedback_zip_has_the_folders_that_moodle_looks_for(grade):
    with zipfile.ZipFile(grade(FOLDERS).feedback_zip) as archive:
        assert b"Feedback for Student 02_2" in archive.read("Student 02_2_assignsubmission_file_/feedback.html")


def test_an_extension_reaches_the_export_through_our_autograder(grade, tmp_path, write_tree, monkeypatch):
    monkeypatch.setattr(autograder, "run_job", judge)
    metadata = {
        "created_at": "2030-01-02T00:00:00Z",
        "users": [{"assignment": {"due_date": "2030-01-03T00:00:00-05:00"}}],
    }
    files = {
        "source/assignment.toml": ASSIGNMENT,
        "submission/q1.txt": "unclear",
        "submission_metadata.json": json.dumps(metadata),
    }
    autograder.run(write_tree(tmp_path / "autograder", files))
    results = json.loads((tmp_path / "autograder" / "results" / "results.json").read_text())
    assert "q1 (proposed 0 of 2)" in results["output"] and "Not final" in results["tests"][0]["output"]
    result = grade(export({":name": "one"}, **{":created_at": "2030-01-02 00:00:00 Z", ":results": results}))
    assert (result.grades[0].total, result.warnings) == (2, [])


def test_a_late_penalty_can_be_waived_where_the_export_does_not_tell(grade, tmp_path):
    files = export({":name": "one"}, **{":created_at": "2030-01-02 00:00:00 Z"})
    result = grade(files)
    assert result.grades[0].total == 1 and warned(result, "does not tell of extensions: one")
    (tmp_path / "out" / "decisions.toml").write_text(
        '[[decision]]\nstudent = "one"\nquestion = "late penalty"\npoints = 0'
    )
    result = grade(files)
    assert (result.grades[0].total, result.warnings) == (2, [])


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1"])
def test_a_name_is_never_a_formula(assignment_of, name):
    text = grades_table(assignment_of(ASSIGNMENT), [Grade(name, (), False, (2,), (), 0)])
    assert list(csv.reader(io.StringIO(text)))[1][0] == "'" + name
