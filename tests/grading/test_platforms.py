import os
import sys
from datetime import UTC, datetime

import pytest

from regretproof.errors import InputError
from regretproof.grading.platforms import open_download


@pytest.fixture
def sort_out(tmp_path, zipped):
    def read(files, due=None):
        path = tmp_path / "download.zip"
        path.write_bytes(zipped(files if isinstance(files, dict) else dict.fromkeys(files, "")))
        with open_download(path, due) as download:
            return download, {s.student: [file.name for file in s.files] for s in download.submissions}

    return read


def test_canvas_names_may_hold_numbers_on_both_sides_of_the_ids(sort_out):
    download, files = sort_out(
        [
            "studenta_4021_998877_hedge-1.py",
            "studenta_4021_998878_20300101_2_notes.txt",
            "student_12_4022_998879_hedge.py",
            "student_03_LATE_4023_998880_1_2_x.py",
            "studenta_4024_998881_hedge.py",
            "studentb_4025_text.html",
            "__MACOSX/._studenta_4021_998877_hedge-1.py",
            "index.txt",
        ]
    )
    assert files == {
        "student_03_4023": ["1_2_x.py"],
        "student_12_4022": ["hedge.py"],
        "studenta_4021": ["hedge-1.py", "20300101_2_notes.txt"],
        "studenta_4024": ["hedge.py"],
        "studentb_4025": ["text.html"],
    }
    assert [s.student for s in download.submissions if s.late] == ["student_03_4023"]
    assert len(download.strays) == 2


def test_anonymous_canvas(sort_out):
    download, files = sort_out(["anon_Ab3dE_77_a.py", "LATE_anon_12345_78_a.py"])
    assert files == {"anon_12345": ["a.py"], "anon_Ab3dE": ["a.py"]}
    assert [s.late for s in download.submissions] == [True, False]


@pytest.mark.parametrize("wrapper", ["", "Course-Homework 1/"])
def test_moodle_with_and_without_folders(sort_out, wrapper):
    names = [
        "E\u0301tudiant U\u0308-01_11_assignsubmission_file/work/a.py",
        "Student 02_12_assignsubmission_file_/a.py",
        "Student 02_12_assignsubmission_onlinetext/onlinetext.html",
        "Student 02_13_assignsubmission_file_exponential_weights.py",
    ]
    download, files = sort_out([wrapper + name for name in names])
    assert download.platform == "Moodle"
    assert files == {
        "Student 02_12": ["a.py", "onlinetext.html"],
        "Student 02_13": ["exponential_weights.py"],
        "Étudiant Ü-01_11": ["work/a.py"],
    }


def test_gradescope_keeps_each_students_latest_upload_and_shares_group_work(sort_out):
    metadata = """\
submission_9:
  :submitters:
  - {":name": student-01, ":sid": '001', ":email": one@example.org}
  :created_at: 2030-01-01 10:00:00.000000000 Z
submission_10:
  :submitters:
  - {":name": student-01, ":sid": '001', ":email": one@example.org}
  - {":name": student-02, ":sid": '', ":email": two@example.org}
  :created_at: 2030-01-02 10:00:00.000000000 Z
  :results: !ruby/hash:Anything {score: 1}
"""
    names = {"submission_metadata.yml": metadata, "submission_9/old.py": "", "submission_10/new.py": ""}
    download, files = sort_out({f"export/{k}": v for k, v in names.items()}, datetime(2030, 1, 2, tzinfo=UTC))
    assert files == {"student-01_001": ["new.py"], "student-02_two@example.org": ["new.py"]}
    assert all(submission.late for submission in download.submissions)
    assert ("export/submission_9/old.py", "replaced by a later submission") in download.strays


@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_a_zip_of_students_folders(sort_out, wrapper):
    _, files = sort_out([wrapper + name for name in ("student-01/a.py", "student-02/hw/a.py", "student-03.zip")])
    assert files == {"student-01": ["a.py"], "student-02": ["hw/a.py"], "student-03": ["student-03.zip"]}


def test_an_empty_folder_is_a_student_and_a_loose_file_is_not(tmp_path, write_tree):
    write_tree(tmp_path, {"student-01/a.py": "", "notes.txt": "", ".DS_Store": ""})
    (tmp_path / "student-02").mkdir()
    with open_download(tmp_path) as download:
        assert [submission.student for submission in download.submissions] == ["student-01", "student-02"]
        assert dict(download.strays) == {"notes.txt": "it is in no student's folder", ".DS_Store": "a system file"}


def test_paths_that_leave_the_archive_belong_to_nobody(sort_out):
    download, files = sort_out(["student-01/a.py", "../a.py", "/tmp/a.py"])
    assert files == {"student-01": ["a.py"]}
    assert [reason for _, reason in download.strays] == ["its path leads outside the archive"] * 2


