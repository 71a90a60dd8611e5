"""Showing that a term is settled by a round: by a declaration, by its parts, by its equation, or by induction."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from regretproof.logic.normal import normal
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    TRUE,
    ZERO,
    Term,
    app,
    at,
    conjunction,
    fresh,
    quantified,
    quantifiers,
    substitute,
    subterms,
    var,
)
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.plainness import CONDITIONALS
from regretproof.prover.kernel.wide.reading import is_part
from regretproof.prover.kernel.wide.rules import detach, law
from regretproof.prover.wide.clauses import KnownClause, Values, part_of
from regretproof.prover.wide.knowledge import MISFITS, Knowledge
from regretproof.prover.wide.shapes import swapped
from regretproof.prover.wide.theories.chance.shadows import indicator
from regretproof.prover.wide.theories.rounds.clauses import (
    aligned,
    at_the_round,
    clauses,
    clauses_of,
    equations,
    instance,
    matched,
    names_behind,
    recursions,
    throughout,
)
from regretproof.prover.wide.theories.rounds.steps import (
    ROUTINE,
    applied,
    by_arithmetic,
    by_induction,
    by_logic,
    exactly,
    has_rounds,
    remembered,
)

_DECLARATIONS = ("known", "fresh", "draw")
_LAGS = (-1, 0, 1)  # of the round by which an entry is settled, after its first index
_UNFOLDING = frozenset([""])  # no name has an induction under way, but a timetable is being made


def settle(knowledge: Knowledge, term: Term, rounds: Term, inducting: frozenset[str] = frozenset()) -> Theorem | None:
    """That the term is settled by this round. The names in `inducting` have an induction under way."""

    def find() -> Theorem | None:
        for method in (_by_declaration, _by_parts, _by_cases, _as_an_indicator):
            with suppress(*MISFITS):
                if theorem := method(knowledge, term, rounds, inducting):
                    return exactly(knowledge, app("known", term, rounds), theorem)
        return None

    return remembered(knowledge, ("settled", term, rounds, inducting), find)


def is_settled(knowledge: Knowledge, term: Term, rounds: Term) -> bool:
    return not term.random or settle(knowledge, indicator(term) if term.sort is TRUE.sort else term, rounds) is not None


def condition(knowledge: Knowledge, goal: Term, inducting: frozenset[str] = frozenset()) -> Theorem | None:
    """A condition of one of the laws of rounds."""
    prove = partial(condition, inducting=inducting)
    if known := next((each for each in knowledge.theorems if each.claim is goal), None):
        return known
    if not goal.wide and goal.op != "forall":
        return by_arithmetic(knowledge, goal)
    match goal.op:
        case "known":
            return settle(knowledge, goal.args[0], goal.args[1], inducting)
        case "forall":
            return exactly(knowledge, goal, knowledge.for_each([goal.range], goal.body, prove))
        case "implies" if not goal.args[0].random:
            return knowledge.assuming(goal.args[0], lambda inside: prove(inside, goal.args[1]))
        case "and":
            return by_logic(knowledge, goal, *[prove(knowledge, part) for part in goal.args])
        case "surely":
            return by_logic(knowledge, goal, prove(knowledge, goal.args[0]))
    return as_given(knowledge, goal) or knowledge.prove(goal, ROUTINE)


def as_given(knowledge: Knowledge, goal: Term) -> Theorem | None:
    for clause in clauses(knowledge, goal.op) if goal.op != "exists" else ():
        names = zip(subterms(clause.body), subterms(goal), strict=False)
        values: Values = {}
        for own, other in names:
            values |= aligned(own, other, clause.names) if own.name and own.name == other.name else {}
        if values.keys() >= clause.names and (theorem := exactly(knowledge, goal, instance(knowledge, clause, values))):
            return theorem
    return None


def after_the_draw(knowledge: Knowledge, draw: Theorem) -> Theorem | None:
    """That the arm is settled, is in range, and has a positive chance."""
    return applied(knowledge.knowing([draw]), law("draw-settles", draw.claim), "and", condition)


def _declared(knowledge: Knowledge, declaration: Theorem) -> Theorem | None:
    """What a declaration says is settled."""
    if declaration.claim.op == "fresh":
        return detach(law("settled-fresh", declaration.claim), declaration)
    if declaration.claim.op == "draw":
        theorem = after_the_draw(knowledge, declaration)
        return part_of(theorem, theorem.claim.args[0]) if theorem else None
    return declaration


def _later(knowledge: Knowledge, known: Theorem | None, rounds: Term) -> Theorem | None:
    if known is None or known.claim.args[1] is rounds:
        return known
    return applied(knowledge.knowing([known]), law("settled-later", *known.claim.args, rounds), "known", condition)


def _by_declaration(knowledge: Knowledge, term: Term, rounds: Term, inducting: frozenset[str]) -> Theorem | None:
    if term.op in CONDITIONALS:
        return _later(knowledge, law("settled-mean", term), rounds)
    if term.drawn and not any(index.random for index in term.args):
        return _name(knowledge, term, rounds, inducting)
    for clause in clauses(knowledge, "known", "fresh") if term.random else ():
        if clause.body.args[0].op != term.op or not clause.body.args[0].free <= term.free | clause.names:
            continue
        values = matched(clause.body.args[0], term, clause.names) or at_the_round(clause, rounds)
        known = None if values is None else instance(knowledge, clause, values)
        known = _later(knowledge, known and _declared(knowledge, known), rounds)
        if known and (same := by_logic(knowledge, app("=", term, known.claim.args[0]))):
            return detach(law("settled-equal", term, known.claim.args[0], rounds), same, known)
    return None


def _by_parts(knowledge: Knowledge, term: Term, rounds: Term, inducting: frozenset[str]) -> Theorem | None:
    if term.drawn or term.op in CONDITIONALS:
        return None
    parts = [part for part in subterms(term) if part is not term and may_be_settled_whole(knowledge, part)]
    return applied(knowledge, law("settled", term, rounds, *parts), "known", partial(condition, inducting=inducting))


def may_be_settled_whole(knowledge: Knowledge, part: Term) -> bool:
    """Though not all that it reads is."""
    if not part.random or part.name or part.sort is TRUE.sort:
        return False
    if part.op in BINDERS and (part.first.random or part.last.random):
        return True
    is_declared = any(clause.body.args[0].op == part.op for clause in clauses(knowledge, "known", "fresh"))
    return is_declared or (part.op == "if" and part.args[1:] == (ONE, ZERO))


def _name(knowledge: Knowledge, name: Term, rounds: Term, inducting: frozenset[str]) -> Theorem | None:
    """Several clauses may each cover some of the indices, as the start and the step of a recursion do."""
    defining = equations(knowledge, name.name)
    if not inducting and (timetable := _timetable(knowledge, name.name)):
        knowledge, defining = knowledge.knowing(timetable), []

    declaring = [each for each in clauses(knowledge, *_DECLARATIONS) if each.body.args[0].name == name.name]
    declaring.sort(key=lambda clause: clause.body.op == "draw")
    recursive = recursions(knowledge, name.name, inducting) if defining else []
    goal, cases = app("known", name, rounds), list[Theorem]()
    for clause in [*declaring, *[each for each in defining if each not in recursive]]:
        if case := _by_clause(knowledge, clause, name, rounds, inducting):
            cases.append(case)
            if theorem := case if case.claim is goal else by_arithmetic(knowledge, goal, *cases):
                return theorem
    may_induct, inner = recursive and name.indices and name.name not in inducting, inducting | {name.name}
    if may_induct and (lemma := _by_induction(knowledge, recursive, name.indices[0], rounds, inner)):
        return _name(knowledge.knowing([lemma]), name, rounds, inner)
    return _in_another_shape(knowledge, name, rounds, inducting, [each.body.args[0] for each in declaring + defining])


def _timetable(knowledge: Knowledge, name: str) -> list[Theorem]:
    """For a name in a recursion, how soon each of its clauses is settled. One induction then serves every question."""
    own = equations(knowledge, name)
    if not any(name in names_behind(knowledge, clause.body.args[1]) for clause in own):
        return []
    sources = {clause.theorem: None for clause in clauses(knowledge, "=", "member", *_DECLARATIONS)}
    sources |= {clause.theorem: None for clause in clauses(knowledge, "<=") if clause.body.args[0].integer}  # an index
    relevant = [
        each
        for each in sources
        if has_rounds(each.claim) or any(clause.body.args[0].drawn for clause in clauses_of(each))
    ]
    names = frozenset[str]().union(*[each.claim.free for each in relevant])
    general = knowledge.only(
        [*relevant, *[each for each in knowledge.theorems if not each.claim.wide and each.claim.free <= names]]
    )

    def soonest(inside: Knowledge, equation: Theorem) -> Theorem | None:
        head = equation.claim.args[0]
        for lag in _LAGS if head.indices and not head.indices[0].wide else ():
            if theorem := settle(inside, head, normal(head.indices[0] + lag), _UNFOLDING):
                return theorem
        return None

    found = [
        remembered(general, ("timetable", clause), partial(throughout, general, clause, {}, soonest)) for clause in own
    ]
    return [each for each in found if each] if all(found) else []


def _by_clause(
    knowledge: Knowledge, clause: KnownClause, name: Term, rounds: Term, inducting: frozenset[str]
) -> Theorem | None:
    """That the name is settled, perhaps on the condition that the clause covers it."""
    values = aligned(clause.body.args[0], name, clause.names)
    if values.keys() < clause.names:
        return None
    body = substitute(clause.body, values)
    try:
        needs = [is_part(name, body.args[0]), *clause.conditions(values)]
    except MISFITS:
        return None
    covers = conjunction([*needs, *([] if body.op == "=" else [app("<=", body.args[-1], rounds)])])

    def inside(known: Knowledge) -> Theorem | None:
        if (theorem := instance(known, clause, values)) is None:
            return None
        whole = _by_equation(known, theorem, rounds, inducting) if body.op == "=" else _declared(known, theorem)
        if (whole := _later(known, whole, rounds)) is None or whole.claim.args[0] is name:
            return whole
        return applied(known.knowing([whole]), law("settled-part", name, *whole.claim.args), "known", condition)

    if by_arithmetic(knowledge, covers):
        return inside(knowledge)
    return None if by_arithmetic(knowledge, app("not", covers)) else knowledge.assuming(covers, inside)


def _by_equation(knowledge: Knowledge, equation: Theorem, rounds: Term, inducting: frozenset[str]) -> Theorem | None:
    value = settle(knowledge, equation.claim.args[1], rounds, inducting)
    return detach(law("settled-equal", *equation.claim.args, rounds), equation, value) if value else None


def entrywise(vector: Term) -> Term:
    """A vector's name, as the vector of its entries."""
    index = var(fresh("i", vector.free), integer=True)
    return app("vector", index, app("span", 1, vector.args[-1]), at(vector.name, *vector.indices, index, drawn=True))


