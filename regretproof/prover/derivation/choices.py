"""Parameters that the student chooses. A choice must meet the givens that limit it, so it adds no hypothesis."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from regretproof.errors import ContradictionError, InputError
from regretproof.logic.statement import Statement, Verdict
from regretproof.logic.terms import (
    INEQUALITIES,
    ZERO,
    Term,
    app,
    ascending,
    conjunction,
    conjuncts,
    quantifiers,
    substitute,
    subterms,
)
from regretproof.prover.decide import decide
from regretproof.prover.derivation.orders import without_constants
from regretproof.prover.derivation.steps import Derivation, JudgedStep, Step
from regretproof.prover.kernel.domain import defined
from regretproof.prover.relevance import defined_by, glossary_of


def limiting(problem: Statement, chosen: Collection[str]) -> tuple[Term, ...]:
    """The givens that a choice of the `chosen` parameters must be proved to meet.

    Every given that mentions one limits it, except a guarantee such as `R <= log(N)/eta + n*eta`: a bound on the
    quantity that the goal bounds, which no other given ties down. Some R meets it whatever the other inputs are, so
    assuming it restricts none of them. A guarantee must still have a value: `R <= 1/(1 - eta)` adds `1 - eta != 0`.
    The update rule of an algorithm counts as one.
    """
    givens, guarantees = _givens(problem), _guarantees(problem, chosen)
    guarantees |= {rule: [] for rule in _update_rules(problem, chosen)}
    limits = [given for given in givens if not given.free.isdisjoint(chosen) and given not in guarantees]
    needs = [need for guarantee, signs in guarantees.items() for need in (*conjuncts(defined(guarantee)), *signs)]
    limits += [need for need in needs if not need.free.isdisjoint(chosen) and not _is_evident(need, givens)]
    return tuple(dict.fromkeys(limits))


def _givens(problem: Statement) -> list[Term]:
    return [part for given in problem.hypotheses for part in conjuncts(given)]


def _sides(goal: Term) -> tuple[Term, Term] | None:
    """The quantity that the goal bounds, and its bound."""
    body = quantifiers(without_constants(goal))[1]
    if body.op not in INEQUALITIES and body.op != "=":
        return None
    left, right = body.args
    return (right, left) if body.op in (">=", ">") and right.op == "var" and left.op != "var" else (left, right)


def _guarantees(problem: Statement, chosen: Collection[str]) -> dict[Term, list[Term]]:
    """Each guarantee, with the signs that its factors must have for it to be one."""
    sides = _sides(problem.claim)
    if sides is None:
        return {}
    quantity, bound = sides
    goal, givens = quantifiers(without_constants(problem.claim))[1], _givens(problem)
    from_above = goal.op != "=" and ascending(goal)[0] is quantity
    tied = bound.free.union(chosen, *[definition.free for definition in problem.definitions])
    found: dict[Term, list[Term]] = {}
    for name in sorted(quantity.free - tied):
        about = [given for given in givens if name in given.free and given.op != "random"]
        if len(about) == 1 and _only_names(about[0], name):
            found[about[0]] = []
            continue
        floors = [given for given in about if given.op in (">=", "<=") and ascending(given) == (ZERO, quantity)]
        if floors and from_above and quantity.op == "var":
            signs = {given: _room_above_zero(given, quantity, chosen) for given in about if given not in floors}
        else:
            signs = {given: _signs_to_bound(given, name, from_above, chosen) for given in about}
        if goal.op != "=" and all(
            needs is not None and all(_is_evident(need, givens) for need in needs if need.free.isdisjoint(chosen))
            for needs in signs.values()
        ):
            found |= {given: needs or [] for given, needs in signs.items()}
    return {given: signs for given, signs in found.items() if not given.free.isdisjoint(chosen)}


def _update_rules(problem: Statement, chosen: Collection[str]) -> list[Term]:
    """The equations that set a sequence from a parameter, unless some given limits what comes of them."""
    glossary, sides = glossary_of(problem), _sides(problem.claim)
    made = {name for name in glossary.clauses if name not in chosen and glossary.closure([name]) & {*chosen}}
    clauses = [clause for name in made for clause in glossary.clauses[name]]
    projected = {defined_by(clause) for clause in clauses if quantifiers(clause)[1].args[1].op == "proj"}

    def is_harmless(given: Term) -> bool:
        body = quantifiers(given)[1]
        if body.op == "member":
            return body.args[1].op == "space" or body.args[0].name in projected
        is_a_guarantee = sides and body.op == "<=" and body.args[0] is sides[0] and sides[0].op == "var"
        return bool(is_a_guarantee and body.args[0].name not in made) or made.isdisjoint(_outside_functions(body))

    others = [given for given in _givens(problem) if given not in clauses and not given.free.isdisjoint(made)]
    is_set_once = all(
        sum(not each.free.isdisjoint(made - {name} | {*chosen}) for each in glossary.clauses[name]) == 1
        for name in made
    )
    if not (is_set_once and all(map(is_harmless, others))):
        return []
    return [clause for clause in clauses if quantifiers(clause)[0] and not clause.free.isdisjoint(chosen)]


def _outside_functions(term: Term) -> frozenset[str]:
    """A bound on a loss or its gradient along the way says something of the losses, and not of the step size."""
    if term.op in ("call", "grad", "subgrad"):
        return frozenset()
    return frozenset([term.name] if term.name else []).union(*map(_outside_functions, term.args))


def _room_above_zero(given: Term, quantity: Term, chosen: Collection[str]) -> list[Term] | None:
    """Beside `R >= 0`, a trade-off leaves room for an R if it is not negative.

    With the parameter in just one place, as in `0 <= x <= 1/eta`, the x is taken for an input that limits the choice.
    """
    if given.op != "<=" or given.args[0] is not quantity or quantity.name in given.args[1].free:
        return None
    bound = given.args[1]
    is_trade_off = any(sum(not arg.free.isdisjoint(chosen) for arg in part.args) > 1 for part in subterms(bound))
    return [app(">=", bound, ZERO)] if is_trade_off else None


def _only_names(given: Term, name: str) -> bool:
    """`R = ...`, for a real R."""
    if given.op != "=":
        return False
    left, right = given.args
    return left.op == "var" and left.name == name and not left.integer and name not in right.free


def _signs_to_bound(given: Term, name: str, from_above: bool, chosen: Collection[str]) -> list[Term] | None:
    """On what conditions the given holds once `name` is low enough (high enough, for a bound from below)."""
    body = quantifiers(given)[1]
    if body.op not in INEQUALITIES:
        return None
    own, other = ascending(body) if from_above else reversed(ascending(body))
    ends = [end for _, *limits in quantifiers(given)[0] for end in limits]
    # In `eta*x <= 1` the parameter is what is bounded. A guarantee such as `eta*R <= 1 + eta^2` has it on both sides.
    bounds_the_choice = not own.free.isdisjoint(chosen) and other.free.isdisjoint(chosen)
    if bounds_the_choice or any(name in term.free for term in (other, *ends)):
        return None
    return _signs_to_grow(own, name)


def _signs_to_grow(term: Term, name: str) -> list[Term] | None:
    """On what conditions the term is linear in `name` with a positive slope. None if it is not seen to be."""
    holders = [arg for arg in term.args if name in arg.free]
    if term.name == name:
        return None if holders else []
    if len(holders) != 1:
        return None
    first, last = term.args[0], term.args[-1]
    if term.op in ("+", "E") or (term.op == "-" and holders[0] is first):
        needs = []
    elif term.op == "*" or (term.op == "/" and holders[0] is first):
        needs = [app(">", last if holders[0] is first else first, ZERO)]
    elif term.op == "sum" and holders[0] is term.body:
        needs = [app(">=", term.last, term.first)]
    else:
        return None
    inner = _signs_to_grow(holders[0], name)
    return None if inner is None else [*needs, *inner]


def _is_evident(need: Term, givens: Sequence[Term]) -> bool:
    """Whether a condition such as `2*eta != 0` or `n >= 1` can be read off the givens."""
    if need.op in ("and", "or"):
        return (all if need.op == "and" else any)(_is_evident(part, givens) for part in need.args)
    if need.op == "forall":
        return _is_evident(need.args[-1], givens)
    if need.op not in (">", ">=", "!=") or need.args[1].op != "num":
        return False
    term, least = need.args[0], need.args[1].value
    if least == 0 and term.op in ("*", "/", "^"):
        factors = term.args[:1] if term.op == "^" else term.args
        return all(_is_evident(app(">", factor, ZERO), givens) for factor in factors)
    lower = [(term, False)] if term.op == "num" else []
    lower += [(ascending(g)[0], "=" not in g.op) for g in givens if g.op in INEQUALITIES and ascending(g)[1] is term]
    return any(
        end.op == "num" and (end.value > least or (end.value == least and (is_strict or need.op == ">=")))
        for end, is_strict in lower
    )


def judge_choices(
    derivation: Derivation, timeout: float, lemmas: Mapping[str, str]
) -> tuple[dict[Step, JudgedStep], Statement]:
    """The verdicts, and the problem with the choices among its givens if all of them pass."""
    problem = derivation.problem
    chosen = {step: step.formula for step in derivation.steps if step.kind == "choice" and step.formula}
    values = {formula.args[0].name: formula.args[1] for formula in chosen.values()}
    judged = {}
    for step, formula in chosen.items():
        try:
            verdict = _judge_choice(problem, values, formula.args[0].name, timeout, lemmas)
        except ContradictionError:
            raise
        except InputError as error:
            verdict = Verdict("unknown", message=str(error))
        judged[step] = JudgedStep(step, verdict, formula).in_doubt(step.doubt)
    if all(each.status == "proved" for each in judged.values()):
        problem = replace(problem, hypotheses=(*problem.hypotheses, *written_out(chosen.values())))
    return judged, problem


def written_out(choices: Collection[Term]) -> list[Term]:
    """With no value in terms of another parameter. A point with two such irrational values cannot be confirmed."""
    values = {choice.args[0].name: choice.args[1] for choice in choices}
    with suppress(TypeError):  # one stands where an integer must
        return [choice.with_args([choice.args[0], substitute(choice.args[1], values)]) for choice in choices]
    return list(choices)


def _judge_choice(
    problem: Statement, values: dict[str, Term], name: str, timeout: float, lemmas: Mapping[str, str]
) -> Verdict:
    """Whether the value chosen for `name` is defined and allowed. Raises `InputError` if it is no possible choice."""
    givens, limits = _givens(problem), limiting(problem, values)
    sides = _sides(problem.claim)
    bounded = sides[0].free - sides[1].free if sides else frozenset()
    others = tuple(given for given in givens if given.free.isdisjoint(values))
    # What only the guarantees speak of comes out of the choice, so the choice cannot depend on it.
    outcomes = bounded & conjunction(g for g in givens if name in g.free and g not in limits).free
    resolved = dict(values)
    try:
        for _ in values:
            resolved = {key: substitute(value, values) for key, value in resolved.items()}
        needs = {limit: substitute(limit, resolved) for limit in limits if name in limit.free}
    except TypeError as error:
        raise InputError(str(error)) from None
    value = resolved[name]
    if circular := value.free & (outcomes | values.keys()):
        raise InputError(f"{name} cannot be chosen in terms of {', '.join(sorted(circular))}, which depends on it")
    if any(part.integer and part.name == name for part in subterms(problem.claim, *givens)) and not value.integer:
        raise InputError(f"{name} is an integer; round its value with floor or ceil")

    def meets(claims: Collection[Term]) -> Verdict:
        claim = conjunction([app("=", value, value), *claims])
        return decide(Statement(claim, others, problem.definitions), timeout, lemmas)

    # A bound on a quantity that other givens tie down may still be meant as a guarantee.
    unclear = [limit for limit in needs if _may_be_guarantee(limit, bounded, values)]
    verdict = meets([need for limit, need in needs.items() if limit not in unclear])
    if verdict.status == "refuted":
        return replace(verdict, message=f"this choice breaks a given: {verdict.message}")
    if verdict.status == "proved" and unclear and meets(needs.values()).status != "proved":
        message = f"{unclear[0]} is not shown for this choice, and assuming it could restrict the other givens"
        return Verdict("unknown", message=message)
    return verdict


def _may_be_guarantee(limit: Term, bounded: frozenset[str], chosen: Collection[str]) -> bool:
    """Whether it has a part of the goal's quantity on a side of its own, or is an equation such as an update rule."""
    body = quantifiers(limit)[1]
    if body.op == "=":
        return not any(side.name in chosen for side in body.args)
    if body.op not in INEQUALITIES or any(side.name in chosen for side in body.args):
        return False
    on_both_sides = all(not side.free.isdisjoint(chosen) for side in body.args)
    return on_both_sides or any(side.free & bounded and side.free.isdisjoint(chosen) for side in body.args)