def test_a_download_without_students_is_refused(tmp_path, write_tree):
    write_tree(tmp_path, {"bad.zip": "not a zip"})
    with pytest.raises(InputError, match="bad.zip: it is not a readable zip"), open_download(tmp_path / "bad.zip"):
        pass
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no submission found"), open_download(tmp_path / "empty"):
        pass


def students(path):
    with open_download(path, answered=lambda files: {file.name for file in files if file.name[0] == "q"}) as download:
        return [submission.student for submission in download.submissions]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_names_that_differ_in_a_latin_1_letter_or_its_encoding_stay_apart(tmp_path, write_tree):
    names = [os.fsdecode(name) for name in (b"st\xe4dent", b"st\xfcdent", "stüdent".encode())]
    assert len(students(write_tree(tmp_path, {f"{name}/a.py": "" for name in names}))) == 3


@pytest.mark.parametrize("inside", [("a_501_71_q1.txt", "b_502_72_q1.txt"), ("a_501/q1.txt", "b_502/q1.txt")])
@pytest.mark.parametrize("wrapper", ["submissions.zip", "submissions", "downloads/hw1", "downloads/hw1.zip"])
def test_a_folder_that_holds_the_download_is_not_one_student(tmp_path, write_tree, zipped, wrapper, inside):
    files = (
        {wrapper: zipped(dict.fromkeys(inside, ""))}
        if ".zip" in wrapper
        else {f"{wrapper}/{name}": "" for name in inside}
    )
    assert students(write_tree(tmp_path, files | {"roster.csv": "", "notes.txt": "", "todo.md": ""})) == [
        "a_501",
        "b_502",
    ]


def test_one_student_may_have_a_folder_for_each_question(tmp_path, write_tree):
    assert students(write_tree(tmp_path, {"student-01/one/q1.txt": "", "student-01/two/q2.txt": ""})) == ["student-01"]


def test_a_download_among_other_folders_is_pointed_out(tmp_path, write_tree, zipped):
    download = zipped({"a_501_71_q1.txt": "", "b_502_72_q1.txt": ""})
    with pytest.raises(InputError, match="submissions is a whole Canvas download"):
        students(write_tree(tmp_path, {"submissions.zip": download, "solution/q1.txt": ""}))


def test_numbers_in_a_students_own_names_make_no_download(tmp_path, write_tree):
    files = {"student-01/hw_1_2_a.tex": "", "student-01/hw_2_1_b.tex": "", "student-02/a.tex": ""}
    assert students(write_tree(tmp_path, files)) == ["student-01", "student-02"]


def test_a_students_backups_are_no_students(tmp_path, write_tree):
    files = dict.fromkeys(["student-01/q1.txt", "student-01/old/q1.txt", "student-01/older/q1.txt"], "")
    assert students(write_tree(tmp_path, files)) == ["student-01"]


def test_sections_are_no_students(tmp_path, write_tree):
    with pytest.raises(InputError, match="holds several students"):
        students(write_tree(tmp_path, {f"section-{k % 2}/student-0{k}/q1.txt": "" for k in range(4)}))


def test_namesakes_without_an_sid_stay_apart(sort_out):
    record = "submission_{0}:\n  :submitters:\n  - :name: student\n    :sid: ~\n    :email: s{0}@example.org\n"
    _, files = sort_out({"submission_metadata.yml": record.format(1) + record.format(2)})
    assert list(files) == ["student_s1@example.org", "student_s2@example.org"]


def test_the_only_student_of_a_moodle_download_keeps_their_name(sort_out):
    assert list(sort_out(["Student 01_7_assignsubmission_file/work.zip"])[1]) == ["Student 01_7"]


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (["student-01/hw.pdf", "student-02/hw.pdf"], ["student-01", "student-02"]),
        (["student-01/q1.tex", "student-02/photo.jpg"], ["student-01", "student-02"]),
        (["q1/scan.pdf", "q2/scan.pdf"], ["work"]),
        (["sheet/q1.tex", "figures/plot.pdf"], ["work"]),
    ],
)
def test_a_wrapped_class_may_hand_in_scans(tmp_path, write_tree, files, found):
    assert students(write_tree(tmp_path, {f"work/{name}": "" for name in files})) == found


def test_one_students_zip_of_zips_is_no_class(tmp_path, write_tree, zipped, monkeypatch):
    monkeypatch.setattr("regretproof.grading.platforms.MAX_INFERRED_FILES", 20)
    inner = zipped({f"q{k}.txt": "" for k in range(10)})
    write_tree(tmp_path, {"student-01/work.zip": zipped({f"q{k}.zip": inner for k in range(3)})})
    with open_download(tmp_path, answered=lambda files: {"q1" for _ in files}) as download:
        assert [submission.student for submission in download.submissions] == ["student-01"]
