"""A small class whose answers name their own outcomes, so that these tests depend on no judge."""

import csv
import re
import threading
import time
from contextlib import ExitStack, closing

import pytest
from bs4 import BeautifulSoup
from werkzeug.test import Client

import regretproof
from regretproof.grading.outcome import FeedbackStep, Outcome
from regretproof.web.app import create_app
from regretproof.web.desk import Desk
from regretproof.web.guard import Guard

ASSIGNMENT = """\
title = "Sheet 1"
handout = ["handout.md"]

[[question]]
id = "1"
kind = "proof"
title = "Halving"
points = 4
goal = "M <= log2(N)"
given = ["N >= 1", "1 <= N * (1/2)^M"]

[question.rubric]
logs = { deduct = 1, comment = 'Say why $\\log$ keeps the order.' }
base = { deduct = 1.5, comment = "The base is wrong." }

[[question]]
id = "2"
kind = "manual"
title = "Why?"
points = 2
"""
HANDOUT = "## Problem 1\nProve that halving errs seldom.\n\n## Problem 2\nExplain it in words.\n"
PATIENCE = 20  # seconds


def judge(job):
    """The first word that it knows. `gap-a gap-b` waits on two steps, until they are granted."""
    words = re.findall(r"[\w-]+", job.answer.text)
    gaps = [word for word in words if word.startswith("gap-")]
    steps = tuple(
        FeedbackStep(1, "granted" if gap in job.task.granted else "unknown", gap, column=1, key=gap) for gap in gaps
    )
    if waits_on := tuple(gap for gap in gaps if gap not in job.task.granted):
        return Outcome("undecided", "A step was not decided.", steps, share=0.5, waits_on=waits_on)
    if "slip" in words and "sign" not in job.task.granted:
        step = FeedbackStep(1, "refuted", "x < x", message="it fails at once", key="sign")
        return Outcome("false-step", "The step on line 1 is false.", (step,), doubt="as read", waits_on=("sign",))
    if "wrong" in words:
        return Outcome("false-step", "It is false.")
    return Outcome("correct", steps=steps) if {"right", "slip", *gaps} & set(words) else Outcome("unreadable")


class Term:
    def __init__(self, root):
        self.root, self.out, self.assignment = root, root / "out", root / "assignment.toml"
        self.assignment.write_text(ASSIGNMENT)
        (root / "handout.md").write_text(HANDOUT)
        (root / "solution").mkdir()
        (root / "solution" / "1.tex").write_text("right, by taking logarithms")

    def hand_in(self, file="1.tex", **answers):
        for student, content in answers.items():
            path = self.root / "class" / student / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def grade(self, **options):
        return regretproof.grade(self.assignment, self.root / "class", out=self.out, jobs=1, **options)

    def column(self, name="1"):
        with (self.out / "grades.csv").open(encoding="utf-8") as file:
            return {row["student"]: row[name] for row in csv.DictReader(file)}

    def feedback(self, student):
        return (self.out / "feedback" / f"{student}.html").read_text("utf-8")


class Visitor:
    """One browser without scripts: it follows links and sends forms."""

    def __init__(self, guard, desk):
        self.guard, self.desk, self.client = guard, desk, Client(guard)
        self.origin, self.root = re.fullmatch(r"(http://[^/]+)(/.*)/", guard.address).groups()

    def another(self):
        return Visitor(self.guard, self.desk)

    def request(self, path, **options):
        path = path if path.startswith(self.root) else self.root + path
        self.response = self.client.open(path, base_url=self.origin, **options)
        if self.response.status_code == 303:
            return self.request(self.response.location.removeprefix(self.origin))
        if self.response.mimetype == "text/html":
            self.path, self.page = path, BeautifulSoup(self.response.text, "html.parser")
        return self.response

    def open(self, student, question="1", queue="waiting"):
        self.request(f"/answer/{self.desk.numbers[student]}/{question}?of={queue}")
        return self

    def follow(self, selector):
        return self.request(self.page.select_one(selector)["href"])

    def send(self, selector, status=200, **changes):
        form, fields = self.page.select_one(selector), {}
        for field in form.select("input[name], textarea, select"):
            if field.name == "select":
                value = (field.select_one("[selected]") or field.option)["value"]
            else:
                value = field.get("value", field.text.removeprefix("\n"))
            if field.get("type") not in ("checkbox", "radio", "file"):
                fields.setdefault(field["name"], []).append(value)
        response = self.request(form["action"], method="POST", data=fields | changes, headers={"Origin": self.origin})
        assert response.status_code == status, response.text
        return response

    def do(self, verb, status=200, **changes):
        assert self.page.select_one(f'button[value="{verb}"]'), f"no button for {verb}"
        return self.send("#marking", status, do=verb, **changes)

    def undo(self, status=200):
        return self.send('form[action*="/undo"]', status)

    def text(self, selector):
        return " ".join(self.page.select_one(selector).text.split())

    def mark(self, student, question="1"):
        """The points and their state, as another browser is shown them."""
        seen = self.another().open(student, question)
        return seen.page.select_one("[name=points]")["value"], seen.text("#state")

    def wait(self):
        """Until answers have been judged again, and files written."""
        end, path, other = time.monotonic() + PATIENCE, self.path, self.another()
        while other.request("/finish") and other.page.select_one("[data-poll]"):
            assert time.monotonic() < end
            threading.Event().wait(0.02)
        self.request(path)


@pytest.fixture
def term(tmp_path, monkeypatch):
    monkeypatch.setattr("regretproof.grading.runner.run_job", judge)
    return Term(tmp_path)


@pytest.fixture
def review(term):
    """Each call is a new server on the folder. None is closed until the test ends, as if each had been killed."""
    with ExitStack() as stack:

        def start(grade=True, **options):
            if grade:
                term.grade(**options)
            desk = Desk(term.out, unconfined=False)
            stack.enter_context(closing(desk.store))
            return Visitor(Guard(create_app(desk), 8000), desk)

        yield start
