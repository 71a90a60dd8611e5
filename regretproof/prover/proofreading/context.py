"""Which earlier lines a line is judged from. They are few, so that a step costs no more in a long text."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from regretproof.language.latex.roles import UNDER_WORDS
from regretproof.logic.terms import (
    BINDERS,
    INEQUALITIES,
    RELATIONS,
    ZERO,
    Term,
    app,
    core_of,
    quantifiers,
    subterms,
    within,
)
from regretproof.prover.covering import covering
from regretproof.prover.proofreading.conditions import is_a_rate
from regretproof.prover.proofreading.distributions import gives_a_mean, is_a_concentration_bound, is_a_declaration
from regretproof.prover.proofreading.lines import EarlierLine, LineTask, WrittenLine
from regretproof.prover.proofreading.matching import is_guessed, tidy_indices
from regretproof.prover.proofreading.shapes import (
    bounded_symbol,
    has_a_misread_operator,
    has_a_moment,
    head_of,
    may_use_independence,
)
from regretproof.prover.wide.places import symbols_in
from regretproof.prover.wide.shapes import has_order

_WINDOW = 80  # lines back, for all but definitions and ranges
_MAX_DEFINITIONS, _MAX_FACTS, _MAX_LAWS = 6, 5, 4
_PER_NAME = 3  # definitions of one name, such as a start and an update; and ranges
_LEAST_SHARED = 3  # nodes of a term that two lines have in common
_LEAST_BEARING = 2
_LATEST = 8  # lines that may serve although they bring in other names
_LONGEST_CASE, _BESIDE = 12, 2  # lines
_NEAREST, _MAX_TIES = 4, 2  # facts whose names count as in sight; and further lines that are only about those

Slots = Mapping[tuple[str, int], tuple[Term, Term]]


class LineContext(NamedTuple):
    task: LineTask
    premises: tuple[EarlierLine, ...]


class _Known(NamedTuple):
    premise: EarlierLine
    place: int  # in the outline
    until: int | None
    parts: frozenset[Term]
    is_on_an_event: bool = False  # as far as the words go, so it says nothing of a mean or a chance
    is_inner: bool = False  # a bound within a chain, of which later lines mostly use only the two ends
    is_for_a_chain: bool = False  # an instance that some link of the next chain may need


def _parts(formula: Term) -> frozenset[Term]:
    return frozenset(part for part in subterms(formula) if part.size >= _LEAST_SHARED or part.op in ("at", "vec"))


@lru_cache(maxsize=4 * _WINDOW)
def _names(formula: Term) -> frozenset[str]:
    return (
        frozenset({symbol.name for symbol, _ in symbols_in(formula) if not symbol.integer or symbol.args})
        or formula.free
    )


class _Memory:
    """What the text has said so far."""

    def __init__(self) -> None:
        self._definitions: dict[str, dict[Term, _Known]] = {}  # by name, and by left side, so that new replaces old
        self._by_value: dict[Term, _Known] = {}
        self._stated: dict[str, list[_Known]] = {}
        self._recent: deque[_Known] = deque(maxlen=_WINDOW)

    def add(self, known: _Known) -> None:
        premise = known.premise
        head, symbol = head_of(premise.formula), bounded_symbol(premise.formula)
        # A parameter or a size has one value at a time, whether the text defines it, supposes it or solves for it.
        is_a_choice = head and head.op == "var" and (premise.is_supposed or head.integer)
        is_a_choice = is_a_choice or (
            head and is_a_rate(head.name) and head.name not in core_of(premise.formula).args[1].free
        )
        if head and (
            premise.is_definition or is_a_choice or (head.op == "var" and not core_of(premise.formula).args[1].free)
        ):
            of_the_name = self._definitions.setdefault(head.name, {})
            of_the_name.pop(head, None)
            of_the_name[head] = self._by_value[core_of(premise.formula).args[1]] = known
        elif symbol:
            kept = [each for each in self._stated.get(symbol.name, []) if _goes_with(each, known)]
            self._stated[symbol.name] = [*kept[1 - _PER_NAME :], known]
            old = self._definitions.get(symbol.name, {}).get(symbol)
            # The letter has a new use, or one case is over.
            if premise.is_supposed and old and (old.premise.is_supposed or known.place - old.place > _PER_NAME):
                del self._definitions[symbol.name][symbol]
        else:
            if premise.is_supposed:  # another about the same two terms starts another case
                sides = set(core_of(premise.formula).args)
                cases = [each for each in self._recent if set(core_of(each.premise.formula).args) == sides]
                for each in cases:
                    self._recent.remove(each)
            self._recent.append(known)

    def forget(self, name: str) -> None:
        """What was supposed of a letter, when the text introduces it anew."""
        self._stated.pop(name, None)
        for known in [each for each in self._recent if name in each.premise.formula.free]:
            self._recent.remove(known)

    def _naming(self, parts: frozenset[Term]) -> list[_Known]:
        """The definitions that give a name to one of these terms."""
        named = [self._by_value[part] for part in parts if part in self._by_value]
        heads = [(head_of(each.premise.formula), each) for each in sorted(named, key=lambda each: -each.place)]
        return [each for head, each in heads if head and self._definitions[head.name].get(head) is each]

    def chosen(
        self, formula: Term, place: int, cited: Sequence[_Known], chain: range, barred: range
    ) -> tuple[list[EarlierLine], ...]:
        """The definitions that it reads, other lines with the likeliest first, and the ranges of their symbols."""

        def in_force(lines: Iterable[_Known]) -> list[_Known]:
            current = [each for each in lines if each.until is None or place < each.until]
            current = [each for each in current if each.place not in barred and not _is_a_past_case(each, chain)]
            current = [each for each in current if not (is_an_average and each.is_on_an_event)]
            return [each for each in current if not (has_a_chance and _settles_a_chance(each.premise, formula))]

        def definitions_of(names: frozenset[str]) -> list[_Known]:
            found = [in_force(list(self._definitions.get(name, {}).values()))[-_PER_NAME:] for name in sorted(names)]
            return sorted((each for group in found for each in group), key=lambda each: -each.place)

        has_a_chance = any(part.op in ("Pr", "Pr-given") for part in subterms(formula))
        is_an_average = has_a_moment(formula)
        own, parts = _names(formula), _parts(formula)
        definitions = definitions_of(formula.free)
        reached = own.union(*[_names(each.premise.formula) for each in definitions])
        recent = [each for each in in_force(self._recent) if each.place not in chain or _is_about_a_name(each)]
        recent = [each for each in recent if not each.is_for_a_chain or _touches_a_change(each, formula)]
        scores = {each: _bearing(each, parts, own, reached) + 4 / (len(recent) - at) for at, each in enumerate(recent)}
        ranked = sorted(
            (each for each in recent if scores[each] > _LEAST_BEARING), key=lambda each: (each.is_inner, -scores[each])
        )
        latest = recent[: -_LATEST - 1 : -1]
        candidates = {each: each.premise.formula for each in (*cited, *ranked, *latest)}
        candidates = {
            each: line for each, line in candidates.items() if each in cited or not each.is_inner or each.place in chain
        }
        likeliest = covering(formula, candidates, set(cited))
        likeliest += _bridge(formula, candidates, latest) if len(likeliest) < _NEAREST else []
        if core_of(formula).op == "=":  # a bound seldom makes an equation, and slows the samples
            ranked = [each for each in ranked if core_of(each.premise.formula).op == "=" or each in ranked[:1]]
        facts = list(dict.fromkeys([*likeliest, *cited, *ranked]))[:_MAX_FACTS]
        # What those bring in may be defined in terms of the line's own names, or tied to them by a short line.
        brought = reached.union(*[_names(each.premise.formula) for each in facts[:_NEAREST]])
        definitions += definitions_of(brought) + in_force(self._naming(parts))
        ties = [each for each in reversed(recent) if each not in facts and _names(each.premise.formula) <= brought]
        facts += ties[:_MAX_TIES]
        if is_a_concentration_bound(formula) or (is_an_average and may_use_independence(core_of(formula))):
            facts += [each for each in recent if each not in facts and _tells_a_law(each, brought)][-_MAX_LAWS:]
        definitions = [each for each in dict.fromkeys(definitions) if each not in facts][:_MAX_DEFINITIONS]
        names = formula.free.union(*[each.premise.formula.free for each in (*definitions, *facts)])
        stated = [each for name in sorted(names) for each in in_force(self._stated.get(name, []))]
        return tuple([each.premise for each in group] for group in (definitions, facts, stated))


def _bridge(claim: Term, candidates: Mapping[_Known, Term], latest: Sequence[_Known]) -> list[_Known]:
    """The last line that has a side of the claim, and those that lead from its other side."""
    sides = {side for side in core_of(claim).args if side.free}
    first = next((each for each in latest if not sides.isdisjoint(core_of(each.premise.formula).args)), None)
    if first is None:
        return []
    others = {each: line for each, line in candidates.items() if each is not first}
    return [first, *covering(app("and", core_of(claim), core_of(first.premise.formula)), others, set())[:_MAX_TIES]]


def _touches_a_change(known: _Known, claim: Term) -> bool:
    """It has a term or a name that only one side of the claim has."""
    relation = core_of(claim)
    if relation.op not in RELATIONS or is_a_declaration(known.premise.formula):
        return True
    left, right = relation.args
    names, parts = _names(left) ^ _names(right), _parts(left) ^ _parts(right)
    return bool(known.parts & parts or _names(known.premise.formula) & names)


def _tells_a_law(known: _Known, names: frozenset[str]) -> bool:
    """Such a line shares few terms with the bound that rests on it."""
    line = known.premise.formula
    is_about_these = any(part.drawn and part.name in names for part in subterms(line))
    is_a_range = core_of(line).op in INEQUALITIES and all(side.op in ("at", "var") for side in core_of(line).args)
    return is_about_these and (is_a_declaration(line) or gives_a_mean(line) or is_a_range)


def _is_a_past_case(known: _Known, chain: range) -> bool:
    """An index or a size that is given a value, as in the base of an induction, keeps it only for the next chain."""
    head, relation = head_of(known.premise.formula), core_of(known.premise.formula)
    is_a_case = head and head.op == "var" and head.integer and relation.args[1].op == "num"
    return bool(is_a_case) and known.place < chain.start - 1


def _settles_a_chance(premise: EarlierLine, claim: Term) -> bool:
    """The text may name an event, or a random name's value, without saying that it holds at every outcome."""
    relation = core_of(premise.formula)
    events = [part.args[0] for part in subterms(claim) if part.op in ("Pr", "Pr-given")]
    if not (events and relation.random) or bounded_symbol(premise.formula):
        return False
    if premise.is_supposed and gives_a_mean(premise.formula):
        return False
    if relation.op == "=":
        return not all(side.random for side in relation.args)
    is_a_bound = not (premise.is_supposed or all(side.random for side in relation.args))
    return is_a_bound or any(_names(relation) <= event.free for event in events)


