"""The rules of a game, read from a theorem: who chooses each name and when, and what the learner is shown."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from regretproof.algorithms.checks import Array
from regretproof.errors import InputError
from regretproof.games.core_forms import CoreForms, is_about_laws, loosened, power_of_two
from regretproof.games.evaluation import Evaluation, GameTable, Values
from regretproof.games.losses import with_concrete_losses
from regretproof.games.noise import with_noise_apart
from regretproof.games.reading import UNTIMED, Span, lags, spans_of
from regretproof.language.plain.attackline import EXAMPLE, is_protocol, read_attack_line
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    ONE,
    TRUE,
    Range,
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
from regretproof.logic.wide_operators import VECTOR
from regretproof.prover.instances.narrowing import OutOfReachError
from regretproof.prover.kernel.wide.definitions import is_draw, wide_head
from regretproof.prover.numeric.arrays import quiet
from regretproof.prover.numeric.clauses import Definitions, clauses_of, definitions_of, offset, parts

EXPECTED = "%expected"  # the name under which the prediction's definition is evaluated on the learner's predictions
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


class Rules:
    """Raises InputError, with the reason, if the theorem's `attack` line does not fit it.

    `attack` takes the place of that line. Unless `is_strict`, the theorem need not define the prediction, or claim
    anything of it.
    """

    def __init__(self, proof: ProofFile, attack: str | None = None, *, is_strict: bool = True) -> None:
        if attack is None and not is_protocol(proof.attack):
            raise InputError(f"{proof.path}: to be played, a theorem needs a line such as `{EXAMPLE}`")
        self.proof = proof
        self._definitions: dict[object, Definitions] = {}
        try:
            proof, self.line = with_concrete_losses(proof, read_attack_line(proof, attack))
            self.proof = proof = with_noise_apart(proof, self.line)
            self.horizon, self.prediction = self.line.horizon.name, self.line.prediction.name
            self._read_statement(proof, is_strict)
            self._read_calls()
            self._read_inputs()
            self._check_fit(is_strict)
        except (InputError, OutOfReachError) as error:
            raise InputError(f"{proof.path}:{proof.attack_number}: {error}") from None

    def _read_statement(self, proof: ProofFile, is_strict: bool) -> None:
        # A cited fact is about the algorithm, and says nothing of what the opponent may do.
        hypotheses = [part for formula in proof.formulas("assume") for part in conjuncts(formula)]
        definitions, self.claim = proof.formulas("define"), proof.statement.claim
        while self.claim.op == "all" and self.claim.index.name not in conjunction([*hypotheses, *definitions]).free:
            if self.claim.domain.op in ("span", "set", "filter") and self.claim.index.integer:
                break
            hypotheses.append(app("member", self.claim.index, self.claim.domain))  # a comparator by another name
            self.claim = self.claim.body
        self.forms = CoreForms(Statement(self.claim, tuple(hypotheses), definitions))
        draws = [quantifiers(each)[1] for each in (*hypotheses, *definitions) if is_draw(each)]
        self.draws = {
            draw.args[0].name: self._drawn_from(draw) for draw in draws if draw.args[0].name != self.prediction
        }
        self._own_law = [self._drawn_from(draw) for draw in draws if draw.args[0].name == self.prediction]
        own = [each for each in definitions if wide_head(each).name == self.prediction]
        if is_strict and not own:
            raise InputError(
                f"the learner's predictions take the place of a definition, and {self.prediction} has none"
            )
        self.hypotheses = tuple(hypotheses)
        self.definitions = tuple(each for each in definitions if each not in own and not is_draw(each))
        self.in_expectation = is_about_laws(conjunction([self.claim, *self.needed(self.claim.free)]))
        self._unevaluated: dict[str, str] = {}  # why a defined name has no value in a game
        self._equations = tuple(clause for each in self.definitions for clause in self._clauses(each))
        self._own_equations = tuple(clause for each in own if not is_draw(each) for clause in self._clauses(each))
        self._expected = tuple(map(_renamed, self._own_equations))
        self._judged = {each: self.forms.of(each) for each in hypotheses if self.is_judged(each)}

    def _drawn_from(self, draw: Term) -> Term:
        drawn, law, _ = draw.args
        if len(drawn.args) != 1 or drawn.args[0].op != "var":
            raise InputError(f"the referee makes one draw a round, such as A[t] ~ p[t], and cannot make {draw}")
        return law.replacing(drawn.args[0], self.line.round)

    def needed(self, names: Iterable[str]) -> list[Term]:
        """The definitions on which these names rest."""
        reached = set(names)
        for _ in self.definitions:
            reached.update(*[each.free for each in self.definitions if wide_head(each).name in reached])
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

    def _read_calls(self) -> None:
        line = self.line
        self.legal = self.forms.of(line.legal)
        self._claimed = self.without_averages([self.claim, *self.needed(self.claim.free)])
        rounds = [(line.round, ONE, line.horizon)]
        calls = [term for term in (*line.arguments, *line.shown, *line.told, *self.draws.values()) if term.op != "row"]
        self._formulas = [
            *self._claimed,
            *self.without_averages([quantified(rounds, app("=", term, term)) for term in calls]),
            quantified(rounds, self.legal),
            *self._own_equations,
            *self._equations,
        ]
        self._spans: dict[str, tuple[Span, ...]] = {}
        self.arguments, self.shown, self.told = (
            tuple(map(self._passed, terms)) for terms in (line.arguments, line.shown, line.told)
        )
        self.laws = {name: self._passed(law) for name, law in self.draws.items()}
        # Where the prediction is itself a draw, the learner makes it.
        self.own_law = next(map(self._passed, self._own_law), None)
        self.predicted = self._passed(line.prediction)

    def without_averages(self, terms: Iterable[Term]) -> list[Term]:
        """These terms in the core, with what each average is taken of in the place of that average."""

        def played(term: Term) -> Term:
            if term.op in ("E", "Var", "E-given", "Var-given", "surely"):
                return played(term.args[0])
            if term.op in ("Pr", "Pr-given"):
                return app("if", played(term.args[0]), 1, 0)
            return term.with_args(map(played, term.args)) if is_about_laws(term) else term

        return [self.forms.of(played(term)) for term in terms if not self.forms.defines_a_function(term)]

    def spans(self, name: str) -> tuple[Span, ...]:
        """The first and the last value of each index of a name."""
        if name not in self._spans:
            clauses = definitions_of((*self._equations, *self._own_equations)).clauses.get(name, [])
            targets = [quantified(clause.ranges, app("=", clause.target, 0)) for clause in clauses]
            sources = [spans_of(name, each) for each in (targets, self._judged.values(), self._formulas)]
            found = [next(filter(None, axis), None) for axis in zip(*filter(None, sources), strict=True)]
            if None in found:
                raise InputError(f"no hypothesis gives index {found.index(None) + 1} of {name} a range such as 1..N")
            self._spans[name] = tuple(filter(None, found))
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

    def _passed(self, term: Term) -> Passed:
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

    def lags(self, terms: Iterable[Term]) -> dict[str, float]:
        """See `reading.lags`. The prediction's definition is not followed."""
        return lags(terms, self.line.round.name, definitions_of(self._equations))

    def _read_inputs(self) -> None:
        given, shown, told = (
            self.lags(each.entry for each in call) for call in (self.arguments, self.shown, self.told)
        )
        self._seen = {
            name: max(call.get(name, UNTIMED) for call in (given, shown, told)) for name in given | shown | told
        }
        self._given, self._shown, self._told = given, shown, told
        self._own_reads = lags(
            [self.own_law.entry if self.own_law else at(EXPECTED, *self.predicted.entry.args)],
            self.line.round.name,
            definitions_of((*self._equations, *self._expected)),
        )
        played = self.lags([*self._claimed, self.legal, *[law.entry for law in self.laws.values()]])
        read = {*self.lags(self._judged.values()), *played, *self._seen, *self._own_reads, self.horizon}
        defined = {wide_head(each).name for each in self.definitions} | {self.prediction, EXPECTED, *self.draws}
        needed = {*self.lags(self._judged.values()), *played, *self._seen}
        for name in sorted(needed & self._unevaluated.keys()):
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
        lag = max(self._seen.get(name, UNTIMED), self._ruling.get(name, UNTIMED))
        role: Role
        if name not in self._seen and name not in self._ruling and name != self.horizon and not is_a_size:
            role = "hindsight"
        elif not per_round or name in self._given or lag > 0 or lag == UNTIMED:
            role = "fixed"
        else:
            role = "shown" if max(self._shown.get(name, UNTIMED), self._ruling.get(name, UNTIMED)) == 0 else "answer"
        kind: Literal["number", "set"] = "set" if any(part.op == "set" for part in mentions) else "number"
        return Input(name, self.is_integer(name), any(part.drawn for part in mentions), kind, ranges, per_round, role)

    def _check_fit(self, is_strict: bool) -> None:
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
        own_lag = offset(line.prediction.args[0])[1]
        for each in self.shown:
            reads = self.lags([each.entry])
            if reads.get(self.prediction, UNTIMED) >= own_lag or any(
                reads.get(name, UNTIMED) >= 0 for name in self.draws
            ):
                raise InputError(
                    f"`predict` cannot be shown {each.written}, which rests on the prediction of that round"
                )
        if is_strict and made.isdisjoint(self.lags(self._claimed)):
            raise InputError(
                f"the claim {self.claim} does not depend on {self.prediction}, so it says nothing of a learner"
            )
        equations = [part.formula for formula in self._judged.values() for part in parts(formula)]
        derived = {side.name for each in equations if each.op == "=" for side in each.args}
        for name, lag in self._own_reads.items():
            if name not in self.inputs or name in self.sizes or name in derived:
                continue
            if name not in self._seen and not (name == self.horizon and self.knows_horizon):
                raise InputError(f"the definition of {self.prediction} uses {name}, which no call is shown")
            if lag >= 0 and self.inputs[name].role == "answer":
                raise InputError(
                    f"the definition of {line.prediction} uses {name} of the same round, which `predict` is not shown"
                )

    @cached_property
    def waits_for_predictions(self) -> bool:
        """Whether what a call is shown can be worked out only once earlier predictions or draws are known."""
        return not {self.prediction, *self.draws}.isdisjoint(self._seen)

    @property
    def rests_on_its_predictions(self) -> bool:
        """Whether the definition of the prediction reads earlier ones."""
        return self.prediction in self._own_reads

    @property
    def without_a_reference(self) -> str:
        """Why the theorem's own algorithm cannot be played, if it cannot."""
        lost = sorted(self._unevaluated.keys() & {self.prediction, *self._own_reads})
        if lost:
            return f"a game gives no value to {lost[0]}: {self._unevaluated[lost[0]]}"
        if self.own_law:
            return f"the theorem draws {self.prediction} at random"
        return "" if self._expected else f"the theorem does not define {self.prediction}"

    def depends(self, term: Term) -> set[str]:
        """The inputs, the prediction and the draws on which a term rests, directly or through definitions."""
        reads = self.lags(self.without_averages([term, *self.needed(term.free)]))
        return reads.keys() & {*self.inputs, self.prediction, *self.draws}

    # Values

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
        if name == self.prediction:
            return 1 + offset(self.line.prediction.args[0])[1], *[1] * len(self.predicted.ranges)
        spans = self.spans(name) if name not in self.draws else ((ONE, ONE),)
        if all(first.op == "num" for first, _ in spans):
            return tuple([first.value.numerator for first, _ in spans])
        numbers = {name: value for name, value in values.items() if not np.ndim(value)}
        return tuple(int(self.evaluate(first, numbers)) for first, _ in spans)

    def evaluation(self, values: Values, further: Sequence[Term] = ()) -> Evaluation:
        """Of terms in the core. `further` are definitions in the core."""
        arrays = {name: np.asarray(value) for name, value in values.items()}
        tables = [(name, GameTable(x, self.origin(name, values) if x.ndim else ())) for name, x in arrays.items()]
        return Evaluation(self.defined(values, further), tables)

    @quiet
    def evaluate(self, term: Term, values: Values, over: Sequence[Range] = ()) -> Array:
        """With an axis for each range, and those of a vector or a row. A formula gives 1 or 0, and NaN is undefined."""
        if term.op == "row" or term.sort is VECTOR:
            passed = self._passed(term)
            return self.evaluation(values).value(passed.entry, [*over, *passed.ranges])
        return self.evaluation(values).value(self.forms.of(term), over)

    def _lengths(self, spans: Iterable[Span], values: Values) -> tuple[int, ...]:
        def end(term: Term) -> int:
            return int(term.value if term.op == "num" else values.get(term.name) or self.evaluate(term, values))

        return tuple(max(end(last) - end(first) + 1, 0) for first, last in spans)

    def shape(self, name: str, values: Values) -> tuple[int, ...]:
        return self._lengths(self.spans(name), values)

    def sizes_in(self, values: Values) -> Values:
        """The sizes that the lengths of these arrays show."""
        arrays = {name: np.shape(value) for name, value in values.items() if name in self.inputs and np.ndim(value)}
        axes = [axis for name, shape in arrays.items() for axis in zip(self.spans(name), shape, strict=False)]
        return {last.name: length for (first, last), length in axes if first is ONE and last.name in self.inputs}

    def prediction_shape(self, values: Values) -> tuple[int, ...]:
        return self._lengths([(first, last) for _, first, last in self.predicted.ranges], values)

    @quiet
    def tabulated(self, values: Values, skip: Collection[str]) -> Values:
        """The values, with those of the defined names that the claim needs and that do not rest on these names."""
        evaluation, definitions, found = self.evaluation(values), self.defined(values), dict(values)
        for name in self.lags(self._claimed):
            if name in definitions.clauses and definitions.uses[name].isdisjoint(skip):
                with suppress(InputError):
                    spans = self.spans(name)
                    ranges = [(var(f"%axis{k}", integer=True), *span) for k, span in enumerate(spans)]
                    entry = at(name, *[index for index, _, _ in ranges]) if ranges else var(name)
                    found[name] = evaluation.value(entry, ranges)
        return found

    @cached_property
    def _hypothesis_reads(self) -> dict[Term, set[str]]:
        return {written: self.depends(written) for written in self._judged}

    @quiet
    def unmet(self, values: Values) -> Term | None:
        """The first hypothesis that is false or undefined, of those whose names all have values."""
        evaluation = self.evaluation(values)
        for written, formula in self._judged.items():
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


def _renamed(equation: Term) -> Term:
    ranges, _ = quantifiers(equation)
    [clause] = clauses_of(equation)
    return quantified(ranges, app("=", at(EXPECTED, *clause.target.args), clause.body))
