"""Code as students save it is the code that they meant."""

import ast
import json

import pytest

from regretproof.auditing import audit_file
from regretproof.grading.documents import read_document

CODE = "class Halving:\n    def predict(self, advice):\n        return advice['é'] - 1\n"
SAVED = {
    "non-breaking spaces": (".py", CODE.replace("    ", "\xa0" * 4).encode()),
    "typographic signs": (".py", CODE.replace("'é'", "‘é’").replace("-", "−").encode()),
    "Windows": (".py", CODE.replace("\n", "\r\n").encode("utf-8-sig")),
    "a declared encoding": (".py", f"# coding: cp1252\n{CODE}".encode("cp1252")),
    "a magic": (".py", f"%matplotlib inline\n{CODE}".encode()),
    "a fence": (".py", f"```python\n{CODE}```\n".encode()),
    "a text file": (".txt", CODE.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_code_keeps_its_class(way):
    body = ast.parse(read_document(*SAVED[way]).code.encode()).body
    assert [ast.unparse(node) for node in body if isinstance(node, ast.ClassDef)] == [ast.unparse(ast.parse(CODE))]


def test_a_real_syntax_error_is_left_as_it_is():
    broken = "x = (1\n% 2\n"
    assert read_document(".py", broken.encode()).code == broken


def test_an_audit_runs_the_class_in_a_notebook(tmp_path):
    cell = "%time 1\nclass Halving:\n    def __init__(self, n): pass\n    def predict(self, advice): return 7\n"
    path = tmp_path / "work.ipynb"
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "source": cell}]}))
    assert audit_file("halving", path).witness.fault.kind == "illegal"