def _is_about_a_name(known: _Known) -> bool:
    """Or about one round. Any other link of a line's own chain is of no use to it, and is hard to meet at samples."""
    line = known.premise.formula
    return any(side.name or side.op in ("E", "Pr") for side in core_of(line).args) or _is_a_recurrence(line)


@lru_cache(maxsize=4 * _WINDOW)
def _is_a_recurrence(line: Term) -> bool:
    """Its left side comes again on the right, a round earlier."""
    relation = core_of(line)
    if relation.op not in RELATIONS:
        return False
    left, right = relation.args
    indices = [index for index, _, _ in quantifiers(line)[0] if index.name in left.free]
    return any(tidy_indices(left.replacing(index, index - 1)) in subterms(right) for index in indices)


def _chain_start(lines: Sequence[WrittenLine], place: int) -> int:
    while place and lines[place].is_link:
        place -= 1
    return place


def _bearing(known: _Known, parts: frozenset[Term], own: frozenset[str], reached: frozenset[str]) -> float:
    names = _names(known.premise.formula)
    if names.isdisjoint(reached):
        return -_WINDOW
    shared, foreign = len(known.parts & parts), len(names - reached)
    return min(shared, 6) + 3 * (len(names & own) > foreign) + 2 * (not foreign) - foreign


