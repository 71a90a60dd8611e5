"""Which earlier lines a line is judged from. They are few, so that a step costs no more in a long text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from regretproof.logic.terms import BINDERS, Term, quantifiers, subterms, within
from regretproof.logic.wide_operators import ORDERS
from regretproof.prover.proofreading.lines import LineTask, Premise, WrittenLine

_WINDOW = 60  # lines back, for all but definitions
_MAX_DEFINITIONS, _MAX_OTHERS = 5, 7
_LEAST_SHARED = 3  # nodes of a term that two lines have in common


def _head(formula: Term) -> Term:
    """The left side of a definition."""
    body = quantifiers(formula)[1]
    return (body.args[1] if body.op == "implies" else body).args[0]


def _is_usable(formula: Term) -> bool:
    """An order of growth hides a constant, so nothing is concluded from it."""
    return not any(part.op in ORDERS for part in subterms(formula))


def _offered(line: WrittenLine) -> Iterator[Premise]:
    for formula in filter(None, (line.formula, line.ends)):
        if _is_usable(formula):
            yield Premise(line.place.line, formula, line.role == "definition" and formula is line.formula)


def contexts(lines: Sequence[WrittenLine]) -> Iterator[tuple[WrittenLine, list[Premise]]]:
    """Each line that claims something, with its premises. A result may use its proof, which may not use it."""
    definitions: dict[Term, Premise] = {}  # by what each defines, so that a new one replaces the old
    recent: list[Premise] = []
    stated: list[WrittenLine] = []
    for line in lines:
        if stated and line.section != stated[-1].section:
            yield from _results(stated, definitions, recent)
        if line.formula is None:
            continue
        if line.role == "result":
            stated.append(line)
            continue
        if line.role == "claim":
            yield line, _chosen(line.formula, definitions, recent)
        if line.role == "supposition":  # another about the same names starts another case
            cases = [each for each in recent if each.is_supposed and each.formula.free == line.formula.free]
            recent = [each for each in recent if each not in cases or not _may_exclude(each.formula, line.formula)]
        for premise in _offered(line):
            if premise.is_definition:
                definitions[_head(premise.formula)] = premise
            else:
                recent = [*recent[-_WINDOW:], premise._replace(is_supposed=line.role == "supposition")]
    yield from _results(stated, definitions, recent)


def _may_exclude(one: Term, other: Term) -> bool:
    """All but the two halves of `0 < x < 1`."""
    a, b = quantifiers(one)[1], quantifiers(other)[1]
    return not (a.args[-1:] == b.args[:1] and a.op[0] == b.op[0] != "=")


def _results(
    stated: list[WrittenLine], definitions: Mapping[Term, Premise], recent: list[Premise]
) -> Iterator[tuple[WrittenLine, list[Premise]]]:
    for line in stated:
        if line.formula:
            yield line, _chosen(line.formula, definitions, recent)
    recent += [premise for line in stated for premise in _offered(line)]
    stated.clear()


def _chosen(formula: Term, definitions: Mapping[Term, Premise], recent: Sequence[Premise]) -> list[Premise]:
    """The definitions that it reads, and then the other lines, the likeliest first."""
    names, used = set(formula.free), list[Premise]()
    for _ in range(2):
        found = [each for head, each in reversed(list(definitions.items())) if head.name in names and each not in used]
        used += found[: _MAX_DEFINITIONS - len(used)]
        names.update(*[each.formula.free for each in used])
    parts = {part for part in subterms(formula) if part.size >= _LEAST_SHARED or part.op in ("at", "vec")}

    def bearing(place: int) -> float:
        premise = recent[place].formula
        shared = sum(part in parts for part in subterms(premise)) if not premise.free.isdisjoint(names) else 0
        foreign = len(premise.free - names)
        is_about_it = len(premise.free & names) > foreign
        return (min(shared, 6) + 3 * is_about_it + 2 * (not foreign) - foreign) + 4 / (len(recent) - place)

    ranked = sorted(range(len(recent)), key=bearing, reverse=True)[:_MAX_OTHERS]
    others = [
        recent[place] for place in ranked if bearing(place) > 2 and not recent[place].formula.free.isdisjoint(names)
    ]
    # A name that only those lines bring in may be defined in terms of the line's own.
    brought = frozenset[str]().union(*[each.formula.free for each in others[:2]])
    used += [each for head, each in definitions.items() if head.name in brought and each not in used][-2:]
    return [*used, *others]


def slots_in(lines: Sequence[WrittenLine]) -> dict[tuple[str, int], tuple[Term, Term]]:
    """The range over which each index of each sequence is summed."""
    found: dict[tuple[str, int], tuple[Term, Term]] = {}
    for total in subterms(*[line.formula for line in lines if line.formula]):
        for entry in subterms(total.body) if total.op in BINDERS and total.op != "forall" else ():
            for place, index in enumerate(entry.indices if entry.name else ()):
                if index is total.index and total.last.op == "var" and total.first.op == "num":
                    found.setdefault((entry.name, place), total.ends)
    return found


def task_for(
    line: WrittenLine, premises: Sequence[Premise], slots: Mapping[tuple[str, int], tuple[Term, Term]]
) -> LineTask:
    """An index that the text singles out, such as the best expert, is supposed to lie where its like are summed."""
    assert line.formula
    formulas = [line.formula, *[each.formula for each in premises]]
    free = frozenset[str]().union(*[formula.free for formula in formulas])
    ranges = {
        within(index, *slots[entry.name, place]): None
        for entry in subterms(*formulas)
        for place, index in enumerate(entry.indices if entry.name else ())
        if index.op == "var" and index.name in free and (entry.name, place) in slots
        if index.name.islower() and index not in slots[entry.name, place]
    }
    definitions = sum(each.is_definition for each in premises)
    return LineTask(line.formula, line.others, tuple(formulas[1:]), definitions, tuple(ranges), line.doubt)
