"""The verdict on one line, in a worker. `follows` is the kernel's word, and `suspect` needs a counterexample."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from regretproof.logic.statement import Statement
from regretproof.logic.terms import BINDERS, FALSE, Term, app, core_of, subterms
from regretproof.prover.diagnosis.trials import GAVE_UP
from regretproof.prover.instances.refuting import example
from regretproof.prover.proofreading.conditions import SUPPOSABLE, Custom, domains
from regretproof.prover.proofreading.distributions import calls_for_concentration
from regretproof.prover.proofreading.lines import LineTask, LineVerdict
from regretproof.prover.proofreading.orders import judge_order
from regretproof.prover.proofreading.settings import LineReading, LineSetting
from regretproof.prover.proofreading.shapes import bounded_symbol
from regretproof.prover.proofreading.suspicion import always_undefined, suspected
from regretproof.prover.repairs.budget import FULL_EFFORT, ProofBudget
from regretproof.prover.repairs.screening import screen_of
from regretproof.prover.routine.proving import RoutineDepth, proved_as_routine, sorted_givens
from regretproof.prover.wide.knowledge import MISFITS
from regretproof.prover.wide.shapes import has_order
from regretproof.prover.wide.theories.calculus.values import takes_a_limit
from regretproof.prover.wide.theories.chance.shadows import Shadows

_NEAREST = 2  # earlier lines, besides definitions, that are tried before all of them are
_MAX_TRIES = 3  # settings in which one reading reaches the prover
_LIKELY_SHARE, _BLIND_SHARE = 0.55, 0.2  # of the budget, for a proof that the samples bear out; and that they cannot
_CONCENTRATION_SHARE, _ROUTINE_SHARE = 0.6, 0.4
_LETTERS_SHARE = 0.5  # of a proof's share
_DEEP_EFFORT = 6  # rounds of the search
_PRUNING_SHARE = 0.3
_TRIMMING_SHARE, _LEAST_RETRY_SHARE = 0.13, 0.017
_EXAMPLE_SECONDS = 0.3  # of the processor. A proof that was found is not given up for want of them

_Search = Callable[[Statement, float], frozenset[Term] | None]  # with a share of the budget; the givens that it used


class _LineJudge:
    def __init__(self, task: LineTask, budget: ProofBudget, is_deep: bool) -> None:
        self._task, self._budget, self._is_deep = task, budget, is_deep
        self._has_held = False  # some reading held at the samples, and was not proved
        self._is_cut_short = False  # a search was stopped by the clock

    def verdict(self) -> LineVerdict:
        task = self._task
        readings = [LineReading(task, formula) for formula in (task.formula, *task.others)]
        if not task.doubt and (found := always_undefined(readings[0], self._budget)):
            return found
        if found := self._by_concentration(readings[0]):
            return found
        for reading in readings:
            if found := self._follows(reading):
                return found
        if self._has_held:
            message = "it held at the points that were tried, and no proof was found"
            return LineVerdict("unknown", message=message, is_pending=True)
        cut_short = self._budget.searches_cut_short
        if task.doubt:
            message = f"it does not follow from the lines before it, and {task.doubt}"
        elif found := suspected(readings, self._budget):
            return found
        else:
            message = "it does not follow from the lines that were read"
            self._is_cut_short |= self._budget.searches_cut_short > cut_short  # a repair may yet be proved
        if not self._budget.left:
            return LineVerdict("unknown", message="the time ran out", is_pending=True)
        return LineVerdict("unknown", message=message, is_pending=self._is_cut_short)

    def _by_concentration(self, reading: LineReading) -> LineVerdict | None:
        """Samples seldom tell which lines a tail bound needs, so it gets them all, in the pass that has the time."""
        if not calls_for_concentration(self._task):
            return None
        if not self._is_deep:
            self._is_cut_short = True
            return None
        return self._proved(reading, reading.for_concentration(), _CONCENTRATION_SHARE)

    def _settings(self, reading: LineReading) -> Iterator[LineSetting]:
        """Those that are worth a try, the weakest first. What fails when most is granted fails in them all."""
        task = self._task
        yield from map(reading.setting, reading.few_lines)
        everything = reading.lines
        definitions = tuple(line for line in everything if line in task.definitions)
        few = [lines for lines in reading.few_lines if set(lines) <= set(everything)]
        choices = dict.fromkeys([*few, definitions, everything[: len(definitions) + _NEAREST], everything])
        if not self._is_hopeless(reading.setting(everything, Custom.SMALL)):
            for custom in SUPPOSABLE[:-1]:
                if not self._is_hopeless(reading.setting(everything, custom)):
                    yield from (reading.setting(lines, custom) for lines in choices)
        elif not self._is_hopeless(reading.setting(everything)):  # a supposed sign may be at odds with a line
            yield from (reading.setting(lines) for lines in choices)
        yield from (reading.setting(lines, Custom.LABELS) for lines in ((), everything))
        # The lines that spoil the samples may still serve the prover.
        if aside := [
            line for line in (*task.definitions, *task.facts) if line not in everything and reading.is_about(line)
        ]:
            yield reading.setting((*definitions, *aside[:_NEAREST]))

    @staticmethod
    def _is_hopeless(setting: LineSetting) -> bool:
        return setting.seems_true is False

    def _follows(self, reading: LineReading) -> LineVerdict | None:
        tried, blind = list[LineSetting](), list[LineSetting]()
        effort = _DEEP_EFFORT if self._is_deep else FULL_EFFORT
        for setting in self._settings(reading):
            if len(tried) == _MAX_TRIES or not self._budget.left:
                break
            if setting in tried or setting in blind or setting.seems_true is False:
                continue
            if setting.seems_true is None:  # the samples cannot tell, so the prover has only a glance for now
                blind.append(setting)
                found = self._proved(reading, setting, _BLIND_SHARE, effort=0) if len(blind) <= _MAX_TRIES else None
            else:
                self._has_held = True
                setting = self._pruned(reading, setting) if self._is_deep else setting
                found = None if setting in tried else self._proved(reading, setting, _LIKELY_SHARE, effort)
                tried.append(setting)
            if found:
                return found
            if self._is_deep and tried == [setting] and (found := self._as_routine(reading, setting)):
                return found
        richest = sorted(blind, key=lambda each: (bool(len(each.screen)), len(each.sources)), reverse=True)
        for setting in [] if tried else dict.fromkeys([*blind[:1], *richest[:1]]):
            self._is_cut_short |= takes_a_limit(reading.claim)
            if found := self._proved(reading, setting, _BLIND_SHARE):
                return found
        return None

    def _pruned(self, reading: LineReading, setting: LineSetting) -> LineSetting:
        """Without the lines that the samples can spare, since each slows the search.

        Definitions go first: what was derived from them is nearer to the claim.
        """
        stop = self._budget.left - _PRUNING_SHARE * self._budget.seconds
        lines = [line for line in setting.lines_among(setting.sources) if line not in self._task.stated]
        for line in sorted(lines, key=lambda each: (each in self._task.definitions, lines.index(each)), reverse=True):
            fewer = reading.setting([each for each in lines if each is not line], setting.custom)
            if self._budget.left > stop and fewer.seems_true:
                lines.remove(line)
                setting = fewer
        return setting

    def _proved(
        self, reading: LineReading, setting: LineSetting, share: float, effort: int = FULL_EFFORT
    ) -> LineVerdict | None:
        searches: list[_Search] = [lambda statement, share: self._budget.proof(statement, share, effort)]
        if effort and _has_letters_to_gain(setting):
            searches.insert(
                0, lambda statement, share: self._budget.proof_by_letters(statement, share * _LETTERS_SHARE)
            )
        for search in searches:
            before = self._budget.left
            if before and (used := search(setting.statement, share)) is not None:
                return self._shown(reading, setting, self._trimmed(setting, used, before - self._budget.left, search))
        return None

    def _as_routine(self, reading: LineReading, setting: LineSetting) -> LineVerdict | None:
        """Sums or products, term by term. These tactics do not say which definitions and signs they used."""
        if not any(part.op in BINDERS for part in subterms(reading.claim)):
            return None
        facts = [form for form, line in setting.sources.items() if line in self._task.facts]
        givens = tuple(each for each in setting.statement.hypotheses if each not in facts)
        problem, budget = Statement(reading.claim, givens), self._budget
        seconds = min(_ROUTINE_SHARE * budget.seconds, budget.left)
        with suppress(*GAVE_UP, *MISFITS):
            known = sorted_givens(problem, budget.lemmas)
            if found := proved_as_routine(known, reading.claim, facts, seconds, RoutineDepth.SHAPE):
                named = [each for each in givens if each in (*setting.sources, *setting.conditions)]
                return self._shown(reading, setting, frozenset([*found.premises, *named]))
        return None

    def _shown(self, reading: LineReading, setting: LineSetting, used: frozenset[Term]) -> LineVerdict | None:
        needs = self._fewest(setting, used, reading.own)
        used = used.difference(setting.conditions).union(needs)
        if not self._can_all_hold(reading, setting, used):
            return None
        forms = [(line, form) for form, line in setting.sources.items() if form in used and form is not line]
        instances = tuple((line, reading.as_typed([form])[0]) for line, form in forms)
        return LineVerdict(
            "follows", reading.formula, setting.lines_among(used), reading.as_typed(needs), instances=instances
        )

    def _trimmed(self, setting: LineSetting, used: frozenset[Term], seconds: float, search: _Search) -> frozenset[Term]:
        """A search takes what it is given. If it was quick, it is run again without each line and sign in turn."""
        claim, budget = setting.statement.claim, self._budget
        stop, share = (
            budget.left - _TRIMMING_SHARE * budget.seconds,
            1.5 * seconds / budget.seconds + _LEAST_RETRY_SHARE,
        )
        signs = frozenset(each for each in setting.conditions if each in used and bounded_symbol(each))
        signs -= {*domains([claim])}
        for spared in [signs, *[{each} for each in setting.statement.hypotheses if each in (*setting.sources, *signs)]]:
            if spared & used and budget.left - seconds > max(stop, 0):
                rest = tuple(each for each in setting.statement.hypotheses if each in used - spared)
                fewer = search(Statement(claim, rest), share)
                used = used if fewer is None else fewer
        return used

    def _fewest(self, setting: LineSetting, used: frozenset[Term], own: Sequence[Term]) -> list[Term]:
        """The conditions to show. A domain such as `2*eta != 0` gives way to signs from which it plainly follows."""
        signs = [each for each in setting.conditions if bounded_symbol(each) and core_of(each).op in (">", ">=")]
        kept = {each for each in setting.conditions if each in used}
        known = [*own, *[each for each in setting.sources if each in used and bounded_symbol(each)]]
        for domain in [each for each in setting.conditions if each in kept and each not in signs]:
            near = [each for each in signs if each.free <= domain.free and each in kept]
            more = [each for each in signs if each.free <= domain.free]
            for reasons in (
                [] if domain not in domains([setting.statement.claim]) else dict.fromkeys([(*near,), (*more,)])
            ):
                if core_of(domain).op == "exists" or self._budget.is_plain(domain, [*known, *reasons]):
                    kept = kept - {domain} | set(reasons if core_of(domain).op != "exists" else ())
                    break
        return [each for each in setting.conditions if each in kept]

    def _can_all_hold(self, reading: LineReading, setting: LineSetting, used: frozenset[Term]) -> bool:
        """With no range empty, and with room to spare in what is only supposed.

        Lines that are at odds would prove anything. Supposing `X >= 0` where `E(X) = 0` would prove too much.
        """
        if not used:
            return True
        sizes = [each for each in setting.conditions if each.op == ">=" and each.args[0].integer]
        formulas = [each for each in setting.statement.hypotheses if each in used or each in (*sizes, *reading.own)]
        formulas = [_strictly(each) if each in setting.conditions else each for each in formulas]
        # That an integral exists is a condition on its own terms, which the others do not touch.
        formulas = [each for each in formulas if all(part.op != "exists" for part in subterms(each))]
        with suppress(*GAVE_UP, *MISFITS):
            return not formulas or example(Statement(FALSE, tuple(formulas)), _EXAMPLE_SECONDS) is not None
        return False


def _has_letters_to_gain(setting: LineSetting) -> bool:
    """It holds for any numbers in place of its norms, inner products and means, as far as samples tell."""
    statement, shadows = setting.statement, Shadows()
    if not statement.claim.wide:
        return False
    with suppress(*MISFITS):
        claim, given = shadows.of(statement.claim), []
        for each in statement.hypotheses:
            with suppress(*MISFITS):
                given += [shadows.of(each)] if statement.claim.random or not each.random else []
        return screen_of(Statement(claim, tuple(given))).holds(claim) is not False
    return False


def _strictly(condition: Term) -> Term:
    if condition.op == "forall":
        return condition.with_body(_strictly(condition.body))
    symbol = bounded_symbol(condition)
    is_weak = condition.op in ("<=", ">=") and symbol and not symbol.integer
    return app(condition.op[0], *condition.args) if is_weak else condition


def judge(task: LineTask, budget: ProofBudget, is_deep: bool = True) -> LineVerdict:
    if has_order(task.formula):
        return judge_order(task, budget)
    if any(part.op == "Pr" and not part.args[0].random for part in subterms(task.formula)):
        return LineVerdict("unknown", message="the text does not show what is random in it")
    return _LineJudge(task, budget, is_deep).verdict()
