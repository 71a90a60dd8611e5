"""A PDF that TeX made is read back, and gets proposed marks."""

from pathlib import Path

import pytest

from regretproof.grading.archives import folder_entries
from regretproof.grading.marking import mark_files
from regretproof.grading.printed import transcript

PDF = (Path(__file__).with_name("printed") / "sheet.pdf").read_bytes()
SHEET = """
title = "Sheet"
[[question]]
id = "1"
kind = "proof"
points = 2
goal = "2*x*y <= x^2 + y^2"
[[question]]
id = "2"
kind = "formula"
points = 1
name = "eta"
answer = "sqrt(log(N)/(2*n))"
given = ["N >= 2", "n >= 1"]
"""


@pytest.mark.parametrize(
    "expected",
    [
        r"\textbf{Problem 1}",
        r"Since $(x-y)^{2} \ge 0$ (it is a square), we get",
        r"$\eta = \sqrt{\frac{\ln N}{2n}}$.",
        r"\sum^{T}_{t=1} \frac{\hat{a}_{t}}{\sqrt{S_{t}}} \le \| e^{-\eta L_{t+1}^{2}} \| \\ &= \binom{n}{k}",
    ],
)
def test_headings_words_and_formulas_come_back(expected):
    assert "".join(expected.split()) in "".join(transcript(PDF).split())


@pytest.mark.parametrize("data", [b"%PDF-1.4", b"%PDF-1.4 1 0 obj << endobj", PDF[: len(PDF) // 2], b"a picture"])
def test_a_damaged_file_has_no_transcript(data):
    assert transcript(data) == ""


def test_its_marks_are_never_final(assignment_of, tmp_path, write_tree):
    marks, fates = mark_files(assignment_of(SHEET), folder_entries(write_tree(tmp_path / "work", {"hw.pdf": PDF})))
    assert fates == {"hw.pdf": "read back into LaTeX, and graded as 1, graded as 2"}
    assert [(mark.points, mark.provisional, mark.is_blank) for mark in marks] == [(2, True, False), (1, True, False)]
    assert all("PDF" in mark.reason for mark in marks)


def test_a_typed_answer_goes_before_it(assignment_of, tmp_path, write_tree):
    files = write_tree(tmp_path / "work", {"scan.pdf": PDF, "q2.txt": "eta = 1"})
    marks, _ = mark_files(assignment_of(SHEET), folder_entries(files))
    assert [mark.points for mark in marks] == [2, 0]
