"""What the hypotheses declare: which names are vectors, sets, regions and functions, and which are random.

Only a hypothesis or a definition declares, under `and` and `for`. A name may be used before it is declared.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from regretproof.language.plain.syntax import Phrase

CLASSES = ("convex", "concave", "differentiable", "smooth", "lipschitz", "strongly_convex")
WITH_A_CONSTANT = ("smooth", "lipschitz", "strongly_convex")
AVERAGES = ("E", "Pr", "Var")

# Each variable that is bound at a place, with its domain, outermost first.
Bound = Mapping[str, Phrase]


@dataclass(frozen=True)
class Shape:
    """How many indices a vector or a region has, and its dimension."""

    rank: int
    dimension: Phrase


@dataclass(frozen=True)
class Convexity:
    """A declaration from which `grad` takes its meaning."""

    function: Phrase
    region: Phrase | None  # None is everywhere
    bound: Bound


@dataclass
class Declarations:
    vectors: dict[str, Shape] = field(default_factory=dict)
    # Sequences whose last index runs over 1..d. With that index left off they are vectors, if there is just one d.
    rows: dict[str, list[Shape]] = field(default_factory=dict)
    regions: dict[str, Shape] = field(default_factory=dict)
    sets: dict[str, Phrase | None] = field(default_factory=dict)  # with a span that is shown to hold all its members
    functions: dict[str, tuple[Phrase | None, ...]] = field(default_factory=dict)  # each argument's dimension, if known
    differentiable: set[str] = field(default_factory=set)
    convex: dict[str, list[Convexity]] = field(default_factory=dict)
    random: set[str] = field(default_factory=set)
    integers: set[str] = field(default_factory=set)  # dimensions, and the names that are drawn with ~
    clauses: dict[str, list[Phrase]] = field(default_factory=dict)  # the definitions of each defined name
    ranks: dict[str, int] = field(default_factory=dict)  # the most indices with which a name is written

    def dimension(self, phrase: Phrase, bound: Bound) -> Phrase | None:
        """Of a vector or a region, as far as the declarations so far show. The term is checked when it is built."""
        parts = phrase.parts
        match phrase.kind, phrase.function:
            case "name", _ if phrase.word in bound:
                outside = {name: domain for name, domain in bound.items() if name != phrase.word}
                return None if parts else self.dimension(bound[phrase.word], outside)
            case "name", _:
                shape = self.vectors.get(phrase.word) or self.regions.get(phrase.word)
                shapes = [shape] if shape else self.rows.get(phrase.word, [])
                return next((each.dimension for each in shapes if each.rank == len(parts)), None)
            case "+" | "-" | "*" | "/" | "neg" | "if", _:
                return next(filter(None, (self.dimension(part, bound) for part in parts)), None)
            case "filter", _:
                return self.dimension(parts[0], bound)
            case "for", _:
                return self.dimension(parts[1], {**bound, phrase.word: parts[0]})
            case "call", word if word in self.functions:
                return None
            case "call", "reals" | "simplex":
                return parts[1]
            case "call", "sum" | "E" | "proj":
                return self.dimension(parts[1], bound)
            case "call", "grad":
                return self.dimension(parts[-1], bound)
            case "call", "argmin" | "argmax" if parts[1].kind == "for":
                return self.dimension(parts[1].parts[0], bound)
            case "call", "vector" if parts[1].kind == "for" and parts[1].parts[0].kind == "span":
                return parts[1].parts[0].parts[1]
        return None

    def defined_through(self, word: str) -> set[str]:
        """The defined names whose definitions mention the word, at first hand or through others."""
        mentions = {
            name: {part.word for each in clauses for part in each.walk()} for name, clauses in self.clauses.items()
        }
        found = {word}
        for _ in mentions:
            found |= {name for name, words in mentions.items() if words & found}
        return found - {word}

    def has_a_size(self, word: str) -> bool:
        return word in self.vectors or word in self.sets or word in self.regions

    def is_set(self, phrase: Phrase) -> bool:
        if phrase.kind in ("filter", "if"):
            return any(map(self.is_set, phrase.parts))
        return phrase.kind == "span" or (phrase.kind == "name" and phrase.word in self.sets)

    def is_random(self, phrase: Phrase, bound: Iterable[str]) -> bool:
        if phrase.function in AVERAGES and phrase.function not in self.functions:
            return bool(phrase.parts[0].parts)
        if phrase.kind == "name" and phrase.word in self.random and phrase.word not in bound:
            return True
        if phrase.kind in ("for", "filter"):
            return self.is_random(phrase.parts[0], bound) or self.is_random(phrase.parts[1], {*bound, phrase.word})
        return any(self.is_random(part, bound) for part in phrase.parts)


def read_declarations(
    hypotheses: Iterable[Phrase], others: Iterable[Phrase] = (), definitions: Sequence[Phrase] = ()
) -> Declarations:
    """The `others`, such as the claim, declare nothing. They may show what a declared function is applied to."""
    declared, hypotheses = Declarations(), [*hypotheses, *definitions]
    for definition in definitions:
        for clause, _ in _facts(definition, {}):
            if clause.kind == "=":
                declared.clauses.setdefault(clause.parts[0].function or clause.parts[0].word, []).append(definition)
            if clause.kind == "=" and clause.parts[0].kind == "call":
                declared.functions[clause.parts[0].function] = ()
    facts = [fact for hypothesis in hypotheses for fact in _facts(hypothesis, {})]
    for fact, bound in facts:
        _note_words(declared, fact, bound)
    for hypothesis in hypotheses:
        for phrase, bound in _within(hypothesis, {}):
            _note_row(declared, phrase, bound)
    everything = [*hypotheses, *others]
    while True:
        before = len(declared.vectors), dict(declared.sets), len(declared.random), dict(declared.functions)
        for fact, bound in facts:
            _note_consequences(declared, fact, bound)
        for phrase, bound in (each for text in everything if declared.functions for each in _within(text, {})):
            _note_arguments(declared, phrase, bound)
        if before == (len(declared.vectors), declared.sets, len(declared.random), declared.functions):
            break
    for phrase in (each for text in everything if declared.random for each in text.walk()):
        if phrase.kind == "name":
            declared.ranks[phrase.word] = max(len(phrase.parts), declared.ranks.get(phrase.word, 0))
    return declared


def _facts(hypothesis: Phrase, bound: Bound) -> Iterator[tuple[Phrase, Bound]]:
    if hypothesis.kind == "and":
        for part in hypothesis.parts:
            yield from _facts(part, bound)
    elif hypothesis.kind == "for":
        yield from _facts(hypothesis.parts[1], {**bound, hypothesis.word: hypothesis.parts[0]})
    else:
        yield hypothesis, bound


def _within(phrase: Phrase, bound: Bound) -> Iterator[tuple[Phrase, Bound]]:
    stack = [(phrase, bound)]
    while stack:
        phrase, bound = stack.pop()
        yield phrase, bound
        if phrase.kind in ("for", "filter"):
            stack += [(phrase.parts[1], {**bound, phrase.word: phrase.parts[0]}), (phrase.parts[0], bound)]
        else:
            stack += [(part, bound) for part in reversed(phrase.parts)]


def _free_names(phrases: Iterable[Phrase], bound: Bound) -> list[Phrase]:
    """Those of the phrases that are names or entries, or families of them."""
    found = [fact for phrase in phrases for fact in _facts(phrase, bound)]
    return [phrase for phrase, inside in found if phrase.kind == "name" and phrase.word not in inside]


def _note_words(declared: Declarations, fact: Phrase, bound: Bound) -> None:
    """The declarations that need no other."""
    if fact.kind == "draw":
        for name in _free_names(fact.parts[:1], bound):
            declared.random.add(name.word)
            declared.integers.add(name.word)
    word, arguments = fact.function, fact.parts[1:]
    if word in ("random", "independent", "known", "fresh"):
        named = arguments if word in ("random", "independent") else arguments[:1]
        declared.random.update(name.word for name in _free_names(named, bound))
    elif word == "function":
        declared.functions.update({name.word: () for name in _free_names(arguments, bound)})
    elif word == "subset":
        for name in _free_names(arguments, bound):
            declared.sets.setdefault(name.word, None)
    elif word == "convex_set" and len(arguments) == 2:
        for name in _free_names(arguments[:1], bound):
            declared.regions.setdefault(name.word, Shape(len(name.parts), arguments[1]))
            _note_dimension(declared, arguments[1])
    elif word in CLASSES:
        for name in _free_names(arguments[:1], bound):
            declared.functions.setdefault(name.word, ())
            if word in ("smooth", "differentiable"):
                declared.differentiable.add(name.word)
            elif word in ("convex", "strongly_convex"):
                declared.convex.setdefault(name.word, []).append(Convexity(name, region_of(fact), bound))


def region_of(declaration: Phrase) -> Phrase | None:
    """Where `convex(f, K)` or its like says that the function has the property."""
    further = declaration.parts[3 if declaration.function in WITH_A_CONSTANT else 2 :]
    return further[0] if further else None


def _note_dimension(declared: Declarations, dimension: Phrase) -> None:
    if dimension.kind == "name":
        declared.integers.add(dimension.word)


def _note_row(declared: Declarations, phrase: Phrase, bound: Bound) -> None:
    if phrase.function in ("reals", "simplex"):
        _note_dimension(declared, phrase.parts[1])
    if phrase.kind != "name" or not phrase.parts or (last := phrase.parts[-1]).kind != "name":
        return
    domain = bound.get(last.word)
    if domain is None or domain.kind != "span" or (domain.parts[0].kind, domain.parts[0].word) != ("number", "1"):
        return
    if not any(part.kind == "name" and part.word in bound for part in domain.parts[1].walk()):
        declared.rows.setdefault(phrase.word, []).append(Shape(len(phrase.parts) - 1, domain.parts[1]))


def _note_consequences(declared: Declarations, fact: Phrase, bound: Bound) -> None:
    """What a name is, given what the other side of its `in` or `=` is."""
    if fact.function == "subset" and len(fact.parts) == 3:
        _note_span(declared, fact.parts[1], fact.parts[2], bound)
    if fact.kind not in ("member", "="):
        return
    left, right = fact.parts
    for name, value in [(left, right), (right, left)][: 1 + (fact.kind == "=")]:
        if not _free_names([name], bound) or name.word in declared.regions:
            continue
        if dimension := declared.dimension(value, bound):
            declared.vectors.setdefault(name.word, Shape(len(name.parts), dimension))
        elif fact.kind == "=" and declared.is_set(value):
            declared.sets.setdefault(name.word, None)
            _note_span(declared, name, value, bound)
    head = left.parts[0] if left.kind == "call" and left.function in declared.functions else left
    if fact.kind == "=" and _free_names([head], bound) and declared.is_random(right, bound):
        declared.random.add(head.word)


def _note_span(declared: Declarations, name: Phrase, larger: Phrase, bound: Bound) -> None:
    """A set with no index, under no quantifier, has all its members in any span that holds it."""
    while larger.kind == "filter":
        larger = larger.parts[0]
    span = declared.sets.get(larger.word) if larger.kind == "name" else larger
    if name.kind == "name" and not (bound or name.parts or declared.sets.get(name.word)) and span:
        is_simple = span.kind == "span" and not any(
            part.kind == "call" or part.word in declared.random for part in span.walk()
        )
        declared.sets[name.word] = span if is_simple else None


def _note_arguments(declared: Declarations, phrase: Phrase, bound: Bound) -> None:
    """Whether a function takes numbers or vectors shows in what it is applied to."""
    if phrase.function in declared.functions:
        name, arguments = phrase.function, phrase.parts[1:]
    elif phrase.function == "grad":
        name, arguments = phrase.parts[1].word, phrase.parts[2:]
    elif phrase.function in CLASSES and (region := region_of(phrase)):
        name, arguments = phrase.parts[1].word, (region,)
    else:
        return
    known = declared.functions.get(name)
    if known is not None and len(known) in (0, len(arguments)):
        found = [declared.dimension(argument, bound) for argument in arguments]
        declared.functions[name] = tuple(old or new for old, new in zip(known or found, found, strict=True))
