"""The opponent's laws for random inputs. Each entry, or each vector, takes one of two values by a coin of its own.

So an expectation under such a law is a sum of two terms, and the hypotheses are checked exactly and not by sampling.
"""

from __future__ import annotations

import math
from functools import reduce

import numpy as np

from regretproof.adversaries.general.domains import Domain, Form
from regretproof.adversaries.general.laws import mean_demands, moment_hypotheses, sure_demands, unplayable_law
from regretproof.adversaries.general.parameters import last_true
from regretproof.adversaries.programs import NOISY_ENTRIES
from regretproof.algorithms.checks import Array
from regretproof.auditing.chance.two_points import Laws, TwoPoints, evaluation_with, table_of
from regretproof.auditing.chance.unfolding import MEAN, Addend, Unfolder, is_affine, renamed, unfolded_core
from regretproof.games.core_forms import loosened, power_of_two
from regretproof.games.evaluation import Values
from regretproof.games.rules import Rules, UnmetHypothesis
from regretproof.logic.terms import ONE, ZERO, Term, subterms
from regretproof.prover.kernel.wide.definitions import wide_head
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.clauses import offset

_LEEWAY = power_of_two(-30), power_of_two(-40)  # relative and absolute, for the opponent's rounding
_EXTREMES = dict(zip(NOISY_ENTRIES[1:], (np.max, np.min), strict=True))
_LENGTHS = ("norm", "norm-1", "dot")
_WIDEST = 1024.0  # noise that may be this wide is taken to be free, and gets the width 1
_WIDTHS = (*(_WIDEST / 2 ** (k / 16) for k in range(1, 22 * 16)), 0.0)