def _goes_with(old: _Known, new: _Known) -> bool:
    """The two halves of `0 < x < 1` do, and a range that was derived goes with any. Another case does not."""
    if not new.premise.is_supposed or bounded_symbol(old.premise.formula) is not bounded_symbol(new.premise.formula):
        return True
    ends = [_end_of(core_of(each.premise.formula)) for each in (old, new)]
    if ends[0] is None or ends[1] is None:
        return False
    (old_is_lower, old_end), (new_is_lower, new_end) = ends[0], ends[1]
    if old_is_lower == new_is_lower:
        return False
    low, high = (old_end, new_end) if old_is_lower else (new_end, old_end)
    return low is not high and not (low.op == high.op == "num" and low.value > high.value)


def _end_of(relation: Term) -> tuple[bool, Term] | None:
    """Whether it is a lower bound, and the bound."""
    if relation.op[0] not in "<>":
        return None
    symbol_is_left = bool(relation.args[0].free)
    return symbol_is_left == (relation.op[0] == ">"), relation.args[symbol_is_left]


def _is_a_case(line: WrittenLine) -> bool:
    """That a term is 0 is supposed for a while, and makes too much true."""
    relation = core_of(line.formula) if line.formula and line.role == "supposition" else None
    return bool(relation and relation.op == "=" and relation.args[1] is ZERO and not has_a_moment(relation))