def _in_another_shape(
    knowledge: Knowledge, name: Term, rounds: Term, inducting: frozenset[str], heads: Sequence[Term]
) -> Theorem | None:
    """A vector through its entries, or an entry through its vector."""
    if name.op == "vec" and any(head.op == "at" for head in heads):
        same = by_logic(knowledge, app("=", name, entrywise(name)))
        return _by_equation(knowledge, same, rounds, inducting) if same else None
    vector = next((head for head in heads if head.op == "vec" and len(head.args) == len(name.args)), None)
    if name.op == "at" and vector and equations(knowledge, name.name) and all(head.op != "at" for head in heads):
        rule = law("settled-part", name, vector.with_args((*name.args[:-1], vector.args[-1])), rounds)
        return applied(knowledge, rule, "known", partial(condition, inducting=inducting))
    return None


def _by_induction(
    knowledge: Knowledge, recursive: Sequence[KnownClause], last: Term, rounds: Term, inducting: frozenset[str]
) -> Theorem | None:
    """That all which the clauses define, up to this first index, is settled. Another name has its own induction."""
    level = knowledge.new_variable("m", integer=True)

    def up_to(clause: KnownClause, bound: Term) -> Term:
        own = {index.name: var(f"{index.name}'{level.name}", integer=True) for index, _, _ in clause.ranges}
        head = substitute(clause.body.args[0], own)
        guard = conjunction([app("<=", head.indices[0], bound), *[substitute(each, own) for each in clause.guards]])
        ranges = [(own[i.name], substitute(a, own), substitute(b, own)) for i, a, b in clause.ranges]
        return quantified(ranges, app("implies", guard, app("known", head, rounds)))

    def statement(bound: Term) -> Term:
        return conjunction(up_to(clause, bound) for clause in recursive)

    def shown(known: Knowledge, bound: Term) -> Theorem | None:
        proofs = []
        for clause in recursive:
            goal = up_to(clause, bound)
            prove = partial(_one_entry, clause=clause, rounds=rounds, inducting=inducting)
            proofs.append(exactly(known, goal, known.for_each(quantifiers(goal)[0], quantifiers(goal)[1], prove)))
            if proofs[-1] is None:
                return None
        return by_logic(known, statement(bound), *proofs)

    lowest = {index.name: first for index, first, _ in recursive[0].ranges}
    start = normal(substitute(recursive[0].body.args[0].indices[0], lowest) - 1)
    bounds = level, start, app("max", start, last)
    return by_induction(
        knowledge,
        bounds,
        statement(level),
        lambda known, _: shown(known, start),
        lambda known, _: shown(known, level + 1),
    )


