"""`assignment.toml`, read and checked. docs/assignment.md describes it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from regretproof import problems
from regretproof.bounds import library
from regretproof.grading.documents import SUFFIXES
from regretproof.grading.notation import notation
from regretproof.grading.outcome import FAULTS
from regretproof.grading.problemfiles import problem_of, read_problem
from regretproof.grading.pytestfiles import read_tests, tested_module
from regretproof.grading.questions import Formula, GameTask, Learner, Manual, Proof, Refutation, Setting, Task
from regretproof.grading.rubrics import RubricItem, read_rubric
from regretproof.grading.tables import Table, read_table
from regretproof.language.plain.declarations import Declarations
from regretproof.language.plain.declare import check_names
from regretproof.language.plain.parser import declarations_in, parse_claim, parse_formula, parse_term
from regretproof.language.plain.prooffile import ID, parse_proof, proof_text
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.kernel.wide.growth import growth_claim
from regretproof.prover.sizing.arguments import DEFAULT_COST, MAX_COST, StepLimit

FORMAT = 1
SECRETS = ("answer", "bounds", "objective", "order", "milestones")  # the students' copy has those that `show` lists

_TOP = ("version", "title", "student_copy", "solution", "handout", "seed", "imports", "due", "late_penalty", "question")
_COMMON = ("id", "kind", "title", "points", "file", "credit", "time_limit", "argument", "show", "rubric")
_SETTING = ("given", "ints", "lemmas", "timeout")
_ORDER = re.compile(rf"\s*({'|'.join(ORDERS)})\s*\(")

_Parser = Callable[[str, Collection[str], Declarations], Term]


@dataclass(frozen=True)
class Question:
    id: str
    kind: str
    title: str
    points: float
    file: str  # the name that students are told to use
    task: Task
    credit: Mapping[str, float]  # the share of the points that each fault keeps
    milestone_points: tuple[float, ...]
    time_limit: float
    staff_mark_argument: bool  # the answer is checked, and its mark still waits for a person
    table: Table
    test_points: tuple[float, ...] = ()  # the part of `points` that each file of tests is worth
    rubric: tuple[RubricItem, ...] = ()

    @property
    def heading(self) -> str:
        """Every page numbers a question by its id, as the gradebook does."""
        return self.id if self.title == self.id else f"{self.id}: {self.title}"

    @property
    def names(self) -> tuple[str, ...]:
        return self.id, PurePosixPath(self.file).stem


@dataclass(frozen=True)
class Assignment:
    title: str
    questions: tuple[Question, ...]
    student_copy: bool
    solution: Path
    handout: Mapping[str, bytes]  # by file name
    due: datetime | None
    late_penalty: float
    imports: tuple[str, ...]  # the libraries that students' code may use
    table: Table

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def handed_out(self) -> set[bytes]:
        """The contents of the files that come with the students' copy, none of which is an answer."""
        tasks = [question.task for question in self.questions if isinstance(question.task, Learner)]
        tests = [data for task in tasks for each in task.tests if each.shown for _, data in each.files]
        return {*self.handout.values(), *filter(None, [*tests, *(task.theorem.encode() for task in tasks)])}


def read_assignment(path: Path) -> Assignment:
    top = read_table(path)
    top.allow(_TOP)
    top.version(FORMAT)
    questions: list[Question] = []
    for table in top.tables("question"):
        question = _question(table, top)
        for other in questions:
            if question.id.casefold() == other.id.casefold():
                raise table.error("id", f"an earlier question is called {other.id!r} too")
            if "learner" not in (question.kind, other.kind) and question.names[1] == other.names[1]:
                raise table.error("file", f"question {other.id} has a file of this name; each needs its own")
        questions.append(question)
    if not questions:
        raise top.error("question", "missing; start each question with [[question]]")
    due = top.get("due", datetime) if "due" in top.values else None
    if due and due.tzinfo is None:
        raise top.error("due", "needs a time zone, as in 2030-03-01T23:59:00-05:00")
    return Assignment(
        title=top.get("title", str),
        questions=tuple(questions),
        student_copy=top.get("student_copy", bool, False),
        solution=_solution(top),
        handout=_handout(top),
        due=due,
        late_penalty=top.number("late_penalty", 0, most=1),
        imports=_names(top, "imports"),
        table=top,
    )


