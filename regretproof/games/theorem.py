"""A theorem as a game evaluates it: its hypotheses, its definitions in the core, and the shape of each name."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.core_forms import CoreForms, is_about_laws
from regretproof.games.evaluation import Evaluation, GameTable, Values
from regretproof.games.private_coins import private_names
from regretproof.games.reading import Span, lags, read_by, spans_of
from regretproof.language.plain.attackline import AttackLine
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    ONE,
    Term,
    app,
    at,
    conjunction,
    conjuncts,
    quantified,
    quantifiers,
    subterms,
    var,
)
from regretproof.prover.instances.narrowing import OutOfReachError
from regretproof.prover.kernel.wide.definitions import is_draw, wide_head
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.clauses import Definitions, clauses_of, definitions_of, offset

EXPECTED = "%expected"  # the name under which the prediction's definition is evaluated on the learner's predictions
_MOMENTS, _CHANCES = ("E", "Var", "E-given", "Var-given"), ("Pr", "Pr-given")


class PlayedTheorem:
    """`definitions` has neither the draws nor the definition of the prediction, whose place the learner takes."""

    def __init__(self, proof: ProofFile, line: AttackLine) -> None:
        self.proof, self.line = proof, line
        self.horizon, self.prediction = line.horizon.name, line.prediction.name
        self._definitions: dict[object, Definitions] = {}
        self._spans: dict[str, tuple[Span, ...]] = {}
        self._origins: dict[str, tuple[int, ...]] = {}  # those that are the same in every game
        # A cited fact is about the algorithm, and says nothing of what the opponent may do.
        hypotheses = [part for formula in proof.formulas("assume") for part in conjuncts(formula)]
        definitions, self.claim = proof.formulas("define"), proof.statement.claim
        _check_averages(hypotheses)
        self._private = private_names(line, self.claim, hypotheses, definitions)
        if self._private:
            hypotheses = [each for each in hypotheses if self._private.isdisjoint(each.free)]
            unplayed = {*self._private, self.prediction}
            definitions = tuple(each for each in definitions if wide_head(each).name not in unplayed)
        self.forms = CoreForms(Statement(self.claim, tuple(hypotheses), definitions))
        draws = [quantifiers(each)[1] for each in (*hypotheses, *definitions) if is_draw(each)]
        self.draws = {
            draw.args[0].name: self._drawn_from(draw) for draw in draws if draw.args[0].name != self.prediction
        }
        self._own_law = [self._drawn_from(draw) for draw in draws if draw.args[0].name == self.prediction]
        own = [each for each in definitions if wide_head(each).name == self.prediction]
        self.defines_the_prediction = bool(own or self._private)
        self.own_definitions = tuple(own)
        self.description: tuple[Term, ...] = ()  # hypotheses that take the place of a definition
        passed = {name for term in (*line.arguments, *line.shown) for name in term.free}
        if not self.defines_the_prediction and self.prediction not in passed and self._is_described(hypotheses):
            self.defines_the_prediction = True
            self.description = tuple(each for each in hypotheses if self.prediction in each.free)
            hypotheses = [each for each in hypotheses if self.prediction not in each.free]
        self.hypotheses = tuple(hypotheses)
        self.definitions = tuple(each for each in definitions if each not in own and not is_draw(each))
        self.in_expectation = is_about_laws(conjunction([self.claim, *self.needed(self.claim.free)]))
        self._unevaluated: dict[str, str] = {}  # why a defined name has no value in a game
        self._equations = tuple(clause for each in self.definitions for clause in self._clauses(each))
        self._own_equations = tuple(clause for each in own if not is_draw(each) for clause in self._clauses(each))
        self._expected = tuple(map(_renamed, self._own_equations))
        self.judged = {each: self.forms.of(each) for each in hypotheses if self.is_judged(each)}
        self.legal = self.forms.of(line.legal)
        self.claimed = self.without_averages([self.claim, *self.needed(self.claim.free)])
        rounds = [(line.round, ONE, line.horizon)]
        calls = [
            term
            for term in (*line.arguments, *line.shown, *line.told, *self.draws.values())
            if term.op not in ("row", "region")
        ]
        self._formulas = [
            *self.claimed,
            *self.without_averages([quantified(rounds, app("=", term, term)) for term in calls]),
            quantified(rounds, self.legal),
            *self._own_equations,
            *self._equations,
        ]

    def _is_described(self, hypotheses: list[Term]) -> bool:
        """Whether an equation ties the prediction to a defined name, as one ties a stationary law to its matrix."""
        defined = {wide_head(each).name for each in self.proof.formulas("define")}
        equations = [part for part in subterms(*hypotheses) if part.op == "=" and self.prediction in part.free]
        return any(not defined.isdisjoint(equation.free) for equation in equations)

    def _drawn_from(self, draw: Term) -> Term:
        drawn, law, _ = draw.args
        if len(drawn.args) != 1 or drawn.args[0].op != "var":
            raise InputError(f"the referee makes one draw a round, such as A[t] ~ p[t], and cannot make {draw}")
        return law.replacing(drawn.args[0], self.line.round)

    def needed(self, names: Iterable[str]) -> list[Term]:
        """The definitions on which these names rest."""
        reached = read_by(map(var, names), self.definitions)
        return [each for each in self.definitions if wide_head(each).name in reached]

    def _clauses(self, definition: Term) -> list[Term]:
        try:
            return [] if self.forms.defines_a_function(definition) else self.forms.clauses(definition)
        except OutOfReachError as error:
            self._unevaluated[wide_head(definition).name] = str(error)
            return []

    def is_judged(self, hypothesis: Term) -> bool:
        if is_about_laws(conjunction([hypothesis, *self.needed(hypothesis.free)])):
            return False
        return hypothesis.op != "function" and not self.forms.defines_a_function(hypothesis)

    def without_averages(self, terms: Iterable[Term]) -> list[Term]:
        """These terms in the core, with what each average is taken of in the place of that average."""

        def played(term: Term) -> Term:
            if term.op in (*_MOMENTS, "surely"):
                return played(term.args[0])
            if term.op in _CHANCES:
                return app("if", played(term.args[0]), 1, 0)
            return term.with_args(map(played, term.args)) if is_about_laws(term) else term

        return [self.forms.of(played(term)) for term in terms if not self.forms.defines_a_function(term)]

    def spans(self, name: str) -> tuple[Span, ...]:
        """The first and the last value of each index of a name."""
        if name not in self._spans:
            clauses = definitions_of((*self._equations, *self._own_equations)).clauses.get(name, [])
            targets = [quantified(clause.ranges, app("=", clause.target, 0)) for clause in clauses]
            sources = [spans_of(name, each) for each in (targets, self.judged.values(), self._formulas)]
            found = [next(filter(None, axis), None) for axis in zip(*filter(None, sources), strict=True)]
            if None in found:
                raise InputError(f"no hypothesis gives index {found.index(None) + 1} of {name} a range such as 1..N")
            spans = list(filter(None, found))
            starts = [clause.target.args[0] for clause in clauses if spans and clause.target.args[0].op == "num"]
            if starts and spans[0][0].op == "num":  # as for S[0] = 0, beside S[t] for t in 1..n
                spans[0] = min(spans[0][0], *starts, key=lambda first: first.value), spans[0][1]
            self._spans[name] = tuple(spans)
        return self._spans[name]

    def is_integer(self, name: str) -> bool:
        return name in self._integers

    @cached_property
    def _integers(self) -> set[str]:
        free = conjunction(self.proof.statement.formulas).free
        declared = {
            name for name in free for part in self._mentions(name) if part.op == "set" or part.drawn and part.integer
        }
        return declared | self.proof.ints

    def _mentions(self, name: str) -> list[Term]:
        return [part for part in subterms(*self.proof.statement.formulas) if part.name == name]

    def lags(self, terms: Iterable[Term]) -> dict[str, float]:
        """See `reading.lags`. The prediction's definition is not followed."""
        return lags(terms, self.line.round.name, definitions_of(self._equations))

    def defined(self, given: Collection[str], further: Sequence[Term] = ()) -> Definitions:
        """The definitions of the names that are not given, the prediction's too."""
        key = frozenset(given), tuple(further)
        if key not in self._definitions:
            equations = (*self._equations, *self._own_equations, *self._expected, *further)
            kept = [each for each in equations if quantifiers(each)[1].args[0].name not in given]
            self._definitions[key] = definitions_of(tuple(kept))
        return self._definitions[key]

    def origin(self, name: str, values: Values) -> tuple[int, ...]:
        """The value of each index at position 0 of the name's array."""
        if name in self._origins:
            return self._origins[name]
        if name == self.prediction:
            self._origins[name] = 1 + offset(self.line.prediction.args[0])[1], *[1] * (len(self.spans(name)) - 1)
            return self._origins[name]
        spans = self.spans(name) if name not in self.draws else ((ONE, ONE),)
        if all(first.op == "num" for first, _ in spans):
            self._origins[name] = tuple([first.value.numerator for first, _ in spans])
            return self._origins[name]
        numbers = {name: value for name, value in values.items() if not np.ndim(value)}
        return tuple(int(self._number(first, numbers)) for first, _ in spans)

    def evaluation(self, values: Values, further: Sequence[Term] = ()) -> Evaluation:
        """Of terms in the core. `further` are definitions in the core."""
        arrays = zip(values, map(np.asarray, values.values()), strict=True)
        tables = [(name, GameTable(x, self.origin(name, values) if x.ndim else ())) for name, x in arrays]
        return Evaluation(self.defined(values, further), tables, {self.prediction: EXPECTED})

    @quiet
    def _number(self, term: Term, values: Values) -> Array:
        return self.evaluation(values).value(self.forms.of(term))

    def _lengths(self, spans: Iterable[Span], values: Values) -> tuple[int, ...]:
        def end(term: Term) -> int:
            return int(
                term.value.numerator if term.op == "num" else values.get(term.name) or self._number(term, values)
            )

        return tuple(max(end(last) - end(first) + 1, 0) for first, last in spans)

    def shape(self, name: str, values: Values) -> tuple[int, ...]:
        return self._lengths(self.spans(name), values)

    def tabulated(self, values: Values, skip: Collection[str]) -> Values:
        """The values, with those of the defined names that the claim needs and that do not rest on these names."""
        uses = self.defined(values).uses
        return values | self.tables_of(
            [x for x in self._read_by_claim if x in uses and uses[x].isdisjoint(skip)], values
        )

    @cached_property
    def _read_by_claim(self) -> list[str]:
        return list(self.lags(self.claimed))

    @quiet
    def tables_of(self, names: Iterable[str], values: Values) -> Values:
        """Of those defined names whose ranges are known."""
        evaluation, found = self.evaluation(values), {}
        for name in names:
            with suppress(InputError):
                ranges = [(var(f"%axis{k}", integer=True), *span) for k, span in enumerate(self.spans(name))]
                entry = at(name, *[index for index, _, _ in ranges]) if ranges else var(name)
                found[name] = evaluation.value(entry, ranges)
        return found


def _check_averages(hypotheses: Iterable[Term]) -> None:
    """The mean of a constant is no law, so the opponent would neither draw the name nor keep to the hypothesis."""
    for part in subterms(*hypotheses):
        if part.op in (*_MOMENTS, *_CHANCES) and not part.args[0].random:
            names = [each.name for each in subterms(part.args[0]) if each.name and each.indices] or part.args[0].free
            raise InputError(f"nothing in {part} is random; declare it, as with `random({min(names, default='X')})`")


def _renamed(equation: Term) -> Term:
    ranges, _ = quantifiers(equation)
    [clause] = clauses_of(equation)
    return quantified(ranges, app("=", at(EXPECTED, *clause.target.args), clause.body))
