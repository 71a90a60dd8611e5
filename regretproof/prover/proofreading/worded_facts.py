"""What the words say of a symbol, as formulas: "positive numbers b_i", "X_1, ..., X_n are independent", "f is convex".

A property of a function is offered as those of its instances that a line may need.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from regretproof.errors import InputError
from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import split, texts
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.open_names import PROJECTIONS
from regretproof.language.latex.open_symbols import GRADIENT, OpenSymbols, named_term, parts_of
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.vectors import INNER, NORMS
from regretproof.logic.terms import ONE, SortError, Term, app, at, implies, subterms, var
from regretproof.prover.proofreading.distributions import WordedLaws, adapted, independent_factors, interval_of
from regretproof.prover.proofreading.shapes import has_a_moment

_NOUNS = r"( real)?( (number|real|constant|integer|parameter|weight|loss|value|scalar|random variable)(e?s)?)?"
_IS = r"\W*(is|are|be)( (an?|all|any|some|strictly|a sequence of))*"
_SIGNS = {">": r"(?<!non-)(?<!non)(?<!not )positive", ">=": "non.?negative"}
_MORE_OF_A_LIST = r"( X)?( ?, ?(and )?X| and X)*"
_CLASS = re.compile(r"\W*(strongly[- ]convex|smooth|Lipschitz)", re.I)
_DENIED = re.compile(r"\b(not|non|if|whether|show|prove)\b", re.I)
_ON_THE_EVENT = re.compile(
    r"\b(on|under|inside|within|given|suppos\w+|assum\w+|when)\b[^.]{0,30}?"
    r"\b((good|clean|nice) event|X (holds|occurs|happens))",
    re.I,
)
_OFF_THE_EVENT = re.compile(r"\b(bad event|fails|does not (hold|occur|happen)|otherwise|complement)\b", re.I)
_ANY_GRADIENT = r"‹\nabla"  # as in \nabla f(\cdot)
_SAYS_CONVEX = re.compile(
    r"(?P<no>\b(non-?|not (\w+ )?)convex|concave|非凸)|\bconvex(,? and \w+)? (loss|cost|objective|function|optimi)"
    r"|\b(is|are|be) (?!no|never|rarely)(\w+,? (and )?)?convex(?! (set|hull))|凸函数",
    re.I,
)
_A_PLAIN_CLASS = re.compile(r"(?<!\w)(?P<constant>[LG])- ?(?P<kind>smooth|Lipschitz)")
_A_LOSS = re.compile("[fFhl]|ell")
_LIES_IN = re.compile(
    r"X (lies?|is|are|stays?|takes? (its |their )?values|remains?)( \w+)?? (in|inside|within|between)$", re.I
)
_ANY_LOSS = ""  # in place of a function's name, for what the text says of its losses in general
_MAX_POINTS = 4


def _says(mention: Passage, adjective: str) -> bool:
    """Whether the word stands before the symbol, or is said of it."""
    clause = phrases.last_sentence(mention.before)
    before = re.search(rf"\b({adjective}){_NOUNS}( functions?)?{_MORE_OF_A_LIST}[ ,]*(and)?$", clause, re.I)
    after = re.match(rf"{_IS} ({adjective})\b(?! (semi|def))", mention.after, re.I)
    return bool(before or (after and not phrases.IS_OBJECT.search(f"{clause} X"))) and not _DENIED.search(clause)


def _norm(term: Term) -> Term:
    return at(NORMS["norm"], term)


def _chords(call: Term) -> Iterator[Term]:
    """A convex function at `a*x + (1 - a)*y` lies below the chord."""
    point = call.args[-1]
    if point.op != "+" or any(each.op != "*" for each in point.args):
        return
    (a, x), (b, y) = (each.args for each in point.args)
    if b is ONE - a or a is ONE - b:
        at_x, at_y = (call.with_args((*call.args[:-1], end)) for end in (x, y))
        yield implies(app("and", app(">=", a, 0), app(">=", b, 0)), app("<=", call, a * at_x + b * at_y))


def _at_an_average(call: Term, point: Term) -> Iterator[Term]:
    """Jensen's inequality, where the point is a plain mean of entries, or a mean with weights over their total."""
    if point.op == "*" and point.args[0].op == "/" and point.args[0].args[0] is ONE:
        total, count = point.args[1], point.args[0].args[1]
    elif point.op == "/":
        total, count = point.args
    else:
        return
    if total.op != "sum":
        return
    weight, entry = total.body.args if total.body.op == "*" else (ONE, total.body)
    value = call.with_args((*call.args[:-1], entry))
    if not entry.name or total.index.name in call.free:
        return
    if weight is ONE and (total.first, total.last.name) == (ONE, count.name or None):
        yield app("<=", call, total.with_body(value) / count)
    elif count.op == "sum" and (count.range, count.body) == (total.range, weight):
        is_positive = app("forall", *total.range, app(">", weight, 0))
        yield implies(is_positive, app("<=", call, total.with_body(weight * value) / count))


