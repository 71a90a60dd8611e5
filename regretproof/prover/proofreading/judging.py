"""The verdict on one line, in a worker. `follows` is the kernel's word, and `suspect` needs a counterexample."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from regretproof.logic.statement import Counterexample, Statement
from regretproof.logic.terms import FALSE, Term, conjuncts, subterms
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.instances.refuting import example, refute
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.lowering import FINITE, lowered
from regretproof.prover.kernel.wide.plainness import is_plain
from regretproof.prover.kernel.wide.rules import suppose
from regretproof.prover.numeric.refute import seems_to_follow
from regretproof.prover.proofreading import conditions
from regretproof.prover.proofreading.lines import LineTask, LineVerdict, Repair
from regretproof.prover.proofreading.repairs import candidates
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.search.engine.session import Session
from regretproof.prover.wide.goals import prove
from regretproof.prover.wide.knowledge import MISFITS, Knowledge, WideSearch

_EFFORT = 4
_NEAREST = 2  # earlier lines, besides definitions, that are tried before all of them are
_MAX_REPAIRS = 200


@dataclass(frozen=True)
class _Setting:
    """What a line is judged from."""

    premises: tuple[Term, ...]
    conditions: tuple[Term, ...]

    def statement(self, claim: Term) -> Statement:
        return Statement(claim, (*self.conditions, *self.premises))


def _setting(task: LineTask, formula: Term, premises: Sequence[Term], **kinds: bool) -> _Setting:
    formulas = [formula, *premises]
    names = frozenset[str]().union(*[each.free for each in formulas])
    ranges = [each for each in task.ranges if each.args[0].args[1].name in names]
    supposed = [*conditions.signs([*formulas, *ranges], **kinds), *ranges, *conditions.domains(formulas)]
    return _Setting(tuple(premises), tuple(dict.fromkeys(supposed)))


def _looks_true(statement: Statement) -> bool | None:
    """At sample points. None if there are none."""
    with suppress(*MISFITS, *GAVE_UP):
        claim, *given = parts = [lowered(each, True) for each in (statement.claim, *statement.hypotheses)]
        if any(part.unknowns for part in parts):
            return None
        facts = [fact for part in parts for fact in part.facts] + [f for part in given for f in conjuncts(part.formula)]
        return seems_to_follow(Statement(claim.formula, tuple(dict.fromkeys(facts))))
    return None


class _LineJudge:
    def __init__(self, task: LineTask, seconds: float, lemmas: Callable[[], Sequence[Lemma]]) -> None:
        self._task, self._seconds, self._lemmas = task, seconds, lemmas
        self._deadline = time.monotonic() + seconds
        self._is_undecided = False  # some reading held at the samples, and was not proved

    def _share(self, part: float) -> float:
        return max(0.0, min(part * self._seconds, self._deadline - time.monotonic()))

    def verdict(self) -> LineVerdict:
        task = self._task
        if any(part.op in ORDERS for part in subterms(task.formula)):
            return LineVerdict("unknown", message="the text does not say on what the constant may depend")
        for formula in (task.formula, *task.others):
            if found := self._follows(formula):
                return found
        if self._is_undecided:
            return LineVerdict("unknown", message="it held at the points that were tried, and no proof was found")
        if task.doubt:
            return LineVerdict("unknown", message=f"it does not follow from the lines before it, and {task.doubt}")
        return self._suspected() or LineVerdict("unknown", message="it does not follow from the lines that were read")

    def _settings(self, formula: Term) -> Iterator[_Setting]:
        """The weakest first."""
        task = self._task
        choices = dict.fromkeys([(), task.premises[: task.definitions + _NEAREST], task.premises])
        settings = [_setting(task, formula, premises) for premises in choices]
        settings += [_setting(task, formula, premises, small=True) for premises in dict.fromkeys([(), task.premises])]
        yield from dict.fromkeys(settings)

    def _follows(self, formula: Term, share: float = 0.3) -> LineVerdict | None:
        tries = 0
        for setting in self._settings(formula):
            if tries == 2 or not self._share(1):
                self._is_undecided = True
                break
            statement = setting.statement(formula)
            if (guess := _looks_true(statement)) is False:
                continue
            tries += 1
            if theorem := self._proof(statement, self._share(share if guess else share / 2)):
                used = [tuple(each for each in group if each in theorem.hypotheses) for group in vars(setting).values()]
                needed = [*conditions.domains([formula, *used[0]]), *used[1]]
                if self._can_all_hold([*needed, *used[0]]):
                    return LineVerdict("follows", formula, used[0], tuple(dict.fromkeys(needed)))
            self._is_undecided |= bool(guess)
        return None

    def _proof(self, statement: Statement, seconds: float) -> Theorem | None:
        search = WideSearch(Session(time.monotonic() + seconds, self._lemmas), prove)
        given = [*statement.hypotheses, *([FINITE] if is_plain(statement) else [])]
        with suppress(*GAVE_UP, *MISFITS):
            return Knowledge(search, ()).knowing(map(suppose, given)).prove(statement.claim, _EFFORT)
        return None

    def _can_all_hold(self, formulas: Sequence[Term]) -> bool:
        return not formulas or example(Statement(FALSE, tuple(formulas)), 0.3 * self._seconds) is not None

    def _counterexample(self, formula: Term, **kinds: bool) -> Counterexample | None:
        statement = _setting(self._task, formula, self._task.premises, **kinds).statement(formula)
        found = refute(statement, self._share(0.15), quick=True, is_defined=True)
        return found if found and found.status == "refuted" else None

    def _suspected(self) -> LineVerdict | None:
        """It must fail however the unwritten signs are filled in, and a small change must mend it."""
        task = self._task
        repair = self._repair() if task.formula.free else None
        if repair is None and task.formula.free:
            return None
        if (found := self._counterexample(task.formula)) is None:
            return None
        for kinds in ({"all_positive": True}, {"all_positive": True, "small": True}):
            if _looks_true(_setting(task, task.formula, task.premises, **kinds).statement(task.formula)):
                return None
        return LineVerdict("suspect", task.formula, counterexample=found, repair=repair, message=found.explanation)

    def _repair(self) -> Repair | None:
        for repair in islice(candidates(self._task.formula), _MAX_REPAIRS):
            if self._share(1) and self._follows(repair.formula, share=0.2):
                return repair
        return None


def judge(task: LineTask, seconds: float, lemmas: Callable[[], Sequence[Lemma]]) -> LineVerdict:
    return _LineJudge(task, seconds, lemmas).verdict()