class LawChooser:
    """`noisy` names the inputs that get a law. Any other random one stays as chosen, which is a law too.

    Raises InputError for a hypothesis that cannot be checked on such laws.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules, hypotheses = rules, moment_hypotheses(rules)
        self.mentioned = mentioned = {name for hypothesis in hypotheses for name in rules.depends(hypothesis)}
        self.noisy = frozenset(name for name, each in rules.inputs.items() if each.random and name in mentioned)
        sure, of_means = sure_demands(rules), mean_demands(rules)
        self._ends = {
            name: self._form(name, rules.inputs[name].integer).take(sure, self._constants, False) for name in self.noisy
        }
        self._means = {name: self._form(name, False).take(of_means, self._constants, False) for name in self.noisy}
        declared = [part for hypothesis in rules.hypotheses for part in subterms(hypothesis)]
        apart = subterms(*[part for part in declared if part.op == "independent"])
        measured = subterms(*[part for part in declared if part.op in _LENGTHS])
        # A vector whose length is limited has one coin, unless its entries must be independent.
        self._vectors = {part.name for part in measured if part.op == "vec"}
        self._vectors -= {part.name for part in apart if part.op == "at"}
        noises = [each for each in rules.definitions if wide_head(each).name in self._vectors]
        self._vectors |= {part.name for part in subterms(*noises) if part.op == "vec"}
        self._foreseen = {part.args[0].name for part in declared if part.op == "known" and _is_early(*part.args)}
        self._exact = {hypothesis: self._exactly(hypothesis) for hypothesis in hypotheses}
        self._reads_play = not mentioned <= rules.inputs.keys()

    @property
    def leaves_moves(self) -> bool:
        """Whether some input of a round is left to choose, once the hypotheses have given the means that they give."""
        given = {name for name, form in self._means.items() if any(limit.op == "=" for _, limit in form.limits)}
        return any(each.per_round for name, each in self._rules.inputs.items() if name not in given)

    @property
    def _constants(self) -> set[str]:
        return self._rules.inputs.keys() - self.noisy

    def _form(self, name: str, is_whole: bool) -> Form:
        return Form(name, self._rules.inputs[name].ranges, is_whole)

    def _exactly(self, hypothesis: Term) -> tuple[Term, set[str]]:
        """In the tables of the laws, and the names that it needs. Where it reads the play, each run must meet it."""
        for part in subterms(hypothesis):
            if part.op.endswith("-given") and not self._comes_after(part.args[0], part.args[1]):
                raise unplayable_law(self._rules, hypothesis)
        core, unfolder = unfolded_core(self._rules, hypothesis, self.noisy, variances=True)

        def exact(term: Term) -> Term:
            if MEAN.name not in term.free:
                return term
            if term.op != "*" or term.args[0] is not MEAN:
                return term.with_args(map(exact, term.args))
            summands = unfolder.summands(exact(term.args[1]))
            return reduce(Term.__add__, [self._mean(each, unfolder, hypothesis).total for each in summands], ZERO)

        return loosened(exact(core), *_LEEWAY), self._rules.depends(hypothesis)

    def _comes_after(self, term: Term, round: Term) -> bool:
        """Whether the rounds up to this one leave all the coins of a term to be tossed."""
        entries = [part for part in subterms(term) if part.name in self.noisy or self._reads_noise(part)]
        return all(_is_early(entry, round) for entry in entries)

    def _reads_noise(self, entry: Term) -> bool:
        """Whether it is a defined name whose own definition reads a noisy input."""
        own = [each for each in self._rules.definitions if wide_head(each).name == entry.name]
        return any(each.free & self.noisy for each in own)

    def _mean(self, summand: Addend, unfolder: Unfolder, hypothesis: Term) -> Addend:
        body = summand.body
        for name in sorted(self.noisy & body.free):
            entries = [entry for entry in unfolder.entries(body) if entry.name == name]
            coins = {entry.args[:-1] if name in self._vectors else entry.args for entry in entries}
            bound = {part.index.name for part in subterms(body) if hasattr(part, "index")}
            coin = next(iter(coins))
            if is_affine(body, [name]):
                body = renamed(body, name, table_of(name, "mean"))
            elif len(coins) == 1 and all(index.free.isdisjoint(bound) for index in coin):
                place = (*coin, ONE) if name in self._vectors else coin
                chance = Term(entries[0].op, place, table_of(name, "chance"))
                heads, tails = (renamed(body, name, table_of(name, side)) for side in ("heads", "tails"))
                body = chance * heads + (ONE - chance) * tails
            else:
                raise unplayable_law(self._rules, hypothesis)
        return summand._replace(body=body)

    @quiet
    def laws(self, values: Values, spread: float, seed: int, entries: str = NOISY_ENTRIES[0]) -> Laws:
        """With means near the tables in `values`, and this share of the most noise that the hypotheses allow.

        Only these `entries` of each row get any, if the hypotheses let the others go without.
        Raises UnmetHypothesis if it finds none.
        """
        rng, rules = np.random.default_rng(seed), self._rules
        if self._reads_play:  # this guess at the play only guides the choice, since each run is checked
            values = values | {rules.prediction: np.zeros((values[rules.horizon], *rules.prediction_shape(values)))}
        sides = {name: self._mean_and_room(name, values, rng) for name in sorted(self.noisy)}

        def of_width(width: float, share: float = 1, entries: str = NOISY_ENTRIES[0]) -> Laws:
            return {name: self._law(name, *each, width, share, entries) for name, each in sides.items()}

        def is_allowed(width: float) -> bool:
            return self.unmet_by(of_width(width), values) is None

        width = 1.0
        if not is_allowed(_WIDEST):
            width = _WIDTHS[int(last_true(lambda k: is_allowed(_WIDTHS[int(k)]), len(_WIDTHS) - 1, -1, is_whole=True))]
        elif all(np.isfinite(room).all() for _, *rooms in sides.values() for room in rooms):
            width = _WIDEST
        is_narrower = spread < 1 or entries != NOISY_ENTRIES[0]
        if is_narrower and not self.unmet_by(narrower := of_width(width, spread, entries), values):
            return narrower
        if hypothesis := self.unmet_by(laws := of_width(width), values):
            raise UnmetHypothesis(hypothesis)
        return laws

    def _mean_and_room(self, name: str, values: Values, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """The mean, and how far the two values may lie under and over it. For a vector, the latter is a direction."""
        rules, table = self._rules, np.asarray(values[name], dtype=float)
        mean = Domain(rules, self._means[name], values, table.shape, 1).confined(table)
        if name in self._vectors:
            direction = rng.choice((-1.0, 1.0), table.shape) / math.sqrt(table.shape[-1])
            return mean, np.array(np.inf), direction
        ends = Domain(rules, self._ends[name], values, table.shape, 1)
        return mean, np.maximum(mean - ends.low, 0), np.maximum(ends.high - mean, 0)

    def _law(
        self, name: str, mean: Array, under: Array, over: Array, width: float, share: float, entries: str
    ) -> TwoPoints:
        is_whole = self._rules.inputs[name].integer
        if name in self._foreseen:
            width = 0
        elif is_whole or self._ends[name].choices:
            width, share, entries = math.inf, 1, NOISY_ENTRIES[0]
        if name in self._vectors:
            step = over * (width * share)
            return TwoPoints(mean, mean - step, mean + step, np.full((*mean.shape[:-1], 1), 0.5))
        under, over = (share * np.minimum(room, width) for room in (under, over))
        if mean.ndim and entries in _EXTREMES:
            is_noisy = mean == _EXTREMES[entries](mean, axis=-1, keepdims=True)
            under, over = np.where(is_noisy, under, 0), np.where(is_noisy, over, 0)
        chance = np.divide(under, under + over, out=np.zeros(mean.shape), where=under + over > 0)
        tails, heads = (np.rint(end) if is_whole else end for end in (mean - under, mean + over))
        return TwoPoints(tails + chance * (heads - tails), tails, heads, chance)

    def unmet_by(self, laws: Laws, values: Values) -> Term | None:
        for side in ("tails", "heads"):
            outcome = values | {name: getattr(law, side) for name, law in laws.items()}
            if hypothesis := self._rules.unmet(outcome) or self.unmet(outcome, laws):
                return hypothesis
        return None

    @quiet
    def unmet(self, values: Values, laws: Laws) -> Term | None:
        """The first hypothesis about moments that fails, of those whose names all have values."""
        evaluation = evaluation_with(self._rules, values, laws)
        for hypothesis, (formula, names) in self._exact.items():
            if names <= values.keys() and evaluation.value(formula) != 1:
                return hypothesis
        return None

    def unmet_in_play(self, values: Values, laws: Laws) -> Term | None:
        """For a finished run under laws that were chosen here."""
        return self.unmet(values, laws) if self._reads_play else None


def _is_early(entry: Term, round: Term) -> bool:
    """Whether the round comes before the entry's own."""
    if not entry.name or not entry.indices:
        return round is ZERO
    (own, own_shift), (name, shift) = offset(entry.indices[0]), offset(round)
    return round is ZERO or (own == name != "?" and shift < own_shift)
