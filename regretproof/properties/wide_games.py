"""A wide theorem with an `attack` line. Its vectors and sets are written entry by entry, to be evaluated on games."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar

from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_statement
from regretproof.language.plain.prooffile import Line, ProofFile
from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, SortError, Term, conjunction, quantified, transform
from regretproof.properties.attack import Attack
from regretproof.properties.closeness import inequalities
from regretproof.properties.findings import BoundCurve, SearchResult, Violation, broken
from regretproof.properties.game_search import GameSearch
from regretproof.properties.instance_search import InstanceSearch
from regretproof.properties.mean_search import ClaimOnTheMean
from regretproof.properties.signs import fair_signs
from regretproof.prover.instances import entries
from regretproof.prover.instances.functions.equations import function_equations
from regretproof.prover.instances.narrowing import Instance, OutOfReachError
from regretproof.prover.instances.showing import UNSETTLED, why_false, why_undefined
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.wide.definitions import is_draw, wide_head
from regretproof.prover.numeric.exact import Exact, source_of
from regretproof.schema.witnesses import AuditWitness, TheoremWitness

_TESTED = ("cite", "have", "show")
_T = TypeVar("_T")


class WideGameSearch:
    """A line that rests on an unknown law, or on a function that the attack does not give, gets instances instead."""

    def __init__(self, proof: ProofFile, attack: Attack, learner: Callable[..., Any] | None = None) -> None:
        self.proof, whole = proof, proof
        proof = replace(proof, lines=attack.playable(proof))
        own, facts = function_equations(proof.statement.definitions), _facts(attack)
        if not own.keys().isdisjoint(function_equations(facts)):  # the theorem means another function by that name
            facts = ()
        self._functions = function_equations(facts) | own
        met = set(map(str, facts))
        open_lines = [line for line in proof.lines if str(line.formula) not in met]
        names = [wide_head(clause).name for clause in proof.statement.definitions if not is_draw(clause)]
        self._signs = fair_signs(proof.statement.hypotheses, names)
        hypotheses = [line for line in open_lines if line.kind == "assume"]
        definitions = [line for line in open_lines if line.kind == "define" and not self._defines_a_function(line)]
        self._lost: dict[str, Line] = {}  # the defined names that have no value in a game
        for _ in definitions:
            self._lost |= {wide_head(line.formula).name: line for line in definitions if not self._is_concrete(line)}
        is_met = all(map(self._is_concrete, hypotheses))
        played = [line for line in proof.lines if line.kind in _TESTED and is_met and self._is_concrete(line)]
        numbers = {line.number for line in played}
        rest = [line for line in whole.lines if line.kind in ("have", "show") and line.number not in numbers]
        self.instances = InstanceSearch(whole, rest)
        hypotheses, definitions = [list(filter(self._is_concrete, each)) for each in (hypotheses, definitions)]
        self.games = GameSearch(self._in_core(hypotheses, definitions, played), attack, learner)
        is_on_the_mean = attack.is_its_own and attack.problem.rules.in_expectation
        self._mean = ClaimOnTheMean(whole, attack.problem, learner) if is_on_the_mean else None

    def _defines_a_function(self, line: Line) -> bool:
        return wide_head(line.formula).name in self._functions

    def _unfolded(self, formula: Term) -> Term:
        """With no defined function, and no expectation over fair signs."""
        formula = self._without_functions(formula)
        return self._signs.surely(formula) if self._signs else formula

    def _without_functions(self, formula: Term) -> Term:
        def unfold(term: Term) -> Term:
            if term.op != "call" or term.args[0].name not in self._functions:
                return term
            return self._without_functions(self._functions[term.args[0].name].value_of(term.args[0], term.args[1:]))

        return transform(formula, unfold) if not formula.free.isdisjoint(self._functions) else formula

    def _is_concrete(self, line: Line) -> bool:
        with suppress(OutOfReachError, SortError):
            formula = self._unfolded(line.formula)
            entries.in_core(formula)
            return formula.free.isdisjoint(self._lost)
        return False

    def _in_core(self, hypotheses: list[Line], definitions: list[Line], played: list[Line]) -> ProofFile:
        given = [tuple(self._unfolded(line.formula) for line in each) for each in (hypotheses, definitions)]
        claims = conjunction(self._unfolded(line.formula) for line in played)
        self._case = next(entries.narrowed(Statement(claims, *given), True))
        numbers = {wide_head(line.formula).name: line.number for line in reversed(definitions)}
        lines = [Line("assume", formula, 0) for formula in self._case.statement.hypotheses]
        lines += [Line("define", each, numbers[wide_head(each).name]) for each in self._case.statement.definitions]
        lines += [Line(line.kind, self._translated(line.formula), line.number) for line in played]
        if not any(line.kind == "show" for line in played):
            lines.append(Line("show", TRUE, 0))
        return replace(self.proof, lines=lines, point=[])

    def _translated(self, term: Term) -> Term:
        return self._case.translated(self._unfolded(term))

    def run(self, seed: int, cases: int | None) -> SearchResult:
        try:
            played = self.games.run(seed, cases)
        except InputError as error:
            if not self._lost:
                raise
            name, line = next(iter(self._lost.items()))
            raise InputError(f"{error}. A game gives no value to {name}, as line {line.number} defines it") from None
        drawn, written = self.instances.run(seed, cases), self._as_written()
        on_the_mean = self._mean.run(seed) if self._mean and not (played.violations or drawn.violations) else ()
        approaches = [
            replace(each, relation=written[each.relation], numbers=_visible(each.numbers))
            for each in played.approaches
            if each.relation in written
        ]
        return replace(
            played,
            violations=(*map(self._explained, played.violations), *drawn.violations, *on_the_mean),
            approaches=(*approaches, *drawn.approaches),
            worst_game=played.worst_game if self.games.attack.is_its_own else _curve(played.worst_game, written),
            by_size=_curve(played.by_size, written),
        )

    def replay(self, witness: AuditWitness | TheoremWitness) -> Violation | None:
        if self._mean and isinstance(witness, AuditWitness) and witness.mean:
            return self._mean.replay(witness)
        violation = self.games.replay(witness)
        return violation and self._explained(violation)

    def _as_written(self) -> dict[Term, Term]:
        """The claim's inequalities and their sides, by what they are in the core."""
        written: dict[Term, Term] = {}
        for ranges, _, relation in inequalities(self.proof.statement.claim):
            with suppress(OutOfReachError, SortError):
                for part in inequalities(self._translated(quantified(ranges, relation)))[-1:]:
                    written |= zip((part.formula, *part.formula.args), (relation, *relation.args), strict=True)
        return written

    def _explained(self, violation: Violation) -> Violation:
        """In the words of the line, and not those of its entries."""
        point = _visible(violation.point)
        lines = [line for line in self.proof.lines if line.number == violation.line and line.kind in _TESTED]
        if violation.kind not in ("claim", "step") or not lines or not violation.point:
            return replace(violation, point=point)
        given = source_of(violation.point)
        exact = Exact(lambda name, indices: given(name, indices) or Fraction(0), self._case.statement.definitions)
        instance = Instance(point, exact=exact, in_core=self._translated)
        reasons = filter(None, (_fault(instance, line.formula) for line in lines))
        reason = next(reasons, f"{lines[0].formula} is false or undefined")
        return replace(violation, message=broken(self.proof, lines[0], reason, point).message, point=point)


def _facts(attack: Attack) -> tuple[Term, ...]:
    return parse_statement("0 = 0", attack.facts, ["n"]).hypotheses


def _fault(instance: Instance, formula: Term) -> str:
    with suppress(*UNSETTLED):
        if not instance.truth(defined(formula)):
            return why_undefined(instance, formula)
        if not instance.truth(formula):
            return why_false(instance, formula)
    return ""


def _visible(values: Mapping[str, _T]) -> dict[str, _T]:
    """Without the hidden ends of sets."""
    return {name: value for name, value in values.items() if not name.startswith("%")}


def _curve(curve: BoundCurve | None, written: dict[Term, Term]) -> BoundCurve | None:
    if curve is None or not {curve.value_term, curve.bound_term} <= written.keys():
        return None
    return replace(
        curve,
        value_term=written[curve.value_term],
        bound_term=written[curve.bound_term],
        held=_visible(curve.held),
        numbers=tuple(map(_visible, curve.numbers)),
    )