def _one_entry(
    knowledge: Knowledge, goal: Term, clause: KnownClause, rounds: Term, inducting: frozenset[str]
) -> Theorem | None:
    """`guard implies known(head)`, by the head's own equation."""
    guard, (head, _) = goal.args[0], goal.args[1].args
    if denial := by_arithmetic(knowledge, app("not", guard)):
        return by_logic(knowledge, goal, denial)
    return knowledge.assuming(
        guard, lambda inside: exactly(inside, goal.args[1], _by_clause(inside, clause, head, rounds, inducting))
    )


def ranges_of(knowledge: Knowledge, integer: Term) -> Iterator[tuple[Term, Term]]:
    """Constant ends between which a random integer may be known to lie."""
    lows, highs = list[Term](), list[Term]()
    for clause in clauses(knowledge, "draw", "<=", ">=", "<", ">"):
        for place, side in enumerate(clause.body.args[:2]):
            if not (side.drawn and side.name == integer.name):
                continue
            values = aligned(side, integer, clause.names)
            other = substitute(clause.body.args[1 - place], values)
            if clause.body.op == "draw":
                yield ONE, other.dimension or ONE
            elif other.integer and not other.wide and values.keys() >= clause.names:
                (highs if ("<" in clause.body.op) == (place == 0) else lows).append(other)
    yield from ((low, high) for low in lows for high in highs)


