"""What `proofread`, `check` and the grader found, as marked steps."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup, escape

from regretproof.grading.outcome import Outcome
from regretproof.language.latex.open_symbols import as_written
from regretproof.logic.statement import Point
from regretproof.logic.terms import Term, subterms
from regretproof.prover.derivation.steps import DerivationResult, JudgedStep
from regretproof.prover.numeric.points import describe
from regretproof.prover.proofreading.running import JudgedLine
from regretproof.reports.annotated.marks import Ground, MarkedStep
from regretproof.reports.formulas import formula


def of_proofreading(judged: JudgedLine) -> MarkedStep:
    line, verdict, premises = judged
    reading, found, repair = verdict.formula or line.formula, verdict.counterexample, verdict.repair
    grounds = [Ground(_shown(premise.formula), premise.line, premise.is_repaired) for premise in premises]
    grounds += [Ground(_shown(condition)) for condition in verdict.conditions]
    grounds += [Ground(escape(proviso)) for proviso in verdict.provisos]
    return MarkedStep(
        line.place.line,
        line.place.column,
        verdict.status,
        _shown(reading) if reading else line.source,
        _without_the_formula(verdict.message),
        tuple(grounds),
        _failure(found.point, found.instance) if found else (),
        repair.change if repair else "",
        _shown(repair.formula) if repair else "",
        line.place.file,
    )


def of_check(result: DerivationResult) -> list[MarkedStep]:
    def marked(judged: JudgedStep, status: str) -> MarkedStep:
        step, repair, is_settled = judged.step, judged.repair, status in ("proved", "assumed")
        found = judged.doubted or judged.verdict
        return MarkedStep(
            step.line,
            step.column,
            status if judged.formula else "unread",
            _shown(judged.formula) if judged.formula else step.source,
            "" if is_settled else _without_the_formula(judged.message),
            counterexample=() if is_settled else _failure(found.counterexample, found.instance),
            repair=repair.change if repair else "",
            repaired=_shown(repair.formula) if repair else "",
        )

    steps = [marked(each, each.status) for each in (*result.steps, *result.remarks)]
    return steps + [marked(each, "assumed") for each in result.assumptions]


def of_feedback(outcome: Outcome) -> list[MarkedStep]:
    """A step's MathML is our own typesetting of the parsed term, never the student's text."""
    return [
        MarkedStep(
            step.line,
            step.column,
            outcome.status_of(step),
            Markup('<div class="formula">{}</div>').format(Markup(step.mathml)) if step.mathml else "",
            _without_the_formula(step.message),
            counterexample=(step.counterexample,) if step.counterexample else (),
            repair=step.repair,
            needs_a_look=outcome.doubts(step),
        )
        for step in outcome.steps
    ]


@lru_cache(maxsize=8192)  # most of a text is the same after a save
def _shown(term: Term) -> str:
    """Typeset, unless a name stands for a whole term, which only the plain syntax spells out."""
    if all(part.name.replace("_", "").isalnum() for part in subterms(term) if part.name):
        return formula(term)
    return as_written(term)


def _without_the_formula(message: str) -> str:
    """The note shows the step and its place already."""
    return re.sub(r"(^|(?<=\())in [^;]*, (?=the left side is)|^line \d+(, column \d+)?: ", "", message)


def _failure(point: Point | None, instance: Sequence[str]) -> tuple[str, ...]:
    return () if point is None else (describe(point) or "an instance with no constants", *instance)
