"""The parts of an answer's screen that no decision changes. Each is typeset once, and kept."""

from __future__ import annotations

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from jinja2 import Environment
from markupsafe import Markup

from regretproof.files import decode
from regretproof.grading.assignment import Question
from regretproof.grading.course import Course
from regretproof.grading.documents import SHEET_SUFFIXES
from regretproof.grading.problemfiles import problem_of
from regretproof.grading.questions import Learner, Manual, Task
from regretproof.grading.scores import Mark
from regretproof.grading.sheets.headings import headings
from regretproof.logic.terms import Term
from regretproof.reports.annotated.view import AnnotatedText, annotated
from regretproof.reports.games import game_charts
from regretproof.reports.grades import MAX_CHARACTERS, marked_work, tested_files

MAX_TEXTS = 6  # of one answer
_KEPT = 256  # typeset answers
_MARKED_UP = re.compile(r"\$|\\[a-zA-Z(\[]")


class Typesetter:
    """For one run of `grade`."""

    def __init__(self, templates: Environment, course: Course) -> None:
        self._templates, self._course = templates, course
        self._lock = threading.Lock()  # so that an answer that is being made ready is not typeset twice
        self._kept: OrderedDict[Hashable, tuple[Markup, tuple[str, ...]]] = OrderedDict()
        self.question = cache(self._question)
        self._handout = cache(self._read_handout)

    def work(
        self, key: Hashable, load: Callable[[], Mark], aliases: Mapping[str, str]
    ) -> tuple[Markup, tuple[str, ...]]:
        """The student's text with the evidence, and the paths of the unread files that may hold the answer."""
        if found := self._kept.get(key):
            return found
        mark = load()
        with self._lock:
            if key not in self._kept:
                self._kept[key] = self._work(mark, aliases), mark.unread
            found = self._kept[key]
            if len(self._kept) > _KEPT:
                self._kept.popitem(last=False)
        return found

    def _work(self, mark: Mark, aliases: Mapping[str, str]) -> Markup:
        is_code = isinstance(mark.question.task, Learner)
        marked = marked_work(mark, "step")
        sources = {aliases.get(path, path): answer.text for path, answer in mark.work.items() if answer.text.strip()}
        if marked:
            views = {next(iter(sources), ""): marked}
        else:
            helpers = {path: text for answer in mark.work.values() for path, text in answer.helpers}
            texts = [*sources.items(), *helpers.items()][:MAX_TEXTS]
            views = {name: text_view(name, text, is_code=is_code) for name, text in texts}
        outcome = replace(mark.outcome, detail=renamed(mark.outcome.detail, aliases))
        values = {"outcome": outcome, "views": views, "sources": sources, "is_marked": bool(marked)}
        extras = {"charts": game_charts(outcome.game) if outcome.game else [], "tests": list(tested_files(mark))}
        return Markup(self._templates.get_template("work.html").render(values | extras, most=MAX_CHARACTERS))

    def _question(self, name: str) -> Markup:
        """As the handout puts it and as the grader reads it, with the instructor's answer."""
        question = next(each for each in self._course.assignment.questions if each.id == name)
        is_code = isinstance(question.task, Learner)
        solutions = self._course.solutions.get(name, {}).items()
        values = {
            "wording": self._wording(question),
            "asked": _asked(question.task),
            "solutions": [text_view(path, text, is_code=is_code) for path, text in solutions if text.strip()],
        }
        return Markup(self._templates.get_template("question.html").render(values))

    def _wording(self, question: Question) -> AnnotatedText | None:
        text = self._handout().get(question.id, "")
        return annotated(text[:MAX_CHARACTERS], []) if text.strip() else None

    def _read_handout(self) -> dict[str, str]:
        assignment, found = self._course.assignment, dict[str, str]()
        for name, data in assignment.handout.items():
            if PurePosixPath(name).suffix in SHEET_SUFFIXES - {".ipynb", ".html", ".htm"}:
                text = "\n".join(decode(data).splitlines())
                found = {question: each.text for question, each in headings(assignment, name, text).items()} | found
        return found


def text_view(path: str, text: str, *, is_code: bool = False) -> AnnotatedText:
    is_prose = not is_code and PurePosixPath(path).suffix.lower() in SHEET_SUFFIXES
    # `eta = sqrt(8/n)` is read best as it was typed, and a paragraph of words as prose.
    is_typeset = is_prose and (bool(_MARKED_UP.search(text)) or not re.search(r"[=^_%*]", text))
    return annotated(text[:MAX_CHARACTERS], [], is_latex=is_typeset)


def renamed(text: str, aliases: Mapping[str, str]) -> str:
    """With each file's path replaced by what the page calls it."""
    paths = sorted((path for path, alias in aliases.items() if path != alias), key=len, reverse=True)
    return re.sub("|".join(map(re.escape, paths)), lambda found: aliases[found[0]], text) if paths else text


def _asked(task: Task) -> list[tuple[str, tuple[Term, ...]]]:
    """What the staff must know of a question to decide it. It may hold the answer."""
    if isinstance(task, Manual):
        return []
    if isinstance(task, Learner):
        return [("Guarantee", (problem_of(task).claim,))]
    labels = {"goal": "Goal", "answer": "Answer", "objective": "Bound", "order": "Order wanted"}
    labels |= {"claim": "To refute", "force": "To force"}
    rows = [(label, (term,)) for key, label in labels.items() if (term := getattr(task, key, None)) is not None]
    if growth := getattr(task, "growth", None):
        rows.append(("Up to", (growth,)))
    return [("Given", task.setting.given), *rows] if task.setting.given else [*rows]
