import json
from dataclasses import replace

import pytest

from regretproof.grading import archives
from regretproof.grading.answers import find_answers
from regretproof.grading.archives import folder_entries
from regretproof.grading.assignment import read_assignment

COVER = "class Cover:\n    pass\n"


@pytest.fixture
def find(tmp_path, homework, write_tree):
    assignment = read_assignment(homework / "assignment.toml")

    def run(files, orders=None):
        entries = folder_entries(write_tree(tmp_path, files))
        return find_answers(assignment, [replace(entry, order=(orders or {}).get(entry.name, 0)) for entry in entries])

    return run


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]})


@pytest.mark.parametrize(
    "name",
    ["softmax.md", "Soft-Max (2).TEX", "hw1_soft_max_final.tex", "q3.tex", "Problem 3.txt", "work/softmax-1.tex"],
)
def test_a_renamed_file_is_found(find, name):
    found, fates = find({name: "$x = 1$"})
    assert list(found["softmax"].answers) == [name]
    assert not found["softmax"].guessed
    assert fates == {name: "graded as softmax"}


def test_code_is_found_by_its_class_with_the_modules_it_imports(find):
    code = f"import random\nfrom tools import x\n{COVER}"
    found, fates = find({"main.py": code, "tools.py": "x = 1", "random.py": "", "test_cover.py": "import main"})
    assert found["cover"].answers["main.py"].helpers == (("tools.py", "x = 1"),)
    assert list(found["cover"].answers) == ["main.py"]
    assert fates["test_cover.py"].endswith("as exponential-weights")


def test_a_later_upload_replaces_an_earlier_one(find):
    found, fates = find({"cover.py": COVER, "cover-1.py": COVER + "#"}, {"cover.py": 5, "cover-1.py": 9})
    assert list(found["cover"].answers) == ["cover-1.py"]
    assert fates["cover.py"].startswith("replaced")


def test_without_upload_times_both_copies_stay(find):
    found, _ = find({"cover.py": COVER, "cover (1).py": COVER + "#"})
    assert len(found["cover"].answers) == 2


def test_one_notebook_answers_several_questions(find):
    cells = [
        ("markdown", "# Homework 1\n## Question 3\n$a = 1$"),
        ("markdown", "## Tuning the step size\n$b = 2$"),
        ("code", "%matplotlib inline\n!pip install x\nimport numpy as np"),
        ("code", "%%bash\nls"),
        ("code", "for each round, do this"),
        ("code", "%%time\n" + COVER),
    ]
    found, _ = find({"hw.ipynb": notebook(*cells)})
    text = {name: candidates.answers["hw.ipynb"].text for name, candidates in found.items() if not candidates.guessed}
    assert text["softmax"].split() == ["$a", "=", "1$"]
    assert text["tuning"].endswith("$b = 2$")
    assert text["cover"].rstrip().endswith(COVER.rstrip())


def test_a_section_keeps_its_line_numbers_and_the_macros(find):
    lines = [
        r"\newcommand{\x}{",
        "y}",
        r"\begin{document}",
        r"\section*{Halving}",
        "$a$",
        r"\section*{Problem 3}",
        "$b$",
    ]
    found, _ = find({"hw.tex": "\r\n".join(lines)})
    assert found["softmax"].answers["hw.tex"].text.split("\n") == [*lines[:3], "", "", "", "$b$"]


def test_every_file_of_a_nested_zip_is_accounted_for(find, zipped):
    inner = zipped({"hw/cover.py": COVER, "__MACOSX/hw/._cover.py": "x", "../tuning.txt": "x", "hw/hw.aux": ""})
    _, fates = find({"a.zip": zipped({"b.zip": inner, "c.zip": "broken"}), "softmax.pdf": "%PDF"})
    assert {path: fate[:34] for path, fate in fates.items()} == {
        "a.zip/b.zip/hw/cover.py": "graded as cover",
        "a.zip/b.zip/__MACOSX/hw/._cover.py": "a system file",
        "a.zip/b.zip/../tuning.txt": "not read: its path leads outside t",
        "a.zip/b.zip/hw/hw.aux": "a by-product, not an answer",
        "a.zip/c.zip": "not read: it is not a readable zip",
        "softmax.pdf": "not read: the grader cannot read .",
    }


def test_archives_are_bounded(find, zipped, monkeypatch):
    monkeypatch.setattr(archives, "MAX_SUBMISSION_BYTES", 150_000)
    deep = b""
    for _ in range(5):
        deep = zipped({"z.zip": deep})
    many = zipped({f"{k}.txt": " " * 100_000 for k in range(2)})
    _, fates = find({"deep.zip": deep, "huge.zip": zipped({"cover.py": b" " * 21_000_000}), "many.zip": many})
    assert "nest at most 3" in fates["deep.zip/z.zip/z.zip/z.zip"]
    assert "the limit is 20,000,000" in fates["huge.zip/cover.py"]
    assert "more than 150,000 bytes" in fates["many.zip/1.txt"]


def test_the_handout_sent_back_is_no_answer(find, homework):
    found, fates = find({"handout.md": (homework / "handout.md").read_bytes(), "assignment.toml": ""})
    assert not any(candidates.answers for candidates in found.values())
    assert fates["handout.md"] == "the handout, unchanged"


def test_files_past_the_limit_are_listed_and_may_hold_the_answer(find, zipped):
    found, fates = find({"many.zip": zipped({f"{k:03}x.txt": "" for k in range(400)})})
    assert len(fates) == 400
    assert "at most 300 files" in fates["many.zip/350x.txt"]
    assert found["cover"].unread


def test_a_link_is_not_followed(find, tmp_path, homework):
    (tmp_path / "cover.py").symlink_to(homework / "solution" / "cover.py")
    found, _ = find({})
    assert not found["cover"].answers
    assert "link" in found["cover"].unread["cover.py"]


@pytest.mark.parametrize("omitted", ["halving", "sharpness", "softmax", "tuning", "exponential-weights", "cover"])
def test_no_other_file_of_the_solution_could_hold_an_omitted_answer(find, homework, omitted):
    kept = [path for path in (homework / "solution").glob("*.*") if path.stem != omitted.replace("-", "_")]
    found, _ = find({path.name: path.read_bytes() for path in kept})
    assert (found[omitted].answers, found[omitted].unread, found[omitted].searched) == ({}, {}, {})


def test_a_second_proof_under_no_heading_could_be_the_omitted_answer(find, homework):
    both = "".join((homework / "solution" / name).read_text() for name in ("halving.tex", "softmax.tex"))
    assert list(find({"halving.tex": both})[0]["softmax"].searched) == ["halving.tex"]


def test_a_pdf_beside_its_source_is_the_same_answer(find):
    found, fates = find({"softmax.tex": "$x = 1$", "softmax.pdf": "%PDF"})
    assert not any(candidates.unread for candidates in found.values())
    assert fates["softmax.pdf"] == "taken to be softmax.tex in print"


def test_a_picture_beside_an_answer_is_part_of_its_fingerprint(find):
    first, second = (find({"softmax.tex": "$x = 1$", "page.png": data})[0]["softmax"] for data in ("one", "two"))
    assert first.fingerprint != second.fingerprint


def test_a_data_file_that_code_uses_is_graded_with_it(find):
    _, fates = find({"cover.py": f"open('table.npy')\n{COVER}", "table.npy": b"\x93NUMPY"})
    assert fates["table.npy"] == "graded as cover"
