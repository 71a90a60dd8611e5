"""The slips that people make, each as a change at one place in a relation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from regretproof.logic.operators import FORMULA
from regretproof.logic.ranges import shifted_by
from regretproof.logic.terms import BINDERS, ONE, RELATIONS, WIDE_BINDERS, ZERO, SortError, Term, app, num, subterms
from regretproof.prover.repairs.records import SlipKind

Show = Callable[[Term], str]
Fit = Callable[
    [Term, Term], Iterable[Fraction]
]  # from a relation with 0 and with 1 in one place, what may belong there

_OTHER_RELATIONS = {"=": ("<=", ">="), "<": ("<=", ">", ">="), ">": (">=", "<", "<="), "<=": (">=",), ">=": ("<=",)}
_TWINS = {"log": "log2", "min": "max", "bigmin": "bigmax", "floor": "ceil", "sum": "prod"}
_TWINS |= {other: one for one, other in _TWINS.items()}
_FUNCTION_WORDS = {"log": "a logarithm", "exp": "an exponential", "E": "an expectation", "abs": "an absolute value"}
_NAMED = ("var", "at", "vec")
_MAX_QUOTED = 14  # nodes of a term in the words
_MAX_LETTERS = 8
_LOST_FACTORS = (2, Fraction(1, 2), 4, Fraction(1, 4))  # the last two from a 2 that was not squared
_HUGE = num(10**12)


class Edit(NamedTuple):
    kind: SlipKind
    words: str  # with {before} and {after} for the part that is changed
    before: Term
    after: Term
    relation: Term  # as changed

    def in_words(self, show: Show) -> str:
        def quoted(term: Term) -> str:
            text = show(term)
            return f"`{text}`" if term.size <= _MAX_QUOTED or len(text) < 50 else f"`{text[:22]} ... {text[-22:]}`"

        return self.words.format(before=quoted(self.before), after=quoted(self.after))


class _EditSite(NamedTuple):
    term: Term
    parent: str  # the operator above it
    place: int  # among that operator's arguments
    bound: tuple[Term, ...]  # the indices in force
    is_index: bool  # it stands in a subscript, or ends a range
    put: Callable[[Term], Term]  # the whole relation, with another term here

    @property
    def is_summand(self) -> bool:
        """A whole product: a side, a term of a sum, or an argument."""
        return self.parent not in ("*", "/", "neg", "^") and not self.is_index


_Change = tuple[str, Term]  # words, and what takes the place of a site's term
_SHOULD_BE = "{before} should be {after}"


def _sites(site: _EditSite) -> Iterator[_EditSite]:
    yield site
    term = site.term
    binds = term.op in BINDERS or term.op in WIDE_BINDERS
    for place, arg in enumerate(term.indices if term.name else term.args):
        if binds and place == 0:
            continue
        is_body = binds and place == len(term.args) - 1

        def put(new: Term, place: int = place) -> Term:
            return site.put(term.with_args((*term.args[:place], new, *term.args[place + 1 :])))

        is_index = site.is_index or bool(term.name) or (term.op in BINDERS and not is_body)
        bound = (*site.bound, term.index) if is_body else site.bound
        yield from _sites(_EditSite(arg, term.op, place, bound, is_index, put))


class Editor:
    """`others` are the formulas around the relation, whose letters it may have been meant to use."""

    def __init__(self, relation: Term, others: Sequence[Term] = (), fit: Fit = lambda zero, one: ()) -> None:
        self._relation, self._fit = relation, fit
        whole = _EditSite(relation, "", 0, (), False, lambda new: new)
        # What both sides have in common was most likely copied faithfully.
        sides = [set(subterms(side)) for side in relation.args]
        copied = set(subterms(*[part for part in set.intersection(*sides) if part.args])) if sides else set()
        self._sites = sorted(_sites(whole), key=lambda site: site.term in copied)
        free = relation.free.union(*[each.free for each in others])
        self._names = [part for part in subterms(relation, *others) if part.op in _NAMED and part.name in free]
        self._bounded = {side.name for side in relation.args}  # a name that is a whole side belongs nowhere else
        self._indices = {each for name in self._names for each in subterms(*name.indices) if each in self._names}

    def edits(self) -> Iterator[Edit]:
        """The likeliest kinds first, and each result once."""
        rules: dict[SlipKind, Callable[[_EditSite], Iterator[_Change]]] = {
            "relation": _relations,
            "sign": _signs,
            "index": self._other_indices,
            "square": _squares,
            "constant": self._constants,
            "bracket": _brackets,
            "function": _functions,
            "letter": self._letters,
            "factor": self._factors,
        }
        seen = {self._relation}
        for kind, rule in rules.items():
            for site in self._sites:
                if (site.term.sort is FORMULA) != (kind == "relation"):
                    continue
                with suppress(SortError):
                    for words, after in rule(site):
                        for relation in self._results(site, after, kind in ("index", "letter")):
                            if relation not in seen:
                                seen.add(relation)
                                yield Edit(kind, words, site.term, after, relation)

    def _results(self, site: _EditSite, after: Term, may_recur: bool) -> Iterator[Term]:
        """A wrong name is often copied throughout one side."""
        with suppress(SortError):
            once = site.put(after)
            yield once
            if may_recur and site.term.name and not site.is_index and not site.bound:
                sides = zip(once.args, self._relation.args, strict=True)
                yield once.with_args([old if new is old else _replaced(new, site.term, after) for new, old in sides])

    def _other_indices(self, site: _EditSite) -> Iterator[_Change]:
        term = site.term
        if site.parent in BINDERS and site.is_index:
            words = f"the range should {'start' if site.place == 1 else 'end'} at {{after}}, not {{before}}"
            yield from ((words, shifted_by(term, step)) for step in (1, -1))
        for place, index in enumerate(term.indices if term.name else ()):
            letters = [*site.bound[::-1], *sorted(self._indices, key=lambda each: each.key)]
            for other in (shifted_by(index, 1), shifted_by(index, -1), *[each for each in letters if each.integer]):
                yield _SHOULD_BE, term.with_args((*term.args[:place], other, *term.args[place + 1 :]))

    def _letters(self, site: _EditSite) -> Iterator[_Change]:
        term = site.term
        if term.op not in _NAMED or term in site.bound or (site.is_index and site.parent not in BINDERS):
            return
        alike = {name.name: name for name in self._names if (name.op, len(name.args)) == (term.op, len(term.args))}
        for other in list(alike.values())[:_MAX_LETTERS]:
            if other.name not in self._bounded and (other.integer or not term.integer):
                yield _SHOULD_BE, other.with_args(term.args)

    def _constants(self, site: _EditSite) -> Iterator[_Change]:
        term = site.term
        if site.is_index:
            return
        if term.op == "num":
            is_divisor = (site.parent, site.place) == ("/", 1)
            ends = site.put(_HUGE if is_divisor else ZERO), site.put(ONE)  # of a divisor, the inverse is fitted
            values = [1 / each if is_divisor else each for each in self._fit(*ends)]
            near = [term.value + 1, term.value - 1, *[term.value * factor for factor in _LOST_FACTORS]]
            values += [each for each in near if each % 1 == 0]
            yield from ((_SHOULD_BE, num(value)) for value in values if value > 0)
        elif site.is_summand and not any(factor.op == "num" for factor in _factors_of(term)):
            fitted = self._fit(site.put(ZERO * term), site.put(ONE * term))
            for value in dict.fromkeys([*fitted, Fraction(2), Fraction(1, 2)]):
                if value > 0 and value != 1:
                    after = term / value.denominator if value.numerator == 1 else num(value) * term
                    yield f"a factor {value} is missing: {_SHOULD_BE}", after

    def _factors(self, site: _EditSite) -> Iterator[_Change]:
        term = site.term
        if site.is_index:
            return
        if term.op in ("*", "/"):
            left, right = term.args
            for kept in (left, right) if term.op == "*" else (left,):
                yield f"a factor is too many: {_SHOULD_BE}", kept
            if not right.dimension:
                yield _SHOULD_BE, left / right if term.op == "*" else left * right
                yield (
                    (f"a plus is missing: {_SHOULD_BE}", left + right) if term.op == "*" else (_SHOULD_BE, right / left)
                )
        if term.op == "^" and term.args[1].free:
            yield _SHOULD_BE, app("*", *term.args)
        if site.is_summand:
            in_scope = self._relation.free.union(each.name for each in site.bound)
            numbers = [name for name in self._names if not name.dimension and name.name not in self._bounded]
            for name in [each for each in numbers if each.op == "var" or each.free <= in_scope][:_MAX_LETTERS]:
                yield f"a factor is missing: {_SHOULD_BE}", name if term is ONE else name * term
                if name.op == "var":
                    yield f"a divisor is missing: {_SHOULD_BE}", term / name


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term is old:
        return new
    if term.op in BINDERS or term.op in WIDE_BINDERS or old.name not in term.free:
        return term
    return term.with_args([_replaced(arg, old, new) for arg in term.args])


def _factors_of(term: Term) -> list[Term]:
    return [each for arg in term.args for each in _factors_of(arg)] if term.op in ("*", "/", "neg") else [term]


def _relations(site: _EditSite) -> Iterator[_Change]:
    term = site.term
    if term.op in RELATIONS and not term.args[0].dimension:
        for sign in _OTHER_RELATIONS.get(term.op, ()):
            where = " in {before}" if site.parent else ""
            yield f"`{term.op}` should be `{sign}`{where}", app(sign, *term.args)


def _signs(site: _EditSite) -> Iterator[_Change]:
    term, words = site.term, f"a sign is wrong: {_SHOULD_BE}"
    if site.is_index:
        return
    if term.op in ("+", "-"):
        yield words, app("-" if term.op == "+" else "+", *term.args)
    leads = site.is_summand and (site.parent not in ("+", "-") or site.place == 0)
    if term.op == "neg":
        yield words, term.args[0]
    elif (leads or site[1:3] == ("^", 1)) and all(factor.op != "neg" for factor in term.args[:1]):
        yield f"a minus is missing: {_SHOULD_BE}", -term


def _squares(site: _EditSite) -> Iterator[_Change]:
    term = site.term
    if site.is_index or term.dimension:
        return
    if term.op == "sqrt":
        yield f"a root is too many: {_SHOULD_BE}", term.args[0]
    elif term.op == "^" and term.args[1] is num(2):
        yield f"a square is too many: {_SHOULD_BE}", term.args[0]
    elif term.op != "num" and site[1:3] != ("^", 0) and (term.op not in ("*", "/", "neg") or site.is_summand):
        yield f"a square is missing: {_SHOULD_BE}", term**2
        yield f"a root is missing: {_SHOULD_BE}", app("sqrt", term)


def _brackets(site: _EditSite) -> Iterator[_Change]:
    term, missing, extra = site.term, f"a bracket is missing: {_SHOULD_BE}", f"a bracket is misplaced: {_SHOULD_BE}"
    if site.is_index:
        return
    if term.op in ("+", "-"):
        left, right = term.args
        head, last = left.args if left.op in ("+", "-") else (None, left)

        def after_the_head(rest: Term) -> Term:
            return app(left.op, head, rest) if head else rest

        if last.op in ("*", "neg", "log", "exp", "sqrt", "sum") and last.args[-1].sort is right.sort:
            yield missing, after_the_head(last.with_body(app(term.op, last.args[-1], right)))
        if right.op in ("*", "/") and last.sort is right.args[0].sort:
            yield missing, after_the_head(app(right.op, app(term.op, last, right.args[0]), right.args[1]))
    if term.op in ("*", "log", "exp", "sqrt") and (inner := term.args[-1]).op in ("+", "-"):
        yield extra, app(inner.op, term.with_body(inner.args[0]), inner.args[1])
    if term.op == "/" and (inner := term.args[0]).op in ("+", "-"):
        yield extra, app(inner.op, inner.args[0], inner.args[1] / term.args[1])
    if term.op == "*" and (inner := term.args[1]).op == "factorial":
        yield missing, inner.with_body(term.args[0] * inner.args[0])
    if term.op == "*" and (inner := term.args[0]).op in ("/", "exp", "sqrt", "log"):
        yield missing, inner.with_body(inner.args[-1] * term.args[1])


def _functions(site: _EditSite) -> Iterator[_Change]:
    term = site.term
    if site.is_index or term.op == "num":
        return
    if term.op in _TWINS:
        yield _SHOULD_BE, app(_TWINS[term.op], *term.args)
    if term.op in _FUNCTION_WORDS:
        yield f"{_FUNCTION_WORDS[term.op]} is too many: {_SHOULD_BE}", term.args[0]
    elif not term.dimension and (site.is_summand or term.op not in ("*", "neg")):
        wrappers = ["log", *(["exp", "abs"] if site.parent in RELATIONS else []), *(["E"] if term.random else [])]
        for op in wrappers:
            yield f"{_FUNCTION_WORDS[op]} is missing: {_SHOULD_BE}", app(op, term)