def _solution(top: Table) -> Path:
    return top.path.parent / top.get("solution", str, "solution")


def _handout(top: Table) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in (top.path.parent / name for name in top.strings("handout")):
        if path.resolve().is_relative_to(_solution(top).resolve()) or path.resolve() == top.path.resolve():
            raise top.error("handout", f"{path.name} is part of the solution")
        if path.name in (*files, "assignment.toml"):
            raise top.error("handout", f"the students' copy would have two files called {path.name}")
        try:
            files[path.name] = path.read_bytes()
        except OSError as error:
            raise top.error("handout", f"{path}: {error.strerror}") from None
    return files


def _question(table: Table, top: Table) -> Question:
    if "kind" not in table.values:  # it may be misspelt
        table.allow({"kind", *table.values} - set(difflib.get_close_matches("kind", table.values, cutoff=0.7)))
    kind = table.choice("kind", _READERS)
    reader, suffix = _READERS[kind]
    task = reader(table, top)
    name = table.get("id", str)
    if not re.fullmatch(r"\w[\w.-]{0,59}", name) or name in ("student", "total"):
        raise table.error(
            "id", "must be a short name of letters, digits, dots and hyphens, other than student and total"
        )
    points = table.number("points")
    credit = table.table("credit")
    credit.allow(FAULTS[kind])
    milestone_points = tuple(milestone.number("points") for milestone in table.tables("milestones"))
    if milestone_points and sum(milestone_points) >= points:
        raise table.error("milestones", f"together they must be worth less than the question's {points:g} points")
    file = table.get("file", str, name.replace("-", "_") + suffix if kind == "learner" else name + suffix)
    if "/" in file or PurePosixPath(file).suffix not in SUFFIXES:
        raise table.error("file", f"must be a plain file name, such as {name}{suffix}")
    test_points = tuple(tests.number("points") for tests in table.tables("tests"))
    if round(sum(test_points) - points, 9) > 0:
        raise table.error("tests", f"their points are part of the question's, which has only {points:g}")
    if isinstance(task, Learner) and task.tests:
        task = replace(task, module=tested_module(table, file))
    shares = {fault: credit.number(fault, most=1) for fault in credit.values}
    limit = _seconds(table, "time_limit", 300)
    shown = set(table.strings("show"))
    if not shown <= set(SECRETS):
        raise table.error("show", f"may list {', '.join(SECRETS)}; students see the other keys anyway")
    if len(shown & {"objective", "order"}) == 1:
        raise table.error("show", "an answer is checked by `objective` and `order` together, so list both or neither")
    title = table.get("title", str, name)
    by_staff = table.choice("argument", ("ignored", "manual"), "ignored") == "manual"
    rubric = read_rubric(table)
    return Question(
        name, kind, title, points, file, task, shares, milestone_points, limit, by_staff, table, test_points, rubric
    )


def _seconds(table: Table, key: str, default: float) -> float:
    seconds = table.number(key, default, most=86_400)
    if not seconds:
        raise table.error(key, "must be more than 0 seconds")
    return seconds


