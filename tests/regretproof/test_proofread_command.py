"""`proofread` from a terminal and from Python, and the pages that show a writer's own text."""

import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from regretproof import proofread
from regretproof.cli import _watching, main
from regretproof.errors import InputError
from regretproof.prover.proofreading.running import JUDGES

RIGHT = "Expanding,\n$$(a + b)^2 = a^2 + 2ab + b^2\n  \\le 2a^2 + 2b^2.$$\n"
WRONG = RIGHT.replace("\\le", "=")
HOMEWORK = """title = "Squares"
[[question]]
id = "square"
kind = "proof"
points = 1
goal = "(a + b)^2 <= 2*a^2 + 2*b^2"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.tex").write_text(WRONG)


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def statuses(html):
    return [pin["title"] for pin in BeautifulSoup(html, "html.parser").select(".text mover .pin")]


def watching(monkeypatch, saves, *arguments):
    """The page and its beacon before each save and after the last. Then Ctrl-C is pressed."""
    seen, waiting, wait = [], list(saves), _watching._after_a_change

    def save(files, before):
        assert Path("page.html") not in files()
        seen.append((Path("page.html").read_text("utf-8"), Path("page.html.watch.js").read_text()))
        if not waiting:
            raise KeyboardInterrupt
        name, text = waiting.pop(0)
        Path(name).write_text(text)
        assert Path(name).resolve() in map(Path.resolve, files())
        return wait(files, before)

    monkeypatch.setattr(_watching, "_after_a_change", save)
    monkeypatch.setattr(_watching, "POLL_SECONDS", 0.01)
    return run(*arguments, "--watch", "--html", "page.html"), seen


def test_a_slip_is_printed_for_editors_and_fails_the_run():
    done = run("proofread", "notes.tex")
    slip, summary = done.stdout.splitlines()
    assert slip.startswith("notes.tex:3:3: suspect: `=` should be `<=`")
    assert (summary, done.exit_code, done.stderr) == ("2 steps: 1 follows, 1 suspect", 1, "")
    Path("notes.tex").write_text(RIGHT)
    done = run("proofread", "notes.tex", "--all")
    assert [line.split(": ")[1] for line in done.stdout.splitlines()[:2]] == ["follows", "follows"]
    assert done.exit_code == 0


def test_the_json_fits_its_schema():
    result = json.loads(run("proofread", "notes.tex", "--json", "--html", "page.html").stdout)
    Draft202012Validator(json.loads(run("schema", "proofread").stdout)).validate(result)
    slip = result["steps"][1]
    assert slip["span"] == {"file": "notes.tex", "line": 3, "column": 3, "end_line": 3}
    assert set(slip["counterexample"]) == {"a", "b"} and "<=" in slip["repair"]
    assert (result["ok"], result["counts"]["suspect"]) == (False, 1)
    assert statuses(Path("page.html").read_text("utf-8")) == ["follows", "suspect"]


def test_a_notebook_shows_the_result_typeset():
    html = proofread(WRONG)._repr_html_()
    assert statuses(html) == ["follows", "suspect"]
    assert ":root" not in html and "& {\n  color-scheme" in html  # our colours reach the view, and nothing else


def test_a_step_of_a_notebook_names_its_cell():
    cells = [("markdown", "# Squares\n"), ("code", "x = 1"), ("markdown", WRONG), ("markdown", "Done.")]
    notebook = {"nbformat": 4, "cells": [{"cell_type": kind, "source": text} for kind, text in cells]}
    Path("notes.ipynb").write_text(json.dumps(notebook))
    [slip] = proofread(Path("notes.ipynb")).suspects
    assert str(slip).startswith("notes.ipynb:6:3: suspect: cell 3 | ")


@pytest.mark.parametrize(
    ("given", "words"),
    [("notes.tex", r"pass Path\('notes.tex'\)"), ("missing.md", "pass Path"), (b"$a = b$", "not bytes")],
)
def test_what_is_not_the_text_is_refused(given, words):
    with pytest.raises(InputError, match=words):
        proofread(given)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("notes.pdf", b"%PDF-1.5", "give the LaTeX or Markdown source"),
        ("hedge.proof", b"theorem", "certify"),
        ("notes.md", b"PK\0\0", "not a text file"),
        ("notes.ipynb", b"{", "notebook"),
    ],
)
def test_a_file_of_another_kind_is_refused_by_name(name, data, words):
    Path(name).write_bytes(data)
    done = run("proofread", name)
    assert done.exit_code == 2 and f"{name}: " in done.stderr and words in done.stderr


def test_the_page_never_replaces_the_text():
    assert run("proofread", "notes.tex", "--html", "./notes.tex").exit_code == 2
    assert Path("notes.tex").read_text() == WRONG


def test_the_page_follows_an_included_file_and_only_a_changed_step_is_judged(monkeypatch):
    Path("main.tex").write_text("\\input{notes}")
    judged, judge = [], JUDGES.run
    monkeypatch.setattr(JUDGES, "run", lambda *job: judged.append(job) or judge(*job))
    saves = [("notes.tex", RIGHT), ("notes.tex", f"A new first line.\n\n{RIGHT}"), ("main.tex", "\0")]
    done, seen = watching(monkeypatch, saves, "proofread", "main.tex")
    assert done.stdout.startswith("notes.tex:3:3: suspect")
    assert [statuses(page)[1] for page, _ in seen] == ["suspect", "follows", "follows", "follows"]
    assert len(judged) <= 4  # of six
    for page, beacon in seen:
        assert BeautifulSoup(page, "html.parser").select_one("[data-edition]")["data-edition"] in beacon
    assert "Error: main.tex: it is not a text file" in seen[-1][1]
    assert "data-edition" not in Path("page.html").read_text("utf-8") and not Path("page.html.watch.js").exists()


@pytest.mark.slow
def test_check_shows_the_text_with_its_marks():
    done = run("check", "notes.tex", "--goal", "(a + b)^2 <= 2*a^2 + 2*b^2", "--html", "page.html")
    assert (done.exit_code, statuses(Path("page.html").read_text("utf-8"))) == (1, ["proved", "refuted"])


@pytest.mark.slow
def test_feedback_shows_the_students_work_and_follows_each_save(monkeypatch):
    Path("assignment.toml").write_text(HOMEWORK)
    Path("notes.tex").rename("square.tex")
    done, seen = watching(monkeypatch, [("square.tex", RIGHT)], "selfcheck", "assignment.toml", ".")
    assert [statuses(page) for page, _ in seen] == [["proved", "refuted"], ["proved", "large"]]
    assert "Expanding," in seen[0][0] and done.stdout.count("Total: ") == 2
    assert "should be" in BeautifulSoup(seen[0][0], "html.parser").select_one(".note .repair").text
