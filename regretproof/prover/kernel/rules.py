"""The rules of inference. A `Theorem` says: wherever its hypotheses hold, so does its claim."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import InitVar, dataclass

from regretproof.logic.normal import normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    FORMULAS,
    Lambda,
    Substitution,
    Term,
    app,
    conjunction,
    conjuncts,
    substitute,
    within,
)
from regretproof.prover.kernel.axioms import AXIOMS
from regretproof.prover.kernel.calculus import Box, derivative, positive_on, regular
from regretproof.prover.kernel.definitions import check_definitions, head
from regretproof.prover.kernel.domain import defined
from regretproof.prover.kernel.smt import Method, contradiction

_SEAL = object()  # a theorem cannot be built without it
_FULL_EFFORT = 10**6  # z3's steps

Call = tuple[Hashable, ...]  # the name of a rule's function, then those of its arguments that are no theorems


class RuleError(Exception):
    """A rule was given premises of the wrong shape."""


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Theorem:
    seal: InitVar[object]
    claim: Term
    hypotheses: frozenset[Term]
    rule: str
    premises: tuple[Theorem, ...]
    script: str  # what z3 was asked, if it was
    call: Call = ()  # with the premises, enough to apply the rule again
    wide: bool = False  # then only the rules of wide/rules.py take it

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise RuleError("only the kernel's rules make theorems")

    def __repr__(self) -> str:
        return f"|- {self.claim}"


def _derive(
    rule: str, claim: Term, *premises: Theorem, call: Call, hypotheses: Iterable[Term] | None = None, script: str = ""
) -> Theorem:
    if hypotheses is None:
        hypotheses = frozenset[Term]().union(*[premise.hypotheses for premise in premises])
    # These rules treat a hypothesis as true or false, and a random one is neither.
    require(not (claim.wide or any(premise.wide for premise in premises)), "this rule is for the core alone")
    return Theorem(_SEAL, claim, frozenset(hypotheses), rule, premises, script, call)


def derive_wide(
    rule: str, claim: Term, *premises: Theorem, call: Call, hypotheses: Iterable[Term] | None = None
) -> Theorem:
    """For wide/rules.py alone."""
    assumed = frozenset[Term]().union(*[each.hypotheses for each in premises]) if hypotheses is None else hypotheses
    formulas = [claim, *assumed]
    require(all(formula.op in FORMULAS for formula in formulas), "a theorem is about formulas")
    return Theorem(_SEAL, claim, frozenset(formulas[1:]), rule, premises, "", call, any(f.wide for f in formulas))


def require(condition: object, reason: str) -> None:
    if not condition:
        raise RuleError(reason)


def require_arbitrary(names: Iterable[str], terms: Iterable[Term]) -> None:
    require(all(term.free.isdisjoint(names) for term in terms), "the variable is not arbitrary")


def assume(formula: Term) -> Theorem:
    """A formula holds wherever it holds. It stays a hypothesis until it is discharged."""
    return _derive("hypothesis", formula, call=("assume", formula), hypotheses=[formula])


def discharge(formula: Term, theorem: Theorem) -> Theorem:
    """From B under the hypothesis A, conclude that A implies B."""
    claim = app("implies", formula, theorem.claim)
    return _derive("logic", claim, theorem, call=("discharge", formula), hypotheses=theorem.hypotheses - {formula})


def axiom(name: str, /, **values: Term | Lambda) -> Theorem:
    """An instance of an axiom of the operator table."""
    return _derive(name, substitute(AXIOMS[name], values), call=("axiom", name, tuple(values.items())))


def instantiate(theorem: Theorem, values: Substitution) -> Theorem:
    """What holds for all values holds for these, in the hypotheses and the claim alike."""
    hypotheses = [substitute(hypothesis, values) for hypothesis in theorem.hypotheses]
    require(not any(hypothesis.wide for hypothesis in hypotheses), "this rule is for the core alone")
    call = ("instantiate", tuple(values.items()))
    return _derive("instance", substitute(theorem.claim, values), theorem, call=call, hypotheses=hypotheses)


def _follows_by_normal_form(goal: Term, claims: Sequence[Term]) -> bool:
    """The commonest step needs no solver: each part of the goal is known, or is equivalent to what is known."""
    equivalences = [claim for claim in claims if claim.op == "=" and claim.args[0].op in FORMULAS]
    known = {part for claim in claims if claim not in equivalences for part in conjuncts(normal(claim))}
    pairs = [claim.args for claim in equivalences]
    for a, b in pairs + [pair[::-1] for pair in pairs]:
        if known.issuperset(conjuncts(normal(a))):
            known.update(conjuncts(normal(b)))
    return known.issuperset(conjuncts(normal(goal)))


def deduce(
    goal: Term, premises: Sequence[Theorem], method: Method = "linear", effort: int = _FULL_EFFORT
) -> Theorem | None:
    """The goal, if it follows from the premises by logic and polynomial arithmetic."""
    if _follows_by_normal_form(goal, [premise.claim for premise in premises]):
        return _derive("algebra", goal, *premises, call=("deduce", goal, method))
    script = contradiction([normal(p.claim) for p in premises] + [normal(app("not", goal))], method, effort)
    return _derive("arithmetic", goal, *premises, call=("deduce", goal, method), script=script) if script else None


def apply(implication: Theorem, *premises: Theorem) -> Theorem:
    """From `A implies B` and A, conclude B."""
    require(implication.claim.op == "implies", "apply needs an implication")
    condition, conclusion = implication.claim.args
    known = {part for premise in premises for part in conjuncts(normal(premise.claim))}
    require(known.issuperset(conjuncts(normal(condition))), "the premises do not give the condition")
    return _derive("logic", conclusion, implication, *premises, call=("apply",))


def generalise(index: Term, first: Term, last: Term, theorem: Theorem) -> Theorem:
    """What holds for an arbitrary index in a range holds for the whole range."""
    hypotheses = theorem.hypotheses - {within(index, first, last)}
    require(index.op == "var", "only a variable can be generalised")
    require_arbitrary([index.name], [*hypotheses, first, last])
    claim = app("forall", index, first, last, theorem.claim)
    return _derive("logic", claim, theorem, call=("generalise", index, first, last), hypotheses=hypotheses)


def specialise(theorem: Theorem, value: Term) -> Theorem:
    """What holds for a whole range holds for any integer in it."""
    require(theorem.claim.op == "forall" and value.integer, "specialise needs a range and an integer")
    index, first, last, body = theorem.claim.args
    claim = app("implies", within(value, first, last), substitute(body, {index.name: value}))
    return _derive("logic", claim, theorem, call=("specialise", value))


def induction(formula: Term) -> Theorem:
    """`P[t] for t in a..b` follows from P[a] and from `P[t] implies P[t+1] for t in a..b-1`."""
    require(formula.op == "forall" and formula.first.integer, "induction needs a range that starts at an integer")
    index, first, last, body = formula.args
    base = app("implies", app("<=", first, last), substitute(body, {index.name: first}))
    step = app("forall", index, first, last - 1, app("implies", body, substitute(body, {index.name: index + 1})))
    return _derive("induction", app("implies", app("and", base, step), formula), call=("induction", formula))


def same(term: Term) -> Theorem:
    """A term equals its normal form."""
    return _derive("algebra", app("=", term, normal(term)), call=("same", term))


def _replace(term: Term, pairs: Mapping[Term, Term]) -> Term:
    """Put equals for equals, except under a binder whose variable either side mentions."""
    if term in pairs or not term.args:
        return pairs.get(term, term)
    if term.op not in BINDERS:
        return term.with_args([_replace(a, pairs) for a in term.args])
    index, first, last, body = term.args
    uncaptured = {old: new for old, new in pairs.items() if index.name not in old.free | new.free}
    return term.with_args((index, _replace(first, pairs), _replace(last, pairs), _replace(body, uncaptured)))


def rewrite(equation: Theorem, shape: Term, steps: Sequence[Theorem]) -> Theorem:
    """From a = b, where `shape` is b rearranged, conclude that a equals `shape` with equals put for equals."""
    require(all(theorem.claim.op == "=" for theorem in (equation, *steps)), "rewrite needs equations")
    left, right = equation.claim.args
    require(normal(right) is normal(shape), "the shape is not a rearrangement")
    result = normal(_replace(shape, {step.claim.args[0]: step.claim.args[1] for step in steps}))
    return _derive("algebra", app("=", left, result), equation, *steps, call=("rewrite", shape))


def termwise(op: str, theorem: Theorem) -> Theorem:
    """Sums, products, maximisers and quantifiers are equal if their bodies are equal on the range."""
    require(op in ("sum", "prod", "argmax", "forall") and theorem.claim.op == "forall", "termwise needs a range")
    bounds, equation = theorem.claim.range, theorem.claim.body
    require(equation.op == "=", "termwise needs an equation")
    require((op == "forall") == (equation.args[0].op in FORMULAS), "only formulas can be quantified")
    claim = app("=", *[app(op, *bounds, side) for side in equation.args])
    return _derive("algebra", claim, theorem, call=("termwise", op))


def slope_condition(f: Term, x: Term, low: Term, high: Term, relation: str) -> Term:
    """That f is continuous from `low` to `high`, and between them has a derivative `relation` zero."""
    rising = conjunction([regular(f, x, smooth=True), app(relation, derivative(f, x), 0)])
    inside = app("and", app("<", low, x), app("<", x, high))
    return app("and", app("implies", within(x, low, high), regular(f, x, smooth=False)), app("implies", inside, rising))


def increasing(f: Term, x: Term, low: Term, high: Term, relation: str, slope: Theorem) -> Theorem:
    """The mean value theorem: from the slope condition at an arbitrary x, f(high) >= f(low), or strictly so."""
    require(x.op == "var" and not x.integer and relation in (">", ">="), "increasing needs a real variable")
    require(slope.claim is slope_condition(f, x, low, high, relation), "this is not the slope condition")
    require_arbitrary([x.name], [*slope.hypotheses, low, high])
    ends = [substitute(f, {x.name: end}) for end in (high, low)]
    claim = app("implies", app(relation, high, low), app(relation, *ends))
    return _derive("derivative", claim, slope, call=("increasing", f, x, low, high, relation))


def on_box(term: Term, box: Box, pieces: int) -> Theorem | None:
    """That the term is positive while each variable is within its bounds, if ball arithmetic shows it."""
    require(all(x.op == "var" for x in box), "a box bounds variables")
    if not positive_on(normal(term), box, pieces):
        return None
    bounds = conjunction(app("and", app("<=", low, x), app("<=", x, high)) for x, (low, high) in box.items())
    call = ("on_box", term, tuple(box.items()), pieces)
    return _derive("ball arithmetic", app("implies", bounds, app(">", term, 0)), call=call)


def forget(theorem: Theorem, definitions: Sequence[Term]) -> Theorem:
    """Definitions of names that nothing else mentions are no hypotheses, since they can always be met."""
    check_definitions(definitions)
    hypotheses = theorem.hypotheses.difference(definitions)
    require_arbitrary([head(clause).name for clause in definitions], [*hypotheses, theorem.claim])
    return _derive("logic", theorem.claim, theorem, call=("forget", tuple(definitions)), hypotheses=hypotheses)


def givens(statement: Statement) -> list[Term]:
    """All that a proof of the statement may assume. A hypothesis holds only where it is defined."""
    return [*statement.hypotheses, *map(defined, statement.hypotheses), *statement.definitions]


def conclude(statement: Statement, proofs: Sequence[Theorem]) -> Theorem:
    """The last word: the proofs show, from the givens alone, that all is defined and the claim is true."""
    check_definitions(statement.definitions)
    wanted = {*map(defined, statement.definitions), defined(statement.claim), statement.claim}
    theorem = _derive("logic", statement.claim, *proofs, call=("conclude", statement))
    require(wanted <= {proof.claim for proof in proofs}, "what was proved is not what was claimed")
    require(theorem.hypotheses <= set(givens(statement)), "the proof assumes more than was given")
    return theorem
