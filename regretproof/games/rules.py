"""The rules of a game, read from a theorem: who chooses each name and when, and what the learner is shown."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.comparators import with_named_comparators
from regretproof.games.core_forms import is_about_laws, loosened, power_of_two
from regretproof.games.evaluation import Evaluation, Values
from regretproof.games.losses import with_concrete_losses
from regretproof.games.noise import with_noise_apart
from regretproof.games.reading import UNTIMED, Span, lags
from regretproof.games.regions import radius_of, with_concrete_regions
from regretproof.games.theorem import EXPECTED, PlayedTheorem
from regretproof.language.plain.attackline import EXAMPLE, is_protocol, read_attack_line
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.terms import (
    ONE,
    TRUE,
    Range,
    Term,
    app,
    at,
    conjunction,
    var,
)
from regretproof.logic.wide_operators import VECTOR
from regretproof.prover.instances.narrowing import OutOfReachError
from regretproof.prover.kernel.wide.definitions import wide_head
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.clauses import definitions_of, offset, parts

_HYPOTHESIS_LEEWAY = power_of_two(-30), power_of_two(-44)  # relative and absolute, for the opponent's rounding

Role = Literal["fixed", "shown", "answer", "hindsight"]


class UnmetHypothesis(Exception):
    """An opponent found no moves that meet this hypothesis, so its game counts for nothing."""

    def __init__(self, hypothesis: Term) -> None:
        super().__init__(str(hypothesis))
        self.hypothesis = hypothesis


@dataclass(frozen=True)
class Input:
    """A name that the opponent chooses.

    It is `fixed` before the game; or chosen in each round, where it is `shown` before the prediction or is the `answer`
    to it; or, if no call sees it, chosen in `hindsight`.
    """

    name: str
    integer: bool
    random: bool
    kind: Literal["number", "set"]
    ranges: tuple[Span, ...]
    per_round: bool  # its first index runs over the rounds
    role: Role


@dataclass(frozen=True)
class Passed:
    """One value that a call is given: an entry in the core, with the ranges of the array's own indices."""

    written: Term
    entry: Term
    ranges: tuple[Range, ...]
    integer: bool
    is_choice: bool  # Python counts it from 0
    column: str  # the input of which it is this round's row, if it is no more than that
    is_a_set: bool = False  # the value is the radius of a ball, and the learner gets the projection on it