class _Terms:
    """Reads the mathematics of one question, in which a name is of one kind, with one number of indices, throughout."""

    def __init__(self, table: Table, ints: Iterable[str] = ()) -> None:
        self.table = table
        self._declaring = self._readable("given", "require")
        self._others = self._readable("goal", "claim", "objective", "bounds")
        self._declared = declarations_in(self._declaring, self._others)
        self.ints = tuple(dict.fromkeys([*_names(table, "ints"), *ints, *sorted(self._declared.integers)]))
        self.seen: list[Term] = []
        self.given = self.formulas("given")

    def _readable(self, *keys: str) -> tuple[str, ...]:
        texts: list[str] = []
        for key in (key for key in keys if key in self.table.values):
            own = self.table.strings(key) if key in ("given", "require") else (self.table.get(key, str),)
            with self.table.blame(key):
                declarations_in((), own)
            texts += own
        return tuple(texts)

    def _parse(self, table: Table, key: str, text: str, parse: _Parser) -> Term:
        with table.blame(key):
            self.seen.append(parse(text, self.ints, self._declared))
            check_names(self.seen)
        return self.seen[-1]

    def formula(self, key: str, table: Table | None = None) -> Term:
        table = table or self.table
        return self._parse(table, key, table.get(key, str), parse_formula)

    def claim(self, key: str, text: str) -> Term:
        """A formula, or an order of growth."""
        claim = self._parse(self.table, key, text, parse_claim)
        if claim.op == "growth":
            with self.table.blame(key):
                growth_claim(Statement(claim, self.given))
        return claim

    def formulas(self, key: str) -> tuple[Term, ...]:
        return tuple(self._parse(self.table, key, text, parse_formula) for text in self.table.strings(key))

    def term(self, key: str) -> Term | None:
        return self._parse(self.table, key, self.table.get(key, str), parse_term) if key in self.table.values else None

    def order(self, key: str, subject: str) -> tuple[Term | None, Term | None]:
        """A term, and if it is written inside O, Omega, Theta or o, the claim that the subject is of that order."""
        if key not in self.table.values or not _ORDER.match(text := self.table.get(key, str)):
            return self.term(key), None
        claim = self.claim(key, f"{subject} = {text}")
        return growth_claim(Statement(claim, self.given)).scale, claim

    def setting(self) -> Setting:
        setting = Setting(self.given, self.ints, tuple(_lemmas(self.table)), _seconds(self.table, "timeout", 10))
        if not any(term.wide for term in self.seen):
            return setting
        return replace(setting, declaring=self._declaring, other_texts=self._others)


def _names(table: Table, key: str) -> tuple[str, ...]:
    names = table.strings(key)
    for name in names:
        if not name.isidentifier():
            raise table.error(key, f'{name!r} is not a name; write a list such as ["N", "n"]')
    return names


def _free(terms: Iterable[Term | None]) -> set[str]:
    return {name for term in terms if term is not None for name in term.free}


def _lemmas(table: Table) -> Iterable[tuple[str, str]]:
    names = table.strings("lemmas")
    with table.blame("lemmas"):
        own = dict(map(lemma_file, (table.path.parent / name for name in names if not re.fullmatch(ID, name))))
        shipped = library.sources(name for name in names if re.fullmatch(ID, name)) if names else {}
    return (shipped | own).items()


def lemma_file(path: Path) -> tuple[str, str]:
    """The id and the text of an instructor's own lemma."""
    text = proof_text(path)
    return parse_proof(text, str(path)).id, text


def _proof(table: Table, top: Table) -> Proof:
    table.allow(
        (*_COMMON, *_SETTING, "goal", "choose", "using", "require", "milestones", "leaps", "step_limit", "large_steps")
    )
    terms = _Terms(table)
    goal, choose, require = (
        terms.claim("goal", table.get("goal", str)),
        _names(table, "choose"),
        terms.formulas("require"),
    )
    arities = check_names(terms.seen)
    for name in choose:
        if arities.get(name) != 0:
            raise table.error("choose", f"{name} must be a name without indices that the goal or a hypothesis uses")
    if require and not choose:
        raise table.error("require", "is about the parameters in `choose`; other hypotheses go in `given`")
    for given in terms.given:
        if given.free and given.free <= set(choose):
            raise table.error("given", f"{given} limits the student's choice, so it belongs in `require`")
    fixed = _free(given for given in terms.given if given.free.isdisjoint(choose))
    using = _names(table, "using") if "using" in table.values else tuple(sorted(fixed))
    milestones = []
    for milestone in table.tables("milestones"):
        milestone.allow(("claim", "points"))
        milestones.append(terms.formula("claim", milestone))
    review_leaps = table.choice("leaps", ("review", "accept"), "review") == "review"
    most = table.get("step_limit", int, DEFAULT_COST)
    if not 0 < most <= MAX_COST:
        raise table.error("step_limit", f"must be from 1 to {MAX_COST}")
    limit = StepLimit(most, tuple(sorted(table.strings("large_steps"))))
    return Proof(terms.setting(), goal, choose, using, require, tuple(milestones), review_leaps, limit)


