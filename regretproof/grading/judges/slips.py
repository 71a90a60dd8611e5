"""The small change that makes a false step true: `<=` for `<` or `=`, or one index put right."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from regretproof.grading.judges.asking import ask
from regretproof.grading.questions import Setting
from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, TRUE, Term, conjunction, implies, subterms
from regretproof.prover.sizing.arguments import Assertion

MAX_TRIED = 40
SECONDS = 2  # for one of them
_WEAKER = {"<": ("<=",), ">": (">=",), "=": ("<=", ">=")}


def repairs(line: Assertion, problem: Statement, setting: Setting) -> Iterator[Assertion]:
    """Each is proved from the givens."""
    brief = replace(setting, timeout=min(setting.timeout, SECONDS))
    sizes = [part for part in subterms(problem.claim, *problem.hypotheses) if _is_size(part, problem)]
    for formula in islice(dict.fromkeys([*_weakened(line.formula), *_reindexed(line.formula, sizes)]), MAX_TRIED):
        claim = implies(conjunction(line.assumptions), formula)
        if normal(claim) is not TRUE and ask(brief, claim, problem.hypotheses, problem.definitions).status == "proved":
            yield Assertion(formula, line.assumptions)


def _is_size(part: Term, problem: Statement) -> bool:
    return part.op == "var" and part.integer and any(part.name in t.free for t in (problem.claim, *problem.hypotheses))


def _weakened(formula: Term) -> list[Term]:
    if formula.op == "forall":
        return [formula.with_body(body) for body in _weakened(formula.body)]
    return [Term(op, formula.args) for op in _WEAKER.get(formula.op, ())]


def _reindexed(term: Term, letters: list[Term]) -> Iterator[Term]:
    """The term with one index or one end of a range off by one, or with another letter in it."""
    for place, arg in enumerate(term.args):
        is_end = term.op in BINDERS and arg is not term.index and place < len(term.args) - 1
        if is_end or term.op == "at":
            options = [normal(arg + 1), normal(arg - 1), *[letter for letter in letters if arg.op == "var"]]
        elif term.op in BINDERS:
            options = list(_reindexed(arg, [term.index, *letters])) if arg is term.body else []
        else:
            options = list(_reindexed(arg, letters))
        for option in options:
            if option is not arg:
                yield term.with_args((*term.args[:place], option, *term.args[place + 1 :]))