def _pairs(calls: Sequence[Term]) -> list[tuple[Term, Term]]:
    """Of one function, at two points."""
    pairs = [(a, b) for a, b in combinations(calls, 2) if a.name == b.name and a.args[:-1] == b.args[:-1]]
    return [(a, b) for a, b in pairs if a.name[0].isalpha()][:_MAX_POINTS]


def _is_at_a_star(call: Term) -> bool:
    _, indices, (point,) = parts_of(call)
    return not indices and point.op == "var" and point.name.endswith("star")


def _is_generic(vector: Term) -> bool:
    points = parts_of(vector).points if vector.name.startswith(GRADIENT) else (vector,)
    is_open = vector.name.startswith(_ANY_GRADIENT) and r"\cdot" in vector.name
    return is_open or all(
        each.op == "var" and each.name.isalpha() and not each.name.endswith("star") for each in points
    )


def _kind_of(vector: Term) -> str:
    """The same for a letter and its entries, and for all gradients."""
    if vector.name.startswith((GRADIENT, _ANY_GRADIENT)):
        return GRADIENT
    return parts_of(vector).base if vector.name else ""


class WordedFacts:
    def __init__(self, symbols: OpenSymbols, classes: dict[str, dict[str, Term]]) -> None:
        self._symbols = symbols
        self._classes = classes  # for each function or kind of vector, its properties and their constants
        self._laws = WordedLaws(symbols)
        self._subject = ""  # the function that was named last
        self._last_term: Term | None = None  # that stood alone
        self._gradients: dict[Term, None] = {}
        self._equated: dict[Term, Term] = {}  # each name that an equation gives, with its value
        self._projected: dict[Term, Term] = {}  # each projection, or name for one, with the point that is projected
        self._event: Term | None = None  # the last that was given a name
        self._is_on_the_event = self._is_maximising = False
        self._optima: dict[str, Term] = {}  # for a function, its call at a starred point

    def said_of(self, mention: Passage, term: Term | None) -> Iterator[Term]:
        """The facts about a term that stands alone."""
        yield from self._laws.said_at(mention, term)
        subject, self._last_term = self._last_term, term
        if subject is not None and subject.name and _LIES_IN.search(clause := phrases.last_sentence(mention.before)):
            ends = [] if _DENIED.search(clause) else interval_of(mention, self._symbols)
            yield from (app("<=", ends[0], subject), app("<=", subject, ends[1])) if ends else ()
        if term is None or not term.name or term.name.startswith("‹"):
            return
        self._note_classes(mention, term)
        for sign, words in _SIGNS.items():
            if _says(mention, words) and not parts_of(term).points:
                yield app(sign, term, 0)
        if re.search(r"\b(all|any|every) real( numbers?)?$", phrases.last_sentence(mention.before)):
            yield app("member", term, app("reals"))
        if _says(mention, r"random variables?|(mutually )?independent(?! of)|i\.?i\.?d\.?"):
            self._symbols.drawn.add(term.name)
        if _says(mention, r"(mutually )?independent(?! of)|i\.?i\.?d\.?") and len(term.args) == 1:
            first, last = self._symbols.spans(term.args[0].name, term)[0]
            yield app("independent", app("family", term.args[0], app("span", first, last), term))

    def term_of(self, mention: Passage) -> Term | None:
        """Of `b_1, \\dots, b_n` it is `b_i`."""
        pieces = [piece for piece in split(mention.tokens, (",", ":", r"\dots"))[0] if piece]
        with suppress(InputError, SortError):
            term = Reader(self._symbols, mention.place).read(pieces[-1]) if pieces else None
            if term is not None and len(term.args) == 1 and term.op == "at" and r"\dots" in texts(mention.tokens):
                self._symbols.note_range("i", ONE, term.args[0])
                return term.with_args([var("i")])
            return term if term is None or all(each.op == "var" for each in parts_of(term).indices) else None
        return None

    def _note_classes(self, mention: Passage, term: Term) -> None:
        base = parts_of(term).base
        if (kind := _CLASS.match(mention.after)) and mention.after.startswith("-"):
            self._classes.setdefault(self._subject, {})[kind[1].lower().replace("-", " ")] = term
        elif base in self._symbols.usage.functions:
            self._subject = base
            if _says(mention, r"(\w+,? (and )?)?(?<!non-)(?<!not )convex") or re.search(
                r"convexity of$", mention.before
            ):
                self._classes.setdefault(base, {})["convex"] = ONE

    def needed_by(self, formula: Term, words: str) -> Iterator[Term]:
        """The instances that bear on a line. `words` lead up to it, and may say "by convexity"."""
        calls = [part for part in subterms(formula) if part.name and len(parts_of(part).points) == 1]
        self._gradients |= dict.fromkeys(call for call in calls if call.name.startswith(GRADIENT))
        self._projected |= {call: call.args[-1] for call in calls if parts_of(call).base.split("_")[0] in PROJECTIONS}
        if formula.op == "=" and formula.args[1] in self._projected:
            self._projected[formula.args[0]] = self._projected[formula.args[1]]
        self._note_losses(words)
        yield from self._least_values(formula, calls)
        yield from self._at_equal_points(formula, calls)
        yield from independent_factors(formula, words)
        yield from self._contractions(formula)
        yield from adapted(formula, words)
        yield from self._on_the_event(formula, words)
        if formula.op not in ("<=", ">=", "<", ">"):
            return
        yield from self._bounded_norms(formula)
        is_convex = bool(re.search(r"(?<!strong )convexity", words, re.I))
        for gradient in list(self._gradients)[-_MAX_POINTS:]:
            yield from self._tangents(gradient, calls, is_convex)
        for call in calls:
            if is_convex or "convex" in self._properties(parts_of(call).base):
                yield from _chords(call)
                yield from _at_an_average(call, self._equated.get(call.args[-1], call.args[-1]))
        for one, other in _pairs(calls):
            bound = self._properties(parts_of(one).base).get("lipschitz")
            if bound and bound.free <= formula.free:
                yield app("<=", app("abs", one - other), bound * _norm(one.args[-1] - other.args[-1]))

    def _note_losses(self, words: str) -> None:
        """What the prose says of no function in particular."""
        general = self._classes.setdefault(_ANY_LOSS, {})
        self._is_maximising |= bool(re.search("maximi|ascent|concave", words))
        for said in _SAYS_CONVEX.finditer(words):
            general.pop("convex", None)
            general |= {} if said["no"] else {"convex": ONE}
        general |= {said["kind"].lower(): var(said["constant"]) for said in _A_PLAIN_CLASS.finditer(words)}

    def _properties(self, function: str) -> dict[str, Term]:
        general = self._classes.get(_ANY_LOSS, {}) if _A_LOSS.fullmatch(function) else {}
        return general | self._classes.get(function, {})

    def _at_equal_points(self, formula: Term, calls: Sequence[Term]) -> Iterator[Term]:
        """Each call is a name of its own to the prover, which has to be told that a function has one value."""
        named = {each.name for each in self._equated}
        for one, other in _pairs(calls):
            points = one.args[-1], other.args[-1]
            is_put_in = any(a.name in named and not b.name for a, b in (points, points[::-1]))
            is_rearranged = not (points[0].name or points[1].name) and points[0].free == points[1].free
            is_replaced = not any({one, other} <= {*subterms(side)} for side in formula.args)
            if is_replaced and (is_put_in or is_rearranged):
                yield implies(app("=", *points), app("=", one, other))
        for name, value in (formula.args, formula.args[::-1]) if formula.op == "=" else ():
            if name.name:
                self._equated[name] = value
                break

    def _on_the_event(self, formula: Term, words: str) -> Iterator[Term]:
        """After "suppose that the good event occurs", what it says holds, until a mean or a chance is taken."""
        if formula.op == "=" and formula.args[0].name in self._symbols.events and formula.args[1].op == "if":
            self._event, self._is_on_the_event = formula.args[1].args[0], False
        elif has_a_moment(formula) or _OFF_THE_EVENT.search(words):
            self._is_on_the_event = False
        elif self._event and (self._is_on_the_event or _ON_THE_EVENT.search(words)):
            self._is_on_the_event = True
            yield self._event

    def _contractions(self, formula: Term) -> Iterator[Term]:
        """A projection brings a point nearer to one in the set, and to another projection."""
        for part in subterms(formula):
            ends = part.args[0].args if part.name == NORMS["norm"] and part.args[0].op == "-" else ()
            is_known = all(end in self._projected or end.op == "var" for end in ends)
            if is_known and not self._projected.keys().isdisjoint(ends):
                one, other = (self._projected.get(end, end) for end in ends)
                yield app("<=", part, _norm(one - other))

    def _least_values(self, formula: Term, calls: Sequence[Term]) -> Iterator[Term]:
        """`f^*` is the value of f at the starred point, and the least value of a loss."""
        self._optima |= {parts_of(call).base: call for call in calls if _is_at_a_star(call)}
        for base, value in self._optima.items():
            if f"{base}star" in formula.free:
                yield app("=", var(f"{base}star"), value)
        for call in calls:
            base, indices, _ = parts_of(call)
            is_minimised = "convex" in self._properties(base) or (base == "f" and "smooth" in self._properties(base))
            if f"{base}star" in formula.free and is_minimised and not (indices or self._is_maximising):
                yield app("<=", var(f"{base}star"), call)

    def _bounded_norms(self, formula: Term) -> Iterator[Term]:
        """A bound on the norm of a bare letter, or of a gradient at any point, is meant for each of their kind."""
        small, bound = formula.args
        if formula.op == "<=" and small.name == NORMS["norm"] and bound.op == "var" and _is_generic(small.args[0]):
            self._classes.setdefault(_kind_of(small.args[0]), {})["norm"] = bound
            return
        for part in subterms(formula):
            kind = _kind_of(part.args[0]) if part.name == NORMS["norm"] else None
            known = self._classes.get(kind, {}).get("norm") if kind else None
            if known and known.name in formula.free and part not in formula.args:
                yield app("<=", part, known)

    def _tangents(self, gradient: Term, calls: Sequence[Term], is_convex: bool) -> Iterator[Term]:
        base, indices, (x,) = parts_of(gradient)
        base = base.removeprefix(GRADIENT)
        known, value = self._properties(base), named_term(base, indices, [x])
        if "lipschitz" in known and gradient in calls:
            yield app("<=", _norm(gradient), known["lipschitz"])
        for other in [call for call in calls if call.name == value.name and call.args[:-1] == indices][:_MAX_POINTS]:
            if other is not value and (value in calls or gradient in calls):
                step = other.args[-1] - x
                tangent, square = value + at(INNER, gradient, step), _norm(step) ** 2
                if "strongly convex" in known:
                    yield app(">=", other, tangent + known["strongly convex"] / 2 * square)
                elif is_convex or "convex" in known:
                    yield app(">=", other, tangent)
                if "smooth" in known:
                    yield app("<=", other, tangent + known["smooth"] / 2 * square)
