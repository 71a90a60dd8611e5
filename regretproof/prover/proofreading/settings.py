"""One reading of a line, in each of the settings in which it may be meant: some premises, and supposed signs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, core_of, substitute
from regretproof.prover.proofreading.conditions import Custom, domains, supposed
from regretproof.prover.proofreading.lines import LineTask
from regretproof.prover.proofreading.matching import taken_for
from regretproof.prover.proofreading.shapes import bounded_symbol, head_of
from regretproof.prover.repairs.opening import opened
from regretproof.prover.repairs.screening import SampleScreen, is_faithful, lowering_of, screen_of
from regretproof.prover.wide.places import symbols_in

_FEW_POINTS = 16


class LineSetting:
    def __init__(self, statement: Statement, custom: Custom, sources: dict[Term, Term], conditions: list[Term]) -> None:
        self.statement, self.custom = statement, custom
        self.sources = sources  # for each hypothesis that comes from a line, that line
        self.conditions = conditions  # the hypotheses that are only supposed
        self.simpler: LineSetting | None = None  # one with fewer lines, whose samples meet the others too

    @cached_property
    def screen(self) -> SampleScreen:
        return self.simpler.screen if self.simpler else screen_of(self.statement)

    @cached_property
    def seems_true(self) -> bool | None:
        """None if the samples cannot tell."""
        holds = self.screen.holds(self.statement.claim)
        return holds if holds or self.screen.is_faithful else None

    @property
    def is_telling(self) -> bool:
        return self.screen.is_faithful and len(self.screen) >= _FEW_POINTS

    def bears_out(self, formula: Term) -> bool:
        is_drawn = formula.free <= frozenset[str]().union(*[each.free for each in self.statement.formulas])
        return is_drawn and is_faithful(lowering_of(formula)) and bool(self.screen.holds(formula))

    def lines_among(self, used: Iterable[Term]) -> tuple[Term, ...]:
        used = set(used)
        return tuple(dict.fromkeys(line for form, line in self.sources.items() if form in used))


class LineReading:
    """The line's own ranges and conditions become hypotheses, so that its index is one more letter."""

    def __init__(self, task: LineTask, formula: Term) -> None:
        self.task, self.formula = task, formula
        own = opened(Statement(formula), frozenset[str]().union(*[each.free for each in task.premises]))
        self.claim, self.own, self.closed = own.statement.claim, own.statement.hypotheses, own.closed
        self.in_words, self._renamed, known = own.in_words, own.renamed, own.ranges
        self._forms = taken_for(self.claim, known, task.definitions, (*task.facts, *task.stated))
        self._settings: dict[Statement, LineSetting] = {}
        self._implied: dict[Term, frozenset[Term]] = {}  # a line, and others at whose samples it holds

    @cached_property
    def few_lines(self) -> list[tuple[Term, ...]]:
        """The small sets of premises from which most steps follow, the likeliest first."""
        facts, own = self.task.facts, tuple(filter(self.reads, self.task.definitions))
        one, two, three = (facts[:count] for count in (1, 2, 3))
        defined = [
            (*own, *[line for line in self.task.definitions if self._ties(line, some)], *some) for some in (one, two)
        ]
        return list(dict.fromkeys([(), one, own, two, defined[0], three, defined[1]]))

    def _ties(self, definition: Term, facts: Sequence[Term]) -> bool:
        """Whether it puts a name that only the facts have in terms of the claim's."""
        head = head_of(definition)
        is_foreign = (
            bool(head) and not self.reads(definition) and any(head and head.name in each.free for each in facts)
        )
        return (
            is_foreign
            and {symbol.name for symbol, _ in symbols_in(core_of(definition).args[1]) if not symbol.integer}
            <= self.claim.free
        )

    @cached_property
    def lines(self) -> tuple[Term, ...]:
        """The premises that samples can meet together. One that is false, or hard to solve, would spoil them all."""
        definitions, facts = self.task.definitions, self.task.facts
        if not self.setting(()).is_telling:
            return *definitions, *facts
        kept = definitions if self.setting(definitions).is_telling else ()
        for line in (*definitions[len(kept) :], *facts):
            so_far = self.setting(kept)
            if all(map(so_far.bears_out, self._forms[line])):  # solving for it would be slow, and skew the samples
                self._implied[line] = frozenset(self.drawn_from(kept))
            if line in self._implied or self.setting((*kept, line)).is_telling:
                kept += (line,)
        return kept

    def drawn_from(self, lines: Sequence[Term]) -> tuple[Term, ...]:
        """Without those that the rest are known to bear out."""
        return tuple(line for line in lines if line not in self._implied or not self._implied[line] <= set(lines))

    def reads(self, line: Term) -> bool:
        """Whether the line defines a name of the claim."""
        head = head_of(line)
        return bool(head and head.name in self.claim.free)

    def is_about(self, line: Term) -> bool:
        """Whether the line defines a name of the claim, or has no more names than the claim."""
        names = {symbol.name for symbol, _ in symbols_in(line) if not symbol.integer}
        shared = names & self.claim.free
        return self.reads(line) or len(shared) > len(names - shared)

    def for_concentration(self) -> LineSetting:
        """With every line, and positive parameters. Nothing is supposed about a sequence or a random name."""
        whole = self.setting((*self.task.definitions, *self.task.facts), Custom.POSITIVE)
        symbols = {each: bounded_symbol(each) for each in whole.conditions if each not in domains([self.claim])}
        dropped = {each for each, symbol in symbols.items() if symbol and (symbol.random or symbol.args)}
        hypotheses = tuple(each for each in whole.statement.hypotheses if each not in dropped)
        conditions = [each for each in whole.conditions if each not in dropped]
        return LineSetting(Statement(self.claim, hypotheses), whole.custom, whole.sources, conditions)

    def as_typed(self, conditions: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(substitute(each, self._renamed) for each in conditions))

    def setting(self, lines: Sequence[Term], custom: Custom = Custom.SIGNS) -> LineSetting:
        """With these lines, and the ranges that the text gives to the symbols in them."""
        sources = {form: line for line in lines for form in self._forms[line]}
        names = self.claim.free.union(*[form.free for form in sources])
        stated = [line for line in self.task.stated if (symbol := bounded_symbol(line)) and symbol.name in names]
        premises = list(sources)
        sources |= {form: line for line in stated for form in self._forms[line]}
        ranges = [each for each in self.task.ranges if each.args[0].args[1].name in names]
        conditions = supposed(custom, self.claim, [*premises, *ranges], [*stated, *self.own])
        conditions += [*ranges, *domains([self.claim])]
        conditions = [each for each in dict.fromkeys(conditions) if each not in sources and each.free]
        hypotheses = (*self.own, *conditions, *sources, *[each for each in domains(premises) if not each.wide])
        statement = Statement(self.claim, tuple(dict.fromkeys(hypotheses)))
        if statement not in self._settings:
            found, fewer = LineSetting(statement, custom, sources, conditions), self.drawn_from(lines)
            found.simpler = self.setting(fewer, custom) if len(fewer) < len(lines) else None
            self._settings.setdefault(statement, found)
        return self._settings[statement]
