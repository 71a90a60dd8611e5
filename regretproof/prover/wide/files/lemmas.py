"""A lemma in a wide step: what its names stand for, and the instances that those give."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from regretproof.errors import InputError
from regretproof.language.plain.declare import check_names
from regretproof.language.plain.prooffile import Line, ProofFile, Use, variables_of
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    ONE,
    WIDE_BINDERS,
    Lambda,
    SortError,
    Substitution,
    Term,
    app,
    conjunction,
    conjuncts,
    substitute,
    subterms,
    var,
)
from regretproof.logic.wide_operators import SET, WIDE_OPERATORS
from regretproof.prover.kernel.rules import RuleError, Theorem
from regretproof.prover.kernel.wide.conditioning import conditioned
from regretproof.prover.kernel.wide.definitions import is_draw, wide_head
from regretproof.prover.kernel.wide.lemmas import on_every_space
from regretproof.prover.kernel.wide.lowering import FINITE, span_ends
from regretproof.prover.kernel.wide.rules import detach, put, suppose
from regretproof.prover.lemmas import without_helpers
from regretproof.prover.wide.files.derived import all_of, as_an_implication
from regretproof.prover.wide.knowledge import MISFITS, Knowledge

_CONDITIONAL = ("E-given", "Pr-given", "Var-given")
_PAST = var("#past", integer=True)  # the round, until the lemma's own letters are out of the way
_AVERAGES = frozenset(name for name, operator in WIDE_OPERATORS.items() if operator.averages)
_SIZED = ("vec", "region")

_Values = dict[str, Term | Lambda]


def wide_meanings(hint: Use, lemma: Statement, proof: ProofFile, line: Line) -> Substitution:
    """Each name of the lemma means what the hint says, or else the same name here, or else its own definition."""
    if lemma.claim.op == "growth":
        raise InputError(f"{hint.theorem} is an order of growth, which no step may use: it hides a constant")
    lemma = without_helpers(lemma)
    whole = conjunction([*lemma.hypotheses, *lemma.definitions, lemma.claim])
    theirs = _free_names([whole])
    ours = _free_names(each.formula for each in proof.lines)
    ours |= {variable.name: variable for variable in variables_of(line.formula)}
    ours |= {name: var(name, integer=True) for name in line.indices}
    values: _Values = dict(hint.values)
    if stray := sorted(values.keys() - theirs.keys()):
        raise InputError(f"{hint.theorem} has no {stray[0]} in its hypotheses or claim")
    defined = [wide_head(clause).name for clause in lemma.definitions]
    try:
        for name in theirs.keys() & ours.keys() - values.keys():
            if (value := _namesake(theirs[name], ours[name])) is not None:
                values[name] = value
        values |= _sizes(whole, theirs, values, dict(hint.values))
        for name in [name for name in theirs if name not in defined] + defined:
            if name not in values and not name.startswith("%"):
                value = _own_definition([each for each in lemma.definitions if wide_head(each).name == name], values)
                if value is None:
                    raise InputError(f"say what {name} of {hint.theorem} stands for: `with {name} = ...`")
                values[name] = value
        values = {name: value for name, value in values.items() if not _is_itself(theirs[name], value)}
        values |= {name: _within_its_ends(theirs[name], values) for name in values if theirs[name].op == "set"}
        _check_fit(app("implies", all_of([*lemma.hypotheses, *lemma.definitions]), lemma.claim), values, line)
    except (SortError, RuleError) as error:
        raise InputError(f"{hint.theorem} does not fit: {error}") from None
    return values


def instances(knowledge: Knowledge, lemma: Theorem, values: Substitution, goal: Term) -> Iterator[Theorem]:
    """The lemma for these values: with E[t] for E, for each round t that the goal is given, and then as it stands."""
    if knowledge.finite is None and FINITE in conjuncts(lemma.claim.args[0]):
        with suppress(RuleError):
            lemma = on_every_space(lemma)
    is_about_chance = any(part.drawn for part in subterms(lemma.claim))
    for past in _rounds_given([goal]) if is_about_chance else ():
        with suppress(*MISFITS):
            yield put(_given_the_past(lemma, _settled(lemma.claim, values)), {**values, _PAST.name: past})
    with suppress(*MISFITS):
        yield put(lemma, values)


def _given_the_past(lemma: Theorem, settled: list[str]) -> Theorem:
    theorem = conditioned(detach(lemma, *map(suppose, conjuncts(lemma.claim.args[0]))), _PAST, settled)
    return as_an_implication(sorted(theorem.hypotheses, key=lambda given: (given.size, given.key)), theorem)


def _rounds_given(formulas: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(part.args[1] for part in subterms(*formulas) if part.op in _CONDITIONAL))


def _settled(lemma: Term, values: Substitution) -> list[str]:
    """The lemma's constants that are to take random values."""
    names = _free_names([lemma])
    return sorted(name for name, value in values.items() if value.random and name in names and not names[name].drawn)