def _end_of_a_case(lines: Sequence[WrittenLine], place: int) -> int:
    """Before the next definition, section or other case, if the words do not end it sooner."""
    line = lines[place]
    last = min(line.until or len(lines), place + _LONGEST_CASE, len(lines))
    sides = core_of(line.formula).args if line.formula else ()
    for later in range(place + 1, last):
        other = lines[later]
        if other.section != line.section or (other.formula and core_of(other.formula).args == sides):
            return later
        if other.role == "definition":
            return later
    return last


def _offered(lines: Sequence[WrittenLine], place: int, repaired: Mapping[WrittenLine, Term]) -> Iterator[_Known]:
    """An order of growth hides a constant, so nothing is concluded from it."""
    line = lines[place]
    first = _chain_start(lines, place) if line.ends else place
    until = _end_of_a_case(lines, place) if _is_a_case(line) else line.until
    ends = None if any(each in repaired for each in lines[first : place + 1]) else line.ends
    goes_on = place + 1 < len(lines) and lines[place + 1].is_link and lines[place + 1].ends is not None
    if ends and goes_on and not _is_a_recurrence(ends):
        ends = None
    for formula in filter(None, (repaired.get(line, line.formula), ends)):
        if formula.free and not (has_order(formula) or has_a_misread_operator(formula)):
            is_definition = line.role == "definition" and formula is line.formula
            premise = EarlierLine(line.place.line, formula, is_definition, line.role == "supposition", line in repaired)
            relation = core_of(formula)
            is_a_bound = relation.op in INEQUALITIES and all(side.free for side in relation.args)
            is_inner = is_a_bound and line.is_link and (goes_on or (bool(ends) and formula is not ends))
            is_on_an_event, is_for_a_chain = line.doubt.startswith(UNDER_WORDS), line.is_worded and until is not None
            yield _Known(premise, place, until, _parts(formula), is_on_an_event, is_inner, is_for_a_chain)


