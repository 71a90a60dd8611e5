"""Replaying a transcript. It is never believed: each row is a call of the kernel, with arguments of checked types."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from regretproof.logic.statement import Statement
from regretproof.logic.terms import FORMULAS, Lambda, Term, num
from regretproof.prover.kernel import rules
from regretproof.prover.kernel.rules import Call, Theorem
from regretproof.prover.kernel.wide import lemmas
from regretproof.prover.kernel.wide import rules as wide
from regretproof.prover.kernel.wide.conditioning import conditioned
from regretproof.prover.kernel.wide.growth import conclude_growth
from regretproof.prover.stored.transcripts import ProofTranscript, TermRow

# z3's steps for one deduction. That is far more than a search allows, so the time limit that goes with it is far off.
REPLAY_EFFORT = 10**7
MAX_TERM_SIZE = 1_000_000  # nodes, with a shared part counted each time
MAX_DIGITS = 100_000
_REMEMBERED = 200_000  # rule applications
_NUMBER = re.compile(r"-?[0-9]+(/[0-9]+)?")

_Terms = Sequence[Term]
_applied: dict[tuple[Call, tuple[Theorem, ...]], Theorem] = {}


class ReplayError(Exception):
    """A transcript is no proof."""


def fraction(text: str) -> Fraction:
    if len(text) > MAX_DIGITS or not _NUMBER.fullmatch(text):
        raise ValueError(f"a number must be like -3/4, with at most {MAX_DIGITS} digits")
    return Fraction(text)


def _item(table: Sequence[Any], place: object) -> Any:
    if not isinstance(place, int) or not -len(table) <= place < len(table):
        raise ValueError("a reference leads to no earlier row")
    return table[place]


def _built(row: TermRow, terms: _Terms) -> Term:
    if row.op == "num":
        return num(fraction(row.text))
    args = tuple([_item(terms, place) for place in row.args])
    term = Term(row.op, args, row.text, integer=row.integer, drawn=row.drawn)
    if term.size > MAX_TERM_SIZE:
        raise ValueError(f"a term may have at most {MAX_TERM_SIZE} symbols")
    return term


# Each kind of argument, read from a row.


def _term(data: Any, terms: _Terms) -> Term:
    term: Term = _item(terms, data)
    return term


def _formula(data: Any, terms: _Terms) -> Term:
    if _term(data, terms).op not in FORMULAS:
        raise ValueError("a number stands where a formula is needed")
    return _term(data, terms)


def _variable(data: Any, terms: _Terms) -> Term:
    if _term(data, terms).op != "var" or _term(data, terms).drawn:
        raise ValueError("a variable is needed")
    return _term(data, terms)


def _formulas(data: Any, terms: _Terms) -> tuple[Term, ...]:
    return tuple(_formula(place, terms) for place in data)


def _terms(data: Any, terms: _Terms) -> tuple[Term, ...]:
    return tuple(_term(place, terms) for place in data)


def _word(data: Any, terms: _Terms) -> str:
    if not isinstance(data, str):
        raise ValueError("a word is needed")
    return data


def _words(data: Any, terms: _Terms) -> tuple[str, ...]:
    return tuple(_word(each, terms) for each in data)


def _count(data: Any, terms: _Terms) -> int:
    if not isinstance(data, int):
        raise ValueError("a whole number is needed")
    return data


def _value(data: Any, terms: _Terms) -> Term | Lambda:
    if isinstance(data, int):
        return _term(data, terms)
    indices, body = data
    return Lambda(tuple(_variable(index, terms) for index in indices), _term(body, terms))


def _values(data: Any, terms: _Terms) -> tuple[tuple[str, Term | Lambda], ...]:
    return tuple((_word(name, terms), _value(value, terms)) for name, value in data)


def _box(data: Any, terms: _Terms) -> tuple[tuple[Term, tuple[Fraction, Fraction]], ...]:
    return tuple((_variable(x, terms), (fraction(str(low)), fraction(str(high)))) for x, (low, high) in data)


def _statement(data: Any, terms: _Terms) -> Statement:
    claim, hypotheses, definitions = data
    return Statement(_formula(claim, terms), _formulas(hypotheses, terms), _formulas(definitions, terms))


# All that a transcript can call. For each rule: the kinds of its arguments, and where its premises go among them.
RULES: dict[str, tuple[tuple[Callable[[Any, _Terms], Any], ...], Callable[..., Theorem | None]]] = {
    "assume": ((_formula,), rules.assume),
    "discharge": ((_formula,), rules.discharge),
    "axiom": ((_word, _values), lambda name, values: rules.axiom(name, **dict(values))),
    "instantiate": ((_values,), lambda values, theorem: rules.instantiate(theorem, dict(values))),
    "deduce": ((_formula, _word), lambda goal, method, *known: rules.deduce(goal, known, method, REPLAY_EFFORT)),
    "apply": ((), rules.apply),
    "generalise": ((_variable, _term, _term), rules.generalise),
    "specialise": ((_term,), lambda value, theorem: rules.specialise(theorem, value)),
    "induction": ((_formula,), rules.induction),
    "same": ((_term,), rules.same),
    "rewrite": ((_term,), lambda shape, equation, *steps: rules.rewrite(equation, shape, steps)),
    "termwise": ((_word,), rules.termwise),
    "increasing": ((_term, _variable, _term, _term, _word), rules.increasing),
    "on_box": ((_term, _box, _count), lambda term, box, pieces: rules.on_box(term, dict(box), pieces)),
    "forget": ((_formulas,), lambda definitions, theorem: rules.forget(theorem, definitions)),
    "conclude": ((_statement,), lambda statement, *proofs: rules.conclude(statement, proofs)),
    "suppose": ((_formula,), wide.suppose),
    "withdraw": ((_formula,), wide.withdraw),
    "detach": ((), wide.detach),
    "for_every": ((_variable, _term, _term), wide.for_every),
    "put": ((_values,), lambda values, theorem: wide.put(theorem, dict(values))),
    "law": ((_word, _terms), lambda name, terms: wide.law(name, *terms)),
    "lift": ((_formula,), wide.lift),
    "forget_wide": ((_formulas,), lambda definitions, theorem: wide.forget_wide(theorem, definitions)),
    "conclude_wide": ((_statement,), lambda statement, *proofs: wide.conclude_wide(statement, proofs)),
    "conclude_growth": ((_statement, _term, _term, _term), conclude_growth),
    "on_every_space": ((), lemmas.on_every_space),
    "conditioned": ((_term, _words, _formula, _formulas), lambda *given: conditioned(given[-1], *given[:-1])),
}


def applied(call: Call, premises: Sequence[Theorem]) -> Theorem:
    """The kernel's answer to the call. It is memoised, since the steps of a file share many of their facts."""
    known = _applied.get((call, tuple(premises)))
    if known is not None:
        return known
    theorem = RULES[str(call[0])][1](*call[1:], *premises)
    if theorem is None:
        raise ValueError("the kernel could not confirm it")
    return remembered(theorem)