def _check_fit(lemma: Term, values: Substitution, line: Line) -> None:
    """Raise with the reason, if no instance of the lemma could be made."""
    settled = _settled(lemma, values)
    if settled and _rounds_given([line.formula]):
        return
    averaged = [part for part in subterms(lemma) if part.op in _AVERAGES]
    for name in settled:
        if lemma.random or any(name in average.free for average in averaged):
            value = values[name]
            raise SortError(
                f"its {name} is a constant, and {value.body if isinstance(value, Lambda) else value} is random. "
                "Only a step about E[t], Pr[t] or Var[t] may put a term that is settled by round t for a constant"
            )
    substitute(lemma, values)


def _free_names(formulas: Iterable[Term]) -> dict[str, Term]:
    """One occurrence of each free name: as a vector if it is one, and as a row only if it is nothing else."""
    found: dict[str, Term] = {}

    def visit(term: Term, bound: frozenset[str]) -> None:
        if term.name and term.name not in bound:
            known = found.setdefault(term.name, term)
            if known.op == "row" or term.op == "vec":
                found[term.name] = term
        binds = term.op in BINDERS or term.op in WIDE_BINDERS
        for arg in term.args[1:-1] if binds else term.args:
            visit(arg, bound)
        if binds:
            visit(term.body, bound | {term.index.name})

    for formula in formulas:
        visit(formula, frozenset())
    return found


def _in_general(name: Term) -> Term | Lambda:
    """The name at any indices."""
    places = tuple(var(f"#i{place}", integer=True) for place in range(len(name.indices)))
    return Lambda(places, name.with_args([*places, *name.args[len(places) :]])) if places else name


def _namesake(theirs: Term, ours: Term) -> Term | Lambda | None:
    if check_names([theirs]).get(theirs.name) != check_names([ours]).get(ours.name):
        return None
    if (theirs.op, ours.op) == ("at", "vec"):
        ours = Term("at", (*ours.indices, ONE), ours.name, drawn=ours.drawn)
    return _in_general(ours) if theirs.op == ours.op or (theirs.op, ours.op) == ("vec", "at") else None


def _is_itself(name: Term, value: Term | Lambda) -> bool:
    """Such a name is left alone, so that it may also stand for a whole row."""
    return name.op in ("var", "at") and _in_general(name) == value


def _sizes(whole: Term, theirs: Mapping[str, Term], values: _Values, written: _Values) -> _Values:
    """The dimensions, and the hidden ends of sets, that go with the values of the lemma's vectors and sets."""
    sizes: _Values = {}
    for name, value in values.items():
        body, named = value.body if isinstance(value, Lambda) else value, theirs[name]
        if named.op in _SIZED and body.dimension:
            pairs = [(named.args[-1], body.dimension)]
        elif named.op == "set" and body.sort is SET:
            ends = zip(named.args[-2:], span_ends(body), strict=True)
            pairs = [(own, end) for own, end in ends if _is_hidden(own) or not _is_hidden(end)]
        elif named.op == "at" and body.dimension:
            pairs = [(last, body.dimension) for last in _lengths(whole, name)]
        else:
            continue
        sizes |= {own.name: size for own, size in pairs if own.op == "var" and own.name not in written}
    return sizes


def _is_hidden(end: Term) -> bool:
    return end.name.startswith("%")


def _within_its_ends(named: Term, values: _Values) -> Term | Lambda:
    """The value of a set of the lemma. That set lies between two ends, so no more of the value counts."""
    value, span = values[named.name], substitute(app("span", *named.args[-2:]), values)
    body = value.body if isinstance(value, Lambda) else value
    if body.sort is SET and span_ends(body) != span.args:
        index = var("#member", integer=True)
        body = app("filter", index, span, app("member", index, body))
    return Lambda(value.indices, body) if isinstance(value, Lambda) else body


def _lengths(formula: Term, sequence: str) -> Iterator[Term]:
    """Each N such that the last index of the sequence runs over 1..N."""
    for binder in (part for part in subterms(formula) if part.op in BINDERS and part.first is ONE):
        if any(part.name == sequence and part.args[-1:] == (binder.index,) for part in subterms(binder.body)):
            yield binder.last


def _own_definition(clauses: list[Term], values: Substitution) -> Term | Lambda | None:
    """The value of a name that one clause gives, without recursion."""
    if len(clauses) != 1 or is_draw(clauses[0]):
        return None
    equation, points = clauses[0], []
    while equation.op in ("forall", "all"):
        points += [equation] if equation.op == "all" else []
        equation = equation.body
    indices, body = wide_head(equation).indices, equation.args[1]
    if any(index.op != "var" for index in indices) or len(points) > 1:
        return None
    if points:
        size = points[0].index.dimension
        body = app("lambda", points[0].index, app("space", size) if size else app("reals"), body)
    places = tuple(var(f"#i{place}", integer=True) for place in range(len(indices)))
    body = substitute(body, {index.name: place for index, place in zip(indices, places, strict=True)})
    if not all(name in values or name.startswith(("#", "%")) for name in body.free):
        return None
    return Lambda(places, substitute(body, values)) if places else substitute(body, values)
