"""Which names of a section are integers, vectors or random, going by where they stand in its formulas."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from regretproof.language.latex.dots import TRANSPOSED
from regretproof.language.latex.open_symbols import GRADIENT, MARKS, index_names, parts_of
from regretproof.language.latex.usage import is_a_rate
from regretproof.logic.terms import BINDERS, FORMULAS, INEQUALITIES, ZERO, Term, subterms, var

_AVERAGES = ("E", "Pr", "Var", "E-given", "Pr-given", "Var-given")
_USUAL_NOISE = re.compile(r"[A-Z]|xi|zeta|.*(hat|bar|tilde)")
_USUAL_VECTORS = ("x", "w", "u", "v", "z", "g", "theta", "p", "ell")
_COUNTS = frozenset("TNKMHnmd")
_PARAMETERS = frozenset("abcstu")  # as a threshold, or the rate in an exponential moment
_OF_NUMBERS = (*INEQUALITIES, "^", "exp", "log", "log2", "sqrt", "max", "min", "floor", "ceil", "bigmax", "bigmin")
_ROUNDS = 3  # of passing on what is known through sums and equations


def stem(name: str) -> str:
    return re.split(r"[_\[(‹′]|hat|bar|tilde|star", name)[0]


def factors_of(term: Term) -> list[Term]:
    if term.op == "neg":
        return factors_of(term.args[0])
    return [factor for arg in term.args for factor in factors_of(arg)] if term.op == "*" else [term]


def _carriers(term: Term) -> Sequence[Term]:
    """The arguments that are vectors if the term is one, products aside."""
    if term.op in ("+", "-", "neg"):
        return term.args
    if term.op in ("/", "E", "E-given"):
        return term.args[:1]
    return {"sum": term.args[-1:], "if": term.args[1:]}.get(term.op, ())


def _is_a_set(name: str) -> bool:
    return name.startswith("cal")


class Sorts:
    """`earlier` has those of the section before, which stand where this one gives no sign."""

    def __init__(
        self, formulas: Sequence[Term], bold: Collection[str], drawn: Collection[str], earlier: Sorts | None
    ) -> None:
        self.integers: set[str] = set[str]().union(*map(index_names, formulas))
        self.integers |= earlier.integers & _COUNTS if earlier else set()
        self.is_vector = dict.fromkeys(self.integers, False)
        self.matrices: set[str] = set()
        parts = list(subterms(*formulas))
        self._learn_vectors(parts, bold, earlier.is_vector if earlier else {})
        self.random: set[str] = _random_names(formulas, parts, set(drawn), earlier.random if earlier else set())
        self.dimension, self.with_entries = self._coordinates(parts)

    def kind(self, term: Term) -> bool | None:
        """Whether it is a vector. None if that is not known yet."""
        if term.name:
            return term.name == TRANSPOSED if term.name in MARKS else self.is_vector.get(term.name)
        if term.op == "*":
            kinds = [self.kind(factor) for factor in factors_of(term)]
            return None if None in kinds else kinds.count(True) % 2 == 1
        if carriers := _carriers(term):
            return next((kind for kind in map(self.kind, carriers) if kind is not None), None)
        return None if term is ZERO else False

    def _learn_vectors(self, parts: list[Term], bold: Collection[str], earlier: dict[str, bool]) -> None:
        names = [part for part in parts if part.name and part.name not in MARKS]
        numbers = [arg for part in parts if part.op in _OF_NUMBERS for arg in part.args if part.op not in BINDERS]
        numbers += [part.args[-1] for part in parts if part.op in ("/", "bigmax", "bigmin")]
        vectors = [arg for part in parts if part.name in MARKS for arg in part.args]
        vectors += [
            each for part in names if part.name.startswith(GRADIENT) for each in (part, *parts_of(part).points[:1])
        ]
        for term in [*numbers, *[part for part in names if _is_a_set(part.name) and not parts_of(part).points]]:
            self._make(term, False)
        for equation in [part for part in parts if part.op == "=" and any(_is_a_set(side.name) for side in part.args)]:
            self._make(equation.args[0], False)
        for term in [*vectors, *[part for part in names if part.name in bold and stem(part.name).islower()]]:
            self._make(term, True)
        for is_guessing in (False, True):
            for _ in range(_ROUNDS):
                for term, is_vector in self._needs(parts, numbers, vectors):
                    self._make(term, is_vector, is_guessing)
            for part in names:
                if part.name in earlier or is_a_rate(stem(part.name)):
                    self.is_vector.setdefault(part.name, earlier.get(part.name, False))
        for part in parts:
            self._note_matrices(factors_of(part) if part.op == "*" else [])
        self.is_vector = earlier | self.is_vector

    def _needs(self, parts: list[Term], numbers: list[Term], vectors: list[Term]) -> Iterator[tuple[Term, bool]]:
        yield from [*[(term, True) for term in vectors], *[(term, False) for term in numbers]]
        for part in parts:
            sides = part.args[-2:] if part.op in ("=", "!=", "+", "-", "if") else ()
            kinds = set(map(self.kind, sides)) - {None}
            yield from [(side, True in kinds) for side in sides if len(kinds) == 1]
            if part.op == "*" and len(after := _after_a_transpose(factors_of(part))) == 1:
                yield after[0], True

    def _make(self, term: Term, is_vector: bool, is_guessing: bool = False) -> None:
        """In a product that lacks a vector, the guess is a factor with a usual letter, or else the last."""
        if term.name and term.name not in MARKS:
            self.is_vector.setdefault(term.name, is_vector)
        elif term.op == "*":
            factors = factors_of(term)
            kinds = [self.kind(factor) for factor in factors]
            options = [each for each, kind in zip(factors, kinds, strict=True) if kind is None and not _is_a_rate(each)]
            if kinds.count(True) % 2 != is_vector and options and (is_guessing or len(options) == 1):
                self._make(max(reversed(options), key=_is_usually_a_vector), True, is_guessing)
            for factor, kind in zip(factors, kinds, strict=True):
                if kind and not factor.name:
                    self._make(factor, True, is_guessing)
        for part in _carriers(term):
            self._make(part, is_vector, is_guessing)

    def _note_matrices(self, factors: list[Term]) -> None:
        """A capital between a transposed vector and another, or beside a transposed capital."""
        after = _after_a_transpose(factors)
        capitals = {each.name for each in after if stem(each.name).isupper() and each.name not in self.integers}
        transposed = [each.args[0].name for each in factors if each.name == TRANSPOSED]
        if len(after) > 1 or any(stem(name).isupper() for name in transposed):
            self.matrices |= capitals - {after[-1].name} if len(after) > 1 else capitals

    def _coordinates(self, parts: list[Term]) -> tuple[Term, set[str]]:
        """The length of the vectors, and those whose entries are written too, as w_t and w_{t,i}."""
        letters: dict[str, set[frozenset[str]]] = {}
        for part in parts:
            if self.is_vector.get(part.name) and not parts_of(part).points:
                letters.setdefault(part.name, set()).add(frozenset[str]().union(*[each.free for each in part.args]))
        ends: Counter[Term] = Counter()
        found: list[tuple[Term, str]] = []
        for total in [part for part in parts if part.op in BINDERS and part.last.op == "var"]:
            for entry in subterms(total.body):
                base, indices, points = parts_of(entry)
                row = f"{base}‹{len(indices) - 1}›" if len(indices) > 1 else base
                is_a_number = indices and indices[-1].name == total.index.name and not self.is_vector.get(entry.name)
                is_a_coordinate = total.index.name not in {"t", "s"}.union(*letters.get(row, ()))
                if is_a_number and is_a_coordinate and not points and row in letters:
                    ends[total.last] += 1
                    found.append((total.last, row))
        length = ends.most_common(1)[0][0] if ends else var("dim")
        return var(length.name, integer=True), {row for end, row in found if end is length}


def _after_a_transpose(factors: list[Term]) -> list[Term]:
    places = [place for place, factor in enumerate(factors) if factor.name == TRANSPOSED]
    return [each for each in factors[places[-1] + 1 :] if each.free and not _is_a_rate(each)] if places else []


def _is_a_rate(term: Term) -> bool:
    names = [part.name for part in subterms(term) if part.name and part.name not in index_names(term)]
    return all(is_a_rate(stem(name)) for name in names)


def _is_usually_a_vector(term: Term) -> bool:
    return any(stem(name) in _USUAL_VECTORS or name.startswith(GRADIENT) for name in term.free)


def _random_names(formulas: Sequence[Term], parts: list[Term], said: set[str], earlier: set[str]) -> set[str]:
    """Those that stand under an average, and not beside one. Each average gets at least one."""
    averages = sorted((part for part in parts if part.op in _AVERAGES), key=lambda each: each.size)
    with_one = [formula for formula in formulas if any(part.op in _AVERAGES for part in subterms(formula))]
    beside = {name for formula in with_one for name in _beside_averages(formula)}
    fixed = {name for part in parts if part.op in BINDERS for each in part.args[:3] for name in each.free} | MARKS
    fixed |= {name for part in averages for rounds in part.args[1:] for name in rounds.free}
    fixed |= {index.name for part in parts for index in parts_of(part).indices if index.op == "var"} - said
    random = (said | earlier - beside) - fixed
    for average in averages:
        names = sorted(_outside_averages(average.args[0]) - fixed)
        likely = [name for name in names if not _is_a_constant(name, average)] or names
        found = [name for name in likely if name not in beside]
        if not found and random.isdisjoint(names):
            found = [name for name in likely if _USUAL_NOISE.match(name)] or likely
        random.update(found)
    equations = [part for part in parts if part.op == "=" and part.args[0].name not in ("", *fixed)]
    for equation in [*equations, *equations]:
        if random & _outside_averages(equation.args[1]) and any(equation is _core(each) for each in formulas):
            random.add(equation.args[0].name)
    return random


def _core(formula: Term) -> Term:
    return _core(formula.args[-1]) if formula.op in ("forall", "implies") else formula


def _is_a_constant(name: str, average: Term) -> bool:
    is_bare = not any(part.name == name and part.args for part in subterms(average))
    return is_bare and (is_a_rate(name) or name in _COUNTS | _PARAMETERS or "star" in name)


def _beside_averages(formula: Term) -> set[str]:
    """What is equal to, or bounds, a conditional average is as random as that is."""
    is_conditional = any(part.op.endswith("-given") and part.args[1].name[:1] != "‹" for part in subterms(formula))
    return set() if is_conditional and formula.op in FORMULAS else _outside_averages(formula)


def _outside_averages(term: Term) -> set[str]:
    if term.op in _AVERAGES:
        return set()
    return {term.name} - {""} | {name for arg in term.args for name in _outside_averages(arg)}