class Rules(PlayedTheorem):
    """Raises InputError, with the reason, if the theorem's `attack` line does not fit it.

    `attack` takes the place of that line. Unless `is_strict`, the theorem need not define the prediction, or claim
    anything of it.
    """

    def __init__(self, proof: ProofFile, attack: str | None = None, *, is_strict: bool = True) -> None:
        if attack is None and not is_protocol(proof.attack):
            raise InputError(f"{proof.path}: to be played, a theorem needs a line such as `{EXAMPLE}`")
        self.written_claim = proof.statement.claim  # `claim` has the comparators and the functions that a game picks
        try:
            # Each step makes something concrete that the theorem leaves open, so that an opponent can choose it.
            concrete, line = with_concrete_losses(with_named_comparators(proof), read_attack_line(proof, attack))
            concrete, line = with_concrete_regions(concrete, line)
            super().__init__(with_noise_apart(concrete, line), line)
            if is_strict and not self.defines_the_prediction:
                raise InputError(f"the predictions take the place of a definition, and {self.prediction} has none")
            self._read_calls()
            self._read_inputs()
            self._check_calls()
            if is_strict:
                self._check_the_learner_is_needed_and_informed()
        except (InputError, OutOfReachError) as error:
            raise InputError(f"{proof.path}:{proof.attack_number}: {error}") from None

    def _read_calls(self) -> None:
        line = self.line
        self.arguments, self.shown, self.told = (
            tuple(map(self._passed, terms)) for terms in (line.arguments, line.shown, line.told)
        )
        self.laws = {name: self._passed(law) for name, law in self.draws.items()}
        # Where the prediction is itself a draw, the learner makes it.
        self.own_law = next(map(self._passed, self._own_law), None)
        self.predicted = self._passed(line.prediction)

    def _passed(self, term: Term) -> Passed:
        if term.op == "region":
            return replace(self._passed(radius_of(term)), is_a_set=True)
        own = term.indices if term.name else ()
        if term.op == "row":
            spans = self.spans(term.name)[len(own) :]
        else:
            spans = ((ONE, term.dimension),) if term.sort is VECTOR and term.dimension else ()
        ranges = tuple((var(f"%axis{k}", integer=True), *span) for k, span in enumerate(spans))
        indices = [index for index, _, _ in ranges]
        if term.name and (own or indices):
            entry = at(term.name, *map(self.forms.of, own), *indices)
        elif indices:
            coordinates = self.forms.of(app("=", term, app("origin", spans[0][1])))
            entry = coordinates.body.args[0].replacing(coordinates.index, indices[0])
        else:
            entry = self.forms.of(term)
        is_choice = term.name in self.draws or (term.name == self.prediction and self.line.is_choice)
        integer = self.is_integer(term.name) if term.name else term.integer
        return Passed(term, entry, ranges, integer, is_choice, term.name if own == (self.line.round,) else "")

    def _read_inputs(self) -> None:
        given, shown, told = (
            self.lags(each.entry for each in call) for call in (self.arguments, self.shown, self.told)
        )
        self.seen = {
            name: max(call.get(name, UNTIMED) for call in (given, shown, told)) for name in given | shown | told
        }
        self._given, self._shown, self._told = given, shown, told
        self.own_reads = lags(
            [self.own_law.entry if self.own_law else at(EXPECTED, *self.predicted.entry.args)],
            self.line.round.name,
            definitions_of((*self._equations, *self._expected)),
        )
        played = self.lags([*self.claimed, self.legal, *[law.entry for law in self.laws.values()]])
        read = {*self.lags(self.judged.values()), *played, *self.seen, *self.own_reads, self.horizon}
        defined = {wide_head(each).name for each in self.definitions} | {self.prediction, EXPECTED, *self.draws}
        needed = {*self.lags(self.judged.values()), *played, *self.seen}
        for name in sorted(needed & self._unevaluated.keys() - {self.prediction}):
            if not is_about_laws(conjunction(self.needed([name]))):
                raise InputError(f"a game gives no value to {name}: {self._unevaluated[name]}")
        bound = {index.name for index, _, _ in (*self.predicted.ranges, *self._passed_ranges())}
        names = sorted(read - defined - bound - {self.line.round.name})
        ends = [end for name in names for span in self.spans(name) for end in span]
        ends += [end for _, *span in self.predicted.ranges for end in span]
        measured = self.lags(ends).keys() - defined - {self.horizon}
        names = sorted({*names, *measured})
        self.sizes = tuple(sorted(filter(self.is_integer, measured), key=self._first_mention))
        self.knows_horizon = self.horizon in given or any(
            self.horizon in span[1].free for each in self.arguments for _, *span in each.ranges
        )
        self._ruling = self.lags([self.legal, *[law.entry for law in self.laws.values()]])
        self.inputs = {name: self._input(name, name in measured) for name in names}

    def _passed_ranges(self) -> list[Range]:
        return [
            bounds for each in (*self.arguments, *self.shown, *self.told, *self.laws.values()) for bounds in each.ranges
        ]

    def _first_mention(self, name: str) -> tuple[bool, bool, str]:
        """The size of a prediction comes first, and then one that the constructor is given."""
        return all(name not in last.free for _, _, last in self.predicted.ranges), name not in self._given, name

    def _input(self, name: str, is_a_size: bool) -> Input:
        ranges, mentions = self.spans(name), self._mentions(name)
        per_round = ranges[:1] == ((ONE, self.line.horizon),)
        lag = max(self.seen.get(name, UNTIMED), self._ruling.get(name, UNTIMED))
        role: Role
        if name not in self.seen and name not in self._ruling and name != self.horizon and not is_a_size:
            role = "hindsight"
        elif not per_round or name in self._given or lag > 0 or lag == UNTIMED:
            role = "fixed"
        else:
            role = "shown" if max(self._shown.get(name, UNTIMED), self._ruling.get(name, UNTIMED)) == 0 else "answer"
        kind: Literal["number", "set"] = "set" if any(part.op == "set" for part in mentions) else "number"
        return Input(name, self.is_integer(name), any(part.drawn for part in mentions), kind, ranges, per_round, role)

    def _check_calls(self) -> None:
        line, made = self.line, {self.prediction, *self.draws}
        if self.horizon not in self.inputs:
            raise InputError(f"the opponent picks the number of rounds, so {self.horizon} cannot be a defined name")
        if len(self.predicted.ranges) > 1:
            raise InputError(f"a prediction is a number or a row of numbers, and {line.prediction} is a matrix")
        for each in self.arguments:
            if line.round.name in each.entry.free or not made.isdisjoint(self.lags([each.entry])):
                raise InputError(
                    f"{line.learner} is built before the first round, so it cannot be given {each.written}"
                )
        if any(each.is_a_set for each in (*self.shown, *self.told)):
            raise InputError(f"a convex set can be given only to the constructor of {line.learner}")
        for each in (*self.shown, *self.told):
            self._check_has_every_round(each.written)
        own_lag = offset(line.prediction.args[0])[1]
        for each in self.shown:
            reads = self.lags([each.entry])
            if reads.get(self.prediction, UNTIMED) >= own_lag or any(
                reads.get(name, UNTIMED) >= 0 for name in self.draws
            ):
                raise InputError(
                    f"`predict` cannot be shown {each.written}, which rests on the prediction of that round"
                )

    def _check_has_every_round(self, passed: Term) -> None:
        given = self.inputs.get(passed.name)
        name, shift = offset(passed.indices[0]) if given and given.per_round and passed.indices else ("", 0)
        if given and name == self.line.round.name and shift:
            place, condition = (
                ("first", f"{name} > {-shift}") if shift < 0 else ("last", f"{name} + {shift} <= {self.horizon}")
            )
            raise InputError(f"{passed} has no value in the {place} round, so write `{passed} if {condition} else 0`")

    def _check_the_learner_is_needed_and_informed(self) -> None:
        line = self.line
        if {self.prediction, *self.draws}.isdisjoint(self.lags(self.claimed)):
            raise InputError(
                f"the claim {self.claim} does not depend on {self.prediction}, so it says nothing of a learner"
            )
        equations = [part.formula for formula in self.judged.values() for part in parts(formula)]
        derived = {side.name for each in equations if each.op == "=" for side in each.args}
        for name, lag in self.own_reads.items():
            if name not in self.inputs or name in self.sizes or name in derived:
                continue
            if name not in self.seen and not (name == self.horizon and self.knows_horizon):
                raise InputError(f"the definition of {self.prediction} uses {name}, which no call is shown")
            if lag >= 0 and self.inputs[name].role == "answer":
                raise InputError(
                    f"the definition of {line.prediction} uses {name} of the same round, which `predict` is not shown"
                )

    @cached_property
    def waits_for_predictions(self) -> bool:
        """Whether what a call is shown can be worked out only once earlier predictions or draws are known."""
        return not {self.prediction, *self.draws}.isdisjoint(self.seen)

    @property
    def rests_on_its_predictions(self) -> bool:
        """Whether the definition of the prediction reads earlier ones."""
        return self.prediction in self.own_reads

    @property
    def is_randomised(self) -> bool:
        """Whether the theorem's algorithm tosses coins of its own."""
        return bool(self.own_law or self._private)

    @property
    def without_a_reference(self) -> str:
        """Why the theorem's own algorithm cannot be played, if it cannot."""
        lost = sorted(self._unevaluated.keys() & {self.prediction, *self.own_reads})
        if lost:
            return f"a game gives no value to {lost[0]}: {self._unevaluated[lost[0]]}"
        if self._private:
            return f"{self.prediction} rests on the learner's own random {min(self._private)}"
        if self.own_law:
            return f"the theorem draws {self.prediction} at random"
        return "" if self._expected else f"the theorem does not define {self.prediction}"

    def depends(self, term: Term) -> set[str]:
        """The inputs, the prediction and the draws on which a term rests, directly or through definitions."""
        reads = self.lags(self.without_averages([term, *self.needed(term.free)]))
        return reads.keys() & {*self.inputs, self.prediction, *self.draws}

    @quiet
    def evaluate(self, term: Term, values: Values, over: Sequence[Range] = ()) -> Array:
        """With an axis for each range, and those of a vector or a row. A formula gives 1 or 0, and NaN is undefined."""
        if term.op == "row" or term.sort is VECTOR:
            passed = self._passed(term)
            return self.evaluation(values).value(passed.entry, [*over, *passed.ranges])
        return self.evaluation(values).value(self.forms.of(term), over)

    def sizes_in(self, values: Values) -> Values:
        """The sizes that the lengths of these arrays show."""
        arrays = {name: np.shape(value) for name, value in values.items() if name in self.inputs and np.ndim(value)}
        axes = [axis for name, shape in arrays.items() for axis in zip(self.spans(name), shape, strict=False)]
        return {last.name: length for (first, last), length in axes if first is ONE and last.name in self.inputs}

    def prediction_shape(self, values: Values) -> tuple[int, ...]:
        return self._lengths([(first, last) for _, first, last in self.predicted.ranges], values)

    @cached_property
    def _hypothesis_reads(self) -> dict[Term, set[str]]:
        return {written: self.depends(written) for written in self.judged}

    @quiet
    def unmet(self, values: Values) -> Term | None:
        """The first hypothesis that is false or undefined, of those whose names all have values."""
        evaluation = self.evaluation(values)
        for written, formula in self.judged.items():
            if not self._hypothesis_reads[written] <= values.keys() or formula is TRUE:
                continue
            if evaluation.value(formula) != 1 and evaluation.value(loosened(formula, *_HYPOTHESIS_LEEWAY)) != 1:
                return written
        return None

    def first_rounds(self, values: Values, rounds: int) -> Values:
        """The game as if it had ended after this round."""
        cut = {self.prediction, *self.draws, *[name for name, each in self.inputs.items() if each.per_round]}
        return {name: value[:rounds] if name in cut else value for name, value in values.items()} | {
            self.horizon: rounds
        }

    def first_predictions(self, values: Values, rounds: int) -> Values:
        """The same game, with the learner's later predictions left out."""
        return values | {self.prediction: values[self.prediction][:rounds]}

    @quiet
    def expected(self, values: Values) -> Array:
        """For each of the learner's predictions, what the definition gives on its earlier ones."""
        return self.expected_by(self.evaluation(values), values, 1)

    def expected_by(self, evaluation: Evaluation, values: Values, first: int) -> Array:
        rounds = self.line.round.name, first, len(values[self.prediction])
        return evaluation.on(
            at(EXPECTED, *self.predicted.entry.args), [rounds, *evaluation.ends(self.predicted.ranges)]
        )

    def is_undefined_in(self, values: Values, round: int) -> bool:
        """Whether the prediction's definition has no value in this round or the next, and not through overflow."""
        if self.without_a_reference:
            return False
        game = self.first_predictions(values, round + 1)
        with suppress(FloatingPointError), np.errstate(all="ignore", over="raise", under="raise"):
            return bool(np.isnan(self.expected_by(self.evaluation(game), game, max(round, 1))).any())
        return False
