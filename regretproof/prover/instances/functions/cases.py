"""Which dimensions, functions and sets to try, simplest first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product

from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BINDERS,
    FALSE,
    TRUE,
    SortError,
    Term,
    conjunction,
    conjuncts,
    num,
    substitute,
    subterms,
)
from regretproof.logic.wide_operators import REGION
from regretproof.prover.instances.functions.attaining import attained
from regretproof.prover.instances.functions.equations import function_equations
from regretproof.prover.instances.functions.families import FunctionFamily as F
from regretproof.prover.instances.functions.families import SetFamily as S
from regretproof.prover.instances.functions.lines import lines_of
from regretproof.prover.instances.functions.translation import MAX_DIMENSION, PROPERTIES, Concretion, Polarity
from regretproof.prover.instances.narrowing import ARBITRARY, HIDDEN, Instance, Narrowed, OutOfReachError
from regretproof.prover.instances.witnesses import witnessed
from regretproof.prover.kernel.wide.definitions import wide_head

Sizes = Mapping[str, int]

# The dimension, as a place among those that the hypotheses allow, and the families.
_PLANS = (
    (0, F.PARABOLA, S.UNIT),
    (0, F.CORNER, S.UNIT),
    (0, F.AFFINE, S.SEGMENT),
    (1, F.QUADRATIC, S.UNIT),
    (0, F.KINK, S.SEGMENT),
    (0, F.PARABOLA, S.SEGMENT),
    (0, F.SPLINE, S.SEGMENT),
    (0, F.CORNER, S.ORIGIN),
    (0, F.PARABOLA, S.ORIGIN),
    (1, F.PARABOLA, S.BOX),
    (0, F.RISING, S.WHOLE),
    (0, F.GAP, S.UNIT),
    (0, F.CORNER, S.SEGMENT),
    (0, F.PARABOLA, S.WHOLE),
    (1, F.CORNER, S.BOX),
    (1, F.AFFINE, S.SLANTED),
    (0, F.KINKED_PARABOLA, S.SEGMENT),
    (0, F.FALLING, S.RAY),
    (0, F.KINK, S.WHOLE),
    (0, F.HUBER, S.UNIT),
    (0, F.RAMP, S.SEGMENT),
    (0, F.QUADRATIC, S.UNIT),
    (0, F.AFFINE, S.RAY),
    (0, F.RISING, S.SEGMENT),
    (1, F.QUADRATIC, S.BOX),
    (1, F.QUADRATIC, S.SLANTED),
    (1, F.PARABOLA, S.WHOLE),
    (2, F.AFFINE, S.BOX),
    (2, F.PARABOLA, S.UNIT),
)
_PLAINEST = ((0, F.CONSTANT, S.ORIGIN), (0, F.AFFINE, S.UNIT))  # for an example, any instance will do
_QUICK_CASES = 2
_LARGEST_DIMENSION = 12  # that is tried unless the hypotheses name a larger one
_MAX_TRIED = 200  # choices of the dimensions
_MISFITS = (OutOfReachError, SortError)
_LENGTHS = (1, 2, 3)  # of all ranges, where a sum has to be written out


def narrowed(statement: Statement, quick: bool) -> Iterator[Narrowed]:
    if not any(map(_needs_narrowing, subterms(*_formulas(statement)))):
        return iter([Narrowed(statement)])
    is_example = statement.claim is FALSE
    if quick and any(size.op == "num" and size.value > _LARGEST_DIMENSION for size in _dimensions(statement)):
        return iter([])
    cases = _cases(witnessed(statement), _PLAINEST + _PLANS if is_example else _PLANS)
    return islice(cases, _QUICK_CASES) if quick and not is_example else cases


def _formulas(statement: Statement) -> tuple[Term, ...]:
    return statement.claim, *statement.hypotheses, *statement.definitions


def _dimensions(statement: Statement) -> set[Term]:
    return {part.dimension for part in subterms(*_formulas(statement)) if part.dimension is not None}


def _needs_narrowing(term: Term) -> bool:
    if term.op in ("fn", "lambda", "region", "proj"):
        return True
    return hasattr(term, "domain") and term.domain.sort is REGION and term.op not in ("integral", "series")


def _cases(statement: Statement, plans: Iterable[tuple[int, F, S]]) -> Iterator[Narrowed]:
    formulas, tried, made = _formulas(statement), set(), set()
    parts, free = list(subterms(*formulas)), conjunction(formulas).free
    dimensions = list(islice(_allowed(statement, _names(_dimensions(statement)) & free), 3))
    if any(part.op == "simplex" for part in parts) and dimensions[1:] and 1 in dimensions[0].values():
        dimensions[:2] = dimensions[1::-1]  # in one dimension a simplex is a single point
    lengths = _names(end for part in parts if part.op in BINDERS for end in part.ends) & free
    lengths &= {part.name for part in parts if part.op == "var" and part.integer}
    equations = function_equations([*statement.definitions, *statement.hypotheses])
    for place, function_family, set_family in plans:
        sizes = dimensions[min(place, len(dimensions) - 1)] if dimensions else None
        names = [part.name for part in parts if part.op == "fn" and part.name not in equations]
        functions = {name: _suited(function_family, set_family, name, statement) for name in names}
        sets = {part.name: set_family for part in parts if part.op == "region"}
        if sizes is None or (key := (*sizes.items(), *functions.items(), *sets.items())) in tried:
            continue
        tried.add(key)
        for case in _attempts(statement, sizes, lengths - sizes.keys(), functions, sets):
            if (case.statement, case.pending) not in made:
                made.add((case.statement, case.pending))
                yield case


def _attempts(
    statement: Statement, sizes: Sizes, lengths: frozenset[str], functions: Mapping[str, F], sets: Mapping[str, S]
) -> list[Narrowed]:
    """The statement as it stands. Failing that, with its sums written out, or else with its extremes attained."""

    def possible(cases: Iterable[Narrowed]) -> list[Narrowed]:
        return [case for case in cases if FALSE not in case.statement.hypotheses]

    with suppress(*_MISFITS):
        return possible([_case(statement, sizes, functions, sets)])
    cases = []
    for length in _LENGTHS if lengths else ():
        with suppress(*_MISFITS):
            cases.append(_case(statement, dict.fromkeys(lengths, length) | dict(sizes), functions, sets))
    for outer in [] if cases else attained(statement):
        with suppress(*_MISFITS):
            cases.append(outer.then(_case(outer.statement, sizes, functions, sets)))
    return possible(cases)


def _names(terms: Iterable[Term]) -> frozenset[str]:
    return frozenset[str]().union(*[term.free for term in terms])


def _allowed(statement: Statement, names: frozenset[str]) -> Iterator[dict[str, int]]:
    """Small values of the names, which no hypothesis about them alone rules out."""
    given = [part for each in (*statement.hypotheses, *statement.definitions) for part in conjuncts(each)]
    own = conjunction(part for part in given if part.free <= names and not part.wide)
    written = sorted(int(part.value) + step for part in subterms(own) if part.op == "num" for step in (0, 1))
    sizes_to_try = [*range(1, _LARGEST_DIMENSION + 1), *[size for size in written if 1 <= size <= MAX_DIMENSION]]
    equal = [(size,) * len(names) for size in sizes_to_try]
    others = islice(product(range(1, _LARGEST_DIMENSION // 2), repeat=len(names)), _MAX_TRIED)
    for values in dict.fromkeys([*equal, *others]):
        sizes = dict(zip(sorted(names), values, strict=True))
        with suppress(SortError):
            if Concretion((), {}, {}, {}).term(_at_sizes(own, sizes)) is not FALSE:
                yield sizes


def _at_sizes(term: Term, sizes: Sizes) -> Term:
    return substitute(term, {name: num(size) for name, size in sizes.items()})


def _suited(family: F, sets: S, name: str, statement: Statement) -> F:
    """The nearest family that leaves room for what the hypotheses say of the function."""
    parts = list(subterms(*_formulas(statement)))
    said = [part for part in subterms(*statement.hypotheses) if part.op in PROPERTIES and part.args[0].name == name]
    anywhere = {part.op.removesuffix("-1") for part in said}
    everywhere = {part.op for part in said if part.args[-1].op in ("reals", "space")}
    if family is F.GAP and not any(part.op == "call" and part.args[0].name == name and part.args[2:] for part in parts):
        family = F.PARABOLA
    if family is F.RAMP and not anywhere <= {"lipschitz"}:
        family = F.HUBER
    is_kinked = family in (F.CORNER, F.KINK, F.KINKED_PARABOLA)
    if is_kinked and not (everywhere if sets is S.SEGMENT else anywhere).isdisjoint(["smooth", "differentiable"]):
        return F.HUBER if "lipschitz" in everywhere else F.SPLINE
    if "strongly_convex" in anywhere and family not in (F.QUADRATIC, F.SPLINE):
        return F.KINKED_PARABOLA if is_kinked else F.PARABOLA
    if "lipschitz" in everywhere and family not in (F.CONSTANT, F.CORNER, F.HUBER, F.RAMP):
        return F.KINK if is_kinked else F.AFFINE
    return F.PARABOLA if family in (F.RISING, F.FALLING) and "smooth" in everywhere else family


def _case(statement: Statement, sizes: Sizes, functions: Mapping[str, F], sets: Mapping[str, S]) -> Narrowed:
    """A definition of a function or of a size is met like a hypothesis."""
    demoted = [each for each in statement.definitions if wide_head(each).op == "fn" or wide_head(each).name in sizes]
    kept = [_at_sizes(each, sizes) for each in statement.definitions if each not in demoted]
    given = [_at_sizes(each, sizes) for each in (*demoted, *statement.hypotheses)]
    sized = Statement(_at_sizes(statement.claim, sizes), tuple(given), tuple(kept))
    translation = Concretion(_formulas(sized), function_equations(given), functions, sets)
    hypotheses = dict.fromkeys(part for each in given for part in _clauses(translation.hypothesis(each)))
    pending = tuple(each for each in hypotheses if any(name.startswith(ARBITRARY) for name in each.free))
    claim = translation.term(sized.claim, Polarity.WEAKER)
    definitions = tuple(part for each in kept for part in _clauses(translation.term(each)))

    def translated(term: Term) -> Term:
        return translation.term(_at_sizes(term, sizes))

    def widened(inner: Instance) -> Instance:
        point = {name: Fraction(size) for name, size in sizes.items()} | inner.point
        outer = replace(inner, in_core=lambda term: inner.in_core(translated(term)))
        lines = lines_of(sized, translation, inner, outer)
        return Instance({name: value for name, value in point.items() if not _is_own(name)}, (*lines, *inner.lines))

    def _is_own(name: str) -> bool:
        return name.partition(HIDDEN)[0] in ("", *functions, *sets, *translation.equations)

    settled = tuple(each for each in hypotheses if each not in pending)
    return Narrowed(Statement(claim, settled, definitions), widened, translated, pending)


def _clauses(formula: Term) -> list[Term]:
    """Its conjuncts, also under quantifiers."""
    if formula.op == "forall":
        return [formula.with_body(part) for part in _clauses(formula.body)]
    if formula.op == "and":
        return [clause for part in formula.args for clause in _clauses(part)]
    return [] if formula is TRUE else [formula]