def _formula(table: Table, top: Table) -> Formula:
    tuning = "objective" in table.values or "order" in table.values
    own = ("objective", "order", "choose") if tuning else ("answer", "accept", "side", "bounds")
    withheld = ("choose",) if top.get("student_copy", bool, False) else ()  # its objective may be left out
    table.allow((*_COMMON, *_SETTING, "name", "using", "require", *own, *withheld))
    terms = _Terms(table)
    if "choose" in table.values and ("name" in table.values or not table.strings("choose")):
        raise table.error("choose", "takes the place of `name`, and lists all the parameters")
    names = _names(table, "choose") or (table.get("name", str),)
    name, require = names[0], terms.formulas("require")
    if not name.isidentifier():
        raise table.error("name", "must be the name of what is asked for, such as eta")
    if spoken := sorted(_free(terms.given).intersection(names)):
        raise table.error("given", f"must not speak of {spoken[0]}; what the answer has to meet goes in `require`")
    (answer, of_the_answer), bounds, objective = (
        terms.order("answer", name),
        terms.term("bounds"),
        terms.term("objective"),
    )
    for key in ("objective", "order") if tuning else () if top.get("student_copy", bool, False) else ("answer",):
        table.get(key, str)
    order, of_the_objective = terms.order("order", f"({table.get('objective', str, '')})")
    for each in names:
        if objective is not None and each not in objective.free:
            raise table.error("objective", f"does not depend on {each}")
        if order is not None and each in order.free:
            raise table.error("order", f"must not depend on {each}")
    if of_the_answer and table.values.get("accept") == "equal":
        raise table.error("accept", "an answer that is an order of growth is met up to a constant, so leave this out")
    # The default does not look at the answer, so that it is the same in the student's copy.
    usable = (_free([*terms.given, objective, order]) | set(terms.ints)) - _free([bounds])
    using = _names(table, "using") if "using" in table.values else tuple(sorted(usable - set(names)))
    if answer is not None and (extra := sorted(answer.free - set(using))):
        raise table.error("answer", f"uses {', '.join(extra)}; list all the names that an answer may use in `using`")
    accept = table.choice("accept", ("equal", "looser", "constant"), "constant" if of_the_answer else "equal")
    is_omega = of_the_answer and growth_claim(Statement(of_the_answer, terms.given)).order == "Omega"
    lower = table.choice("side", ("upper", "lower"), "lower" if is_omega else "upper") == "lower"
    task = Formula(terms.setting(), name, using, require, answer, accept, lower, bounds, objective, order)
    return replace(task, growth=of_the_answer or of_the_objective, further=names[1:])


def _learner(table: Table, top: Table) -> Learner:
    table.allow((*_COMMON, "problem", "conform", "tests"))
    if top.get("seed", int, 0) < 0:
        raise top.error("seed", "must be 0 or more")
    (problem, theorem), conform = read_problem(table), table.get("conform", bool, False)
    tests = read_tests(table, _handout(top), top.get("student_copy", bool, False)) if "tests" in table.values else ()
    task = Learner(problem, conform, top.get("seed", int, 0), _names(top, "imports"), tests, theorem=theorem)
    if theorem and conform and (reason := problem_of(task).without_a_standard):
        raise table.error("conform", f"there is nothing to conform to: {reason}")
    return task


def _manual(table: Table, top: Table) -> Manual:
    table.allow(("id", "kind", "title", "points", "file", "rubric"))
    return Manual()


def _counterexample(table: Table, top: Table) -> Refutation | GameTask:
    if "problem" not in table.values and "force" not in table.values:
        table.allow((*_COMMON, "claim", "given", "ints"))
        terms = _Terms(table)
        claim = terms.formula("claim")
        return Refutation(terms.setting(), claim)
    table.allow((*_COMMON, "problem", "force", "given"))
    problem = table.choice("problem", problems.names())
    with table.blame("problem"):
        names = notation(problem).names
    terms = _Terms(table, notation(problem).integers)
    force = terms.formula("force")
    for key, formulas in (("given", terms.given), ("force", [force])):
        if extra := sorted(_free(formulas) - set(names)):
            raise table.error(key, f"a game of {problem} has no {extra[0]}; it has {', '.join(names)}")
    return GameTask(terms.setting(), problem, force)


_READERS: dict[str, tuple[Callable[[Table, Table], Task], str]] = {
    "proof": (_proof, ".tex"),
    "formula": (_formula, ".txt"),
    "learner": (_learner, ".py"),
    "counterexample": (_counterexample, ".txt"),
    "manual": (_manual, ".tex"),
}