def _by_cases(knowledge: Knowledge, term: Term, rounds: Term, inducting: frozenset[str]) -> Theorem | None:
    """A random index or end that is settled, and lies in a range throughout which the term is."""
    places = term.args if term.drawn else term.ends if term.op in BINDERS else ()
    choice = next((part for part in subterms(*places) if part.drawn and part.integer), None)
    if choice is None or settle(knowledge, choice, rounds, inducting) is None:
        return None
    index = knowledge.new_variable("i", integer=True)
    general = swapped(term, {choice: index})
    for first, last in ranges_of(knowledge, choice):
        rule = law("settled-choice", app("forall", index, first, last, app("known", general, rounds)), choice)
        if theorem := applied(knowledge, rule, "known", partial(condition, inducting=inducting)):
            return theorem
    return None


def _as_an_indicator(knowledge: Knowledge, term: Term, rounds: Term, inducting: frozenset[str]) -> Theorem | None:
    """That a time has come is settled, if that or its opposite is declared to be, or that it is each earlier time."""
    if term.op != "if" or term.args[1:] != (ONE, ZERO) or not term.random or inducting:
        return None
    times = {part.name for part in subterms(term) if part.drawn}
    for clause in clauses(knowledge, "known"):
        declared = clause.body.args[0]
        if len(clause.ranges) != 1 or declared.sort is not ZERO.sort or declared.name in times:
            continue
        if not times <= names_behind(knowledge, declared) or clause.body.args[1].wide:
            continue
        index, first, _ = clause.ranges[0]
        now = normal(rounds - clause.body.args[1] + index)
        earlier = knowledge.new_variable("s", integer=True)
        latest = app("if", app(">=", now, first), declared.replacing(index, now), 0)
        so_far = app("sum", earlier, first, now, declared.replacing(index, earlier))
        facts = [each for each in knowledge.theorems if not has_rounds(each.claim)]
        for other in (declared.replacing(index, now), ONE - latest, ONE - so_far, so_far):
            if (known := settle(knowledge, other, rounds, frozenset(times))) is None:
                continue
            if same := knowledge.only(facts).core(app("=", term, other), ROUTINE):
                return detach(law("settled-equal", term, other, rounds), same, known)
    return None