def contexts(
    lines: Sequence[WrittenLine], repaired: Mapping[WrittenLine, Term] | None = None
) -> dict[WrittenLine, LineContext]:
    """For each line that claims something. A result may use its proof, which may not use it.

    Later lines go on from those that were `repaired`.
    """
    memory, slots, found = _Memory(), _slots_in(lines), dict[WrittenLine, LineContext]()
    offered = [list(_offered(lines, place, repaired or {})) for place in range(len(lines))]
    early: dict[int, list[int]] = {}
    for place, line in enumerate(lines):
        if line.since is not None and line.role != "result":
            early.setdefault(line.since, []).append(place)

    def settle(place: int, now: int) -> None:
        line = lines[place]
        assert line.formula
        barred = range(0) if line.since is None else range(line.since, place + 1)  # these may rest on it
        start = place if line.since is None else line.since
        cited = [each for other in line.cites if other < start and other not in results for each in offered[other]]
        after = lines[place + 1] if place + 1 < len(lines) and lines[place + 1].role == "claim" else None
        chain = range(_chain_start(lines, place), place)
        context = _context(line, memory.chosen(line.formula, now, cited, chain, barred), slots, after)
        beside = [each for each in lines[max(place - _BESIDE, 0) : place + _BESIDE] if each.role == "supposition"]
        near = [each.formula for each in beside if abs(each.place.line - line.place.line) <= _BESIDE]
        has_a_range = len(line.formula.free) == 1 and any(each in context.task.stated for each in near)
        found[line] = context._replace(task=context.task._replace(has_a_range_beside=has_a_range))

    def close(now: int) -> None:
        for place in results:
            settle(place, now - 1)
        for known in [each for place in results for each in offered[place]]:
            memory.add(known)
        results.clear()

    results: list[int] = []
    for place, line in enumerate(lines):
        if results and line.section != lines[results[-1]].section:
            close(place)
        for known in [each for later in early.get(place, ()) for each in offered[later]]:
            memory.add(known)
        if line.formula is None:
            continue
        if line.is_an_introduction:
            memory.forget(line.formula.args[0].name)
            continue
        if line.role == "result":
            results.append(place)
            continue
        if line.role == "claim":
            settle(place, place)
        for known in offered[place]:
            memory.add(known)
    close(len(lines))
    return found


def _slots_in(lines: Sequence[WrittenLine]) -> Slots:
    """The range over which each index of each sequence is summed, or else spoken of."""
    found: dict[tuple[str, int], tuple[Term, Term]] = {}
    binders = [part for part in subterms(*[line.formula for line in lines if line.formula]) if part.op in BINDERS]
    for total in sorted(binders, key=lambda each: each.op == "forall"):
        for entry in subterms(total.body):
            for place, index in enumerate(entry.indices if entry.name else ()):
                if (
                    index is total.index
                    and total.last.op == "var"
                    and total.first.op == "num"
                    and not (total.op == "forall" and is_guessed(total.range))
                ):
                    found.setdefault((entry.name, place), total.ends)
    return found


def _context(
    line: WrittenLine, groups: Sequence[list[EarlierLine]], slots: Slots, after: WrittenLine | None
) -> LineContext:
    """An index that the text singles out, such as the best expert, is supposed to lie where its like are summed."""
    assert line.formula
    definitions, facts, stated = (tuple(dict.fromkeys(each.formula for each in group)) for group in groups)
    formulas = [line.formula, *definitions, *facts]
    free = frozenset[str]().union(*[formula.free for formula in formulas])
    ranges = {
        within(index, *slots[entry.name, place]): None
        for entry in subterms(*formulas)
        for place, index in enumerate(entry.indices if entry.name else ())
        if index.name and index.free <= free and not index.random and (entry.name, place) in slots
        if (index.args or index.name.islower()) and index not in slots[entry.name, place]
    }
    following = after.formula if after and after.formula and not has_order(after.formula) else None
    task = LineTask(
        line.formula, line.others, definitions, facts, stated, tuple(ranges), line.doubt, line.is_link, following
    )
    task = task._replace(standing=line.standing, has_worded_grounds=line.has_worded_grounds)
    return LineContext(task, tuple(each for group in groups for each in group))