def remembered(theorem: Theorem) -> Theorem:
    """Keep a theorem as the answer to the call that made it."""
    if len(_applied) > _REMEMBERED:
        _applied.clear()
    return _applied.setdefault((theorem.call, theorem.premises), theorem)


def supposed(formula: Term) -> Theorem:
    """The formula as a hypothesis, by whichever rule takes it."""
    return applied(("suppose" if formula.wide else "assume", formula), ())


def replay(
    proof: ProofTranscript, supplied: Sequence[Theorem] = (), tick: Callable[[], None] = lambda: None
) -> list[Theorem]:
    """The transcript's results. The caller must still check that they are the theorems that it wants."""
    terms: list[Term] = []
    theorems, place = list(supplied), "its terms"
    try:
        for term in proof.terms:
            terms.append(_built(term, terms))
        for number, row in enumerate(proof.rules):
            place = f"rule application {number}"
            tick()
            if row.rule not in RULES:
                raise ValueError(f"the kernel has no rule {row.rule[:40]!a}")
            arguments = [read(data, terms) for read, data in zip(RULES[row.rule][0], row.arguments, strict=True)]
            theorems.append(applied((row.rule, *arguments), [_item(theorems, premise) for premise in row.premises]))
        place = "its results"
        return [_item(theorems, result) for result in proof.results]
    except Exception as error:  # rows that are made up can fail anywhere in the kernel, and in any way
        raise ReplayError(f"the proof fails at {place}: {str(error) or type(error).__name__}") from error
