"""What a problem says about its symbols, which settles how a formula is read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.plain.declare import check_names
from regretproof.logic.printer import plain
from regretproof.logic.ranges import shift_of, shifted_by
from regretproof.logic.terms import BINDERS, ONE, Lambda, Term, app, conjuncts, quantifiers, subterms, var
from regretproof.logic.wide_operators import POINT

Span = tuple[Term, Term]  # first and last index
Slot = tuple[str, int]  # a sequence, and the place of one of its indices


class UpdateRounds(NamedTuple):
    """The rounds of a sequence that is updated."""

    first: Term
    now: Term
    last: Term


class Symbols:
    """The names in `terms`, with the indices and ranges that they take there. `names` adds more scalars."""

    is_open = False  # see OpenSymbols

    def __init__(self, terms: Iterable[Term], ints: Collection[str] = (), names: Collection[str] = ()) -> None:
        terms = list(terms)
        self.arities = dict.fromkeys([*ints, *names], 0) | check_names(terms)
        self.ints = {*ints, *[part.name for term in terms for part in subterms(term) if _is_free_integer(part, term)]}
        self.definitions: dict[str, Lambda] = {}  # the student's own
        self.labels: dict[str, list[str]] = {}  # the sequences in the brackets of a definition such as H(p)
        self.written: dict[str, Span] = {}  # the last range that the student wrote for each index
        self._spans: dict[str | Slot, dict[Span, bool]] = defaultdict(dict)  # true where a big operator has it
        self._marks: dict[Slot, set[str]] = defaultdict(set)  # the names met in a slot or at the ends of its range
        self._extents: dict[Slot, list[Span]] = defaultdict(list)  # all the values that a slot is given
        self._letters: dict[Slot, dict[str, None]] = defaultdict(dict)  # those that stand in a slot
        self.points: dict[str, Term] = {}  # the vectors in which the text quotes a general fact
        self._shapes = {plain(part) for part in subterms(*terms) if part.size < 40}
        self.has_base_two = any(part.op == "log2" for part in subterms(*terms))
        self._divisors = {plain(part.args[1]) for part in subterms(*terms) if part.op == "/"}
        self._learn_wide([part for term in terms for part in subterms(term) if part.wide and part.free & term.free])
        self.equated = {side.name for term in terms for part in conjuncts(term) if part.op == "=" for side in part.args}
        equations = [body for term in terms for part in conjuncts(term) if (body := quantifiers(part)[1]).op == "="]
        self.sources = self.random - {each.args[0].name for each in equations}  # all chance comes from these
        for term in terms:
            self._learn(term, {})
        for name in set(ints) - {free for term in terms for free in term.free}:
            if name in self._spans:  # listed as an integer, but only ever an index
                del self.arities[name]

    def _learn_wide(self, parts: list[Term]) -> None:
        named = [part for part in parts if part.name in self.arities]
        self.random = {part.name for part in parts if part.drawn}
        # One term for each vector, set, region and function, from which the others differ only in their indices.
        self.objects = {part.name: part for part in named if part.op in ("vec", "set", "region", "fn")}
        self.sets, self.regions = ({k: v for k, v in self.objects.items() if v.op == op} for op in ("set", "region"))
        self.dimensions = {part.dimension: None for part in parts if part.dimension}
        calls = [part for part in parts if part.op in ("call", "grad", "subgrad")]
        self.arguments = {c.args[0].name: tuple(x.dimension for x in c.args[1:] if x.sort in POINT) for c in calls}
        self._classes = [part for part in parts if part.op in ("convex", "strongly_convex", "smooth", "differentiable")]
        rounds = [part.args[1] for part in parts if part.op.endswith("-given") or part.op == "known"]
        given = [part.args[1] for part in parts if part.op.endswith("-given")] or rounds
        stated = [part.args[::2] if part.op == "draw" else part.args for part in parts if part.op in ("known", "draw")]
        self.delays = {  # x[t] is known after round t plus this
            each.name: shift_of(after)[1] - shift_of(each.indices[0])[1]
            for each, after in stated
            if each.name and each.indices and shift_of(after)[0] is shift_of(each.indices[0])[0]
        }
        self.conditions_on_the_round_before = any(each.op == "-" for each in given) or "draw" in {p.op for p in parts}

    def gradient(self, function: Term, point: Term) -> Term:
        """As `grad` in the plain syntax: the gradient, or a subgradient relative to where the function is convex."""
        said = [each for each in self._classes if each.args[0].name == function.name]
        regions = {each.args[-1] for each in said}
        if any(each.op in ("smooth", "differentiable") for each in said) or not said:
            return app("grad", function, point)
        if len(regions) > 1 or not next(iter(regions)).free <= self.arities.keys():
            raise InputError(f"cannot tell relative to which set the subgradient of {function} is taken")
        return app("subgrad", function, point, *regions)

    def _learn(self, term: Term, bound: dict[str, tuple[Span, bool]]) -> None:
        if term.op in BINDERS:
            bound = {**bound, term.index.name: (term.ends, term.op != "forall")}
            self._note(term.index.name, *bound[term.index.name], bound)
            self._learn(term.body, bound)
            return
        if term.op == "vec":
            self._note((term.name, len(term.indices)), (ONE, term.args[-1]), True, bound)
        elif term.op == "family" and term.domain.op == "span":
            bound = {**bound, term.index.name: ((term.domain.args[0], term.domain.args[1]), False)}
        for place, arg in enumerate(term.args):
            if term.name and place < len(term.indices):
                self._marks[term.name, place] |= {str(arg)} if arg.op == "num" else arg.free
                base, step = shift_of(arg)
                self._letters[term.name, place] |= {base.name: None} if base.op == "var" else {}
                first, last = bound[base.name][0] if base.op == "var" and base.name in bound else (base, base)
                self._extents[term.name, place].append((shifted_by(first, step), shifted_by(last, step)))
                if arg.op == "var" and arg.name in bound:
                    span, summed = bound[arg.name]
                    self._marks[term.name, place] |= span[1].free
                    self._note((term.name, place), span, summed, bound)
            self._learn(arg, bound)

    def _note(self, key: str | Slot, span: Span, summed: bool, bound: Collection[str]) -> None:
        if (span[0].free | span[1].free).isdisjoint(bound):
            self._spans[key][span] = summed or self._spans[key].get(span, False)

    def note_range(self, index: str, first: Term, last: Term) -> None:
        if (first.free | last.free) <= self.arities.keys():
            self.written[index] = first, last

    def define(self, name: str, meaning: Lambda) -> None:
        self.definitions[name] = meaning
        self.points.pop(name, None)
        self.arities[name] = len(meaning.indices)
        for place, index in enumerate(meaning.indices):
            self._marks[name, place] = {index.name}

    def forget(self, name: str) -> None:
        if self.definitions.pop(name, None):
            del self.arities[name]

    def fork(self) -> Symbols:
        """A copy whose new definitions do not reach this one."""
        fork = copy(self)
        fork.arities, fork.ints, fork.definitions = dict(self.arities), set(self.ints), dict(self.definitions)
        fork.labels, fork.written, fork._marks = dict(self.labels), dict(self.written), self._marks.copy()
        fork.points = dict(self.points)
        return fork

    def spelled(self, *spellings: str) -> str | None:
        """The declared name that is one of these, underscores apart: L_star and Lstar are both L^*."""
        wanted = {spelling.replace("_", "") for spelling in spellings}
        exact = [spelling for spelling in spellings if spelling in self.arities]
        return next(iter(exact or (name for name in self.arities if name.replace("_", "") in wanted)), None)

    def mentions(self, term: Term) -> bool:
        return plain(term) in self._shapes

    def divides_by(self, term: Term) -> bool:
        return plain(term) in self._divisors

    def is_index(self, name: str) -> bool:
        return name not in self.arities and (name in self.written or bool(self._spans.get(name)))

    def fits(self, slot: Slot, names: Collection[str]) -> bool:
        return not self._marks[slot].isdisjoint(names)

    def fits_a_like_slot(self, slot: Slot, names: Collection[str]) -> bool:
        """Whether one of the names stands where another sequence has the same range."""
        spans = self.slot_spans(slot)
        return any(spans & self.slot_spans(other) and self.fits(other, names) for other in list(self._marks))

    def letters_of(self, slot: Slot) -> list[str]:
        return list(self._letters.get(slot, ()))

    def updated(self) -> dict[str, UpdateRounds]:
        """The sequences that the problem names one round beyond another range of theirs."""
        found = {}
        for (name, place), extents in self._extents.items():
            longer = [
                (a, shifted_by(b, 1))
                for a, b in extents
                if b.free and any(end is shifted_by(b, 1) for _, end in extents)
            ]
            letters = [letter for letter in self.letters_of((name, place)) if self.is_index(letter)]
            if place == 0 and longer and letters:
                found[name] = UpdateRounds(longer[0][0], var(letters[0], integer=True), longer[0][1])
        return found

    def moments(self, name: str) -> UpdateRounds | None:
        """Those of this sequence. For a name that the problem lacks, those of any."""
        updated = self.updated()
        is_foreign = name in self.definitions or name not in self.arities
        return next(iter(updated.values()), None) if is_foreign else updated.get(name)

    def slot_spans(self, slot: Slot) -> set[Span]:
        return set(self._spans.get(slot, ()))

    def where_entries_exist(self, index: str, body: Term, first: Term, last: Term) -> Span:
        """The range without the ends at which an entry such as v[s - 1] is one that the problem never names."""
        for entry in subterms(body):
            for place, arg in enumerate(entry.indices if entry.name else ()):
                (base, step), extents = shift_of(arg), self._extents.get((entry.name, place), [])
                if base.op != "var" or base.name != index:
                    continue
                ends = [shift_of(end) for extent in extents for end in extent]
                (low, up), (high, down) = shift_of(first), shift_of(last)
                if starts := [shift - step for of, shift in ends if of is low]:
                    first = shifted_by(low, max(up, min(starts)))
                if high.free and (stops := [shift - step for of, shift in ends if of is high]):
                    last = shifted_by(high, min(down, max(stops)))
        return first, last

    def only_span(self) -> list[Span]:
        """The problem's range, if it has just one."""
        spans = {span for each in self._spans.values() for span in each}
        return [*spans] if len(spans) == 1 else []

    def spans(self, index: str, body: Term) -> list[Span]:
        """The ranges that `index` may have in `body`, where none is written. One means that it is settled."""
        by_name = self._spans.get(index, {})
        by_slot: dict[Span, bool] = {}
        for entry in subterms(body):
            for place, arg in enumerate(entry.indices if entry.name else ()):
                if arg.name == index:
                    for span, summed in self._spans.get((entry.name, place), {}).items():
                        by_slot[span] = summed or by_slot.get(span, False)
        found = {span: summed or by_name[span] for span, summed in by_slot.items() if span in by_name}
        found = found or by_slot or by_name
        if not found and index in self.written:
            return [self.written[index]]
        return [span for span, summed in found.items() if summed] or list(found)


def used_as_index(term: Term) -> set[str]:
    """The names that stand in an index or at the end of a range."""
    entries = [part.indices for part in subterms(term) if part.name]
    entries += [part.args[1:] for part in subterms(term) if part.op.endswith("-given")]
    ends = [part.ends for part in subterms(term) if part.op in BINDERS]
    return {name for args in entries + ends for arg in args for name in arg.free}


def _is_free_integer(part: Term, whole: Term) -> bool:
    return part.integer and part.name in whole.free
