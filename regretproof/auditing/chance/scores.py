"""The score of one run of a game fixed in advance, and the floor under it."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.auditing.chance.floors import INFINITY, Enclosure
from regretproof.auditing.chance.linearising import RunScore, run_scores
from regretproof.auditing.chance.two_points import Laws, evaluation_with, table_of
from regretproof.auditing.chance.unfolding import (
    UNDEFINED,
    Addend,
    is_affine,
    renamed,
    unfolded_core,
    with_entry,
)
from regretproof.games.evaluation import GameTable, Values
from regretproof.games.rules import Rules
from regretproof.logic.terms import ZERO, Range, Term, app, substitute
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.clauses import offset
from regretproof.prover.numeric.tables import ArrayTooLargeError


class _Case(NamedTuple):
    choices: tuple[Range, ...]
    small: Term
    large: Term
    floor: Term  # of small - large


class MeanScorer:
    """A claim has one case for each inequality and each value of its indices. Results have an entry for each case.

    `noisy` names the inputs that have a law. Raises InputError if the claim says nothing of the means of single runs.
    """

    def __init__(self, rules: Rules, claim: Term, noisy: frozenset[str] = frozenset()) -> None:
        self._rules, self._noisy = rules, noisy
        core, self._unfolder = unfolded_core(rules, claim, noisy)
        self._enclosure = Enclosure(rules, self._unfolder, noisy)
        self._cases = [self._case(score) for score in run_scores(core, self._unfolder)]

    def _case(self, score: RunScore) -> _Case:
        small, large = (
            [each._replace(body=self._at_input_means(each.body)) for each in self._unfolder.summands(side)]
            for side in (score.small, score.large)
        )
        floor = self._enclosure.floor([*small, *[each._replace(body=-each.body) for each in large]])
        totals = [
            reduce(Term.__add__, [self._over_draws(each).total for each in side], ZERO) for side in (small, large)
        ]
        return _Case(score.choices, app("if", score.guard, totals[0], UNDEFINED), totals[1], floor)

    def _at_input_means(self, term: Term) -> Term:
        """A random input gives way to its mean where the term is linear in it, and the rest was settled without it."""
        for name in sorted(self._noisy & term.free):
            if is_affine(term, [name]) and self._is_unforeseen(name, self._unfolder.entries(term)):
                term = renamed(term, name, table_of(name, "mean"))
        return term

    def _is_unforeseen(self, name: str, entries: list[Term]) -> bool:
        rules = self._rules
        others = [each for each in entries if each.name not in self._noisy]
        if not others:
            return True
        if rules.inputs[name].role != "answer" or any(
            each.name not in (rules.prediction, *rules.draws) for each in others
        ):
            return False
        ahead = offset(rules.line.prediction.args[0])[1]
        rounds = [offset(each.args[0] - ahead if each.name == rules.prediction else each.args[0]) for each in others]
        return all(
            index == own != "?" and shift <= own_shift
            for own, own_shift in [offset(each.args[0]) for each in entries if each.name == name]
            for index, shift in rounds
        )

    def _over_draws(self, summand: Addend) -> Addend:
        """A round's term gives way to its mean over that round's draw, under the law from which the referee drew."""
        rules, (ranges, body) = self._rules, summand
        entries = self._unfolder.entries(body)
        draws = [each for each in entries if each.name in rules.laws]
        if len(ranges) != 1 or len(draws) != 1 or draws[0].args != ranges[0][:1]:
            return summand
        law, index = rules.laws[draws[0].name], self._unfolder.new_index()
        axis, first, last = law.ranges[0]
        chance = substitute(law.entry, {rules.line.round.name: draws[0].args[0], axis.name: index})
        if any((each.name, each.args[:1]) != (chance.name, chance.args[:1]) for each in entries if each not in draws):
            return summand
        weighted = app("if", app(">", chance, 0), chance * with_entry(body, draws[0], index), 0)
        whole = app("sum", index, first, last, app("max", chance, 0))
        return Addend(ranges, app("sum", index, first, last, weighted) / whole)

    @quiet
    def sides(self, values: Values, laws: Laws) -> Array:
        """The smaller side and the larger, for a finished run. NaN is undefined."""
        evaluation = evaluation_with(self._rules, values, laws)
        found = [[evaluation.value(side, case.choices).ravel() for side in case[1:3]] for case in self._cases]
        return np.concatenate(found, axis=1)

    @quiet
    def floors(self, values: Values, laws: Laws) -> Array:
        """Under the smaller side less the larger, in any run. Minus infinity where none is known."""
        evaluation, found = evaluation_with(self._rules, values, laws), []
        evaluation.tables[INFINITY.name] = GameTable(np.array(np.inf), ())
        for case in self._cases:
            try:
                floor = evaluation.value(case.floor, case.choices)
            except ArrayTooLargeError:
                floor = evaluation.value(UNDEFINED, case.choices)
            found.append(np.where(np.isnan(floor), -np.inf, floor).ravel())
        return np.concatenate(found)
