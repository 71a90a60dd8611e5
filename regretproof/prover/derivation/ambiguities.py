"""Other things that a relation may mean as it is written. It is false only if they are false too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from regretproof.language.latex import phrases
from regretproof.language.latex.assertion import Wording
from regretproof.language.latex.cursor import Tokens, split, texts
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.symbols import Symbols, used_as_index
from regretproof.language.latex.tidy import ASSIGNS, RELATIONS
from regretproof.language.latex.tokens import source
from regretproof.language.letters import ACCENTS
from regretproof.logic.statement import Statement
from regretproof.logic.terms import (
    BIG_OPERATORS,
    INEQUALITIES,
    ONE,
    TRUE,
    ZERO,
    Term,
    app,
    conjunction,
    implies,
    num,
    substitute,
    subterms,
    var,
    within,
)
from regretproof.prover.derivation.quantifying import AVERAGES
from regretproof.prover.derivation.steps import Chain

_DECIMAL = re.compile(r"\d*\.(\d+)")
_BETWEEN = re.compile(r"\bbetween (-?\d+(?:\.\d+)?) and (-?\d+(?:\.\d+)?)(?![/\w])")
_GENERAL_LETTERS = frozenset("uxyz")  # those in which standard inequalities are quoted
_ROUND_NUMBER = Fraction(1, 40)  # how far `2^10 = 1000` may be off, as a share of its value
_NEAR_ZERO = ((Fraction(-1, 2), Fraction(1, 2)), (Fraction(0), Fraction(1, 2)), (Fraction(-1, 2), Fraction(0)))
_COUNTS = frozenset("ijkmnKMNT")
_PIECEWISE = frozenset({"abs", "max", "min", "bigmax", "bigmin", "if"})
_DIRECTIONS = (("<", "<="), (">", ">="), ("!=",))


def notation_doubt(link: Term, tokens: Tokens, wording: Wording) -> str:
    text = source(tokens)
    if any(token.is_mended for token in tokens):
        return "a bracket or a label in it had to be mended, and may be meant otherwise"
    if any(token.words == ASSIGNS for token in tokens):
        return "it is an assignment, whose two sides may be about different moments"
    if re.search("[LR]HS", text):
        return "LHS and RHS are taken as the sides of the goal, and may be meant otherwise"
    if re.search(r"\\approx|\d\\dots$", text):
        return "it is taken to hold to its last digit, and may be meant more loosely"
    if link.random and takes_an_average(link):
        return "one side is random, so the expectation may be meant given what is known by then"
    is_standard = any(part.op in ("log", "exp") for part in subterms(link))
    is_quoted = wording.is_quoted or (wording.is_a_reason and is_standard)
    if is_quoted and len(link.free) == 1 and link.free <= _GENERAL_LETTERS and not _is_bare_bound(link):
        return f"it may be quoted for a {min(link.free)} of its own, whose range is not written"
    return ""


def takes_an_average(formula: Term) -> bool:
    return any(part.op in AVERAGES for part in subterms(formula))


def equation_doubt(link: Term, chain: Tokens) -> str:
    """`2x - 2 = 0` may be there to be solved, on its own or at the end of a chain that computes a derivative."""
    is_alone = len(split(chain, RELATIONS)[1]) == 1
    is_set_to_zero = link.op == "=" and ZERO in link.args and bool(link.free)
    return "it may be an equation to solve" if is_set_to_zero and (is_alone or "'" in texts(chain)) else ""


def may_be_a_convention(link: Term) -> bool:
    """`1/r_0 = 0` may give a value to what has none, and `\\pi = 1/m` a new meaning to a known letter."""
    if link.op != "=":
        return False
    left, right = link.args
    has_entry_zero = any(part.op == "at" and ZERO in part.args for part in subterms(left))
    return left.op in ("e", "pi") or (has_entry_zero and not right.free)


def picks_a_branch(link: Term) -> bool:
    """`|x| = x` and `max_j A_j = A_1` are what people write inside a case."""
    branches = [sum(part.op in _PIECEWISE for part in subterms(side)) for side in link.args]
    return link.op == "=" and branches[0] != branches[1]


def are_rivals(one: Term, other: Term) -> bool:
    """`a >= b` and `a < b`, or `|a| = a` and `|a| = -a`. Together they look like the two halves of a split."""
    if one.op == other.op == "=":
        return one is not other and one.args[0] is other.args[0] and picks_a_branch(one) and picks_a_branch(other)
    return one.args == other.args and any(one.op in ops and other.op not in ops for ops in _DIRECTIONS)


def one_index_doubt(link: Term, symbols: Symbols) -> str:
    """Why a free index that the text gives no range may stand for one value, as the k of `max_j A_j = A_k` does."""
    for name in sorted(link.free - symbols.arities.keys()):
        if name.endswith(("star", *ACCENTS)) or (picks_a_branch(link) and not symbols.is_index(name)):
            return f"{name} may stand for one index, and not for all"
    return ""


def flags(problem: Statement) -> list[Term]:
    """Entries such as `m[t]` that are 0 or 1. A text that is about the rounds with `m[t] = 1` often does not say so."""
    members = [part.args for part in subterms(*problem.hypotheses) if part.op == "in"]
    return [
        entry for entry, *values in members if entry.op == "at" and len(entry.args) == 1 and {*values} == {ZERO, ONE}
    ]


def where_flagged(formula: Term, entries: list[Term]) -> Iterator[Term]:
    """A formula about every index, for those only at which one of the `flags` is 1."""
    for entry in entries:
        if formula.index.name in entry.free:
            yield formula.with_body(implies(app("=", entry, ONE), formula.body))


def mistakes(problem: Statement) -> list[Term]:
    """What the problem counts in a round, such as `g[t] != y[t]` in `sum(1 for t in 1..n if g[t] != y[t])`."""
    parts = list(subterms(problem.claim, *problem.hypotheses))
    names = conjunction([problem.claim, *problem.hypotheses]).free
    counts = [part.body for part in parts if part.op == "sum" and part.body.op == "if"]
    tests = [count.args[0] for count in counts if count.args[1:] == (ONE, ZERO) and count.args[0].op != "="]
    tests += [app("=", entry, ONE) for entry in flags(problem)]
    return [test for test in tests if len(test.free - names) == 1]


def on_a_mistake(link: Term, symbols: Symbols, tests: list[Term]) -> Iterator[Term]:
    for test in tests:
        (index,) = test.free - symbols.arities.keys() or {""}
        rounds = [index] if index in link.free else sorted(used_as_index(link) & link.free - symbols.arities.keys())
        if index and len(rounds) == 1:
            yield implies(substitute(test, {index: var(rounds[0], integer=True)}), link)


def where_positive(link: Term, symbols: Symbols) -> Iterator[Term]:
    """A fact that is quoted in letters of its own is often meant for positive numbers."""
    own = {name for name in link.free - symbols.arities.keys() if name.islower()}
    signs = [app(">", var(part.name), 0) for part in subterms(link) if part.op == "var" and part.name in own]
    for total in (part for part in subterms(link) if part.op in BIG_OPERATORS and part.free <= link.free):
        entries = [part for part in subterms(total.body) if part.name in own and part.args == (total.index,)]
        signs += [app("forall", *total.range, app(">", entry, 0)) for entry in entries]
    if signs and link.op in INEQUALITIES and symbols.ints.issuperset(link.free & symbols.arities.keys()):
        yield implies(conjunction(signs), link)


def as_events(chains: list[Chain], last: Passage) -> list[Chain]:
    """`X >= a \\iff e^X >= e^a` claims neither side. It is one step, where the second stands."""
    steps = [step for chain in chains for step in chain.steps]
    if not (len(chains) == len(steps) == 2 and re.fullmatch(r"\W*(iff|if and only if)\W*", last.before)):
        return chains
    one, other = (step.formula for step in steps)
    if not (one and other and one.random and other.random and {step.kind for step in steps} == {"claim"}):
        return chains
    condition, other = other.args if other.op == "implies" else (TRUE, other)
    whole = implies(condition, conjunction([implies(one, other), implies(other, one)]))
    step = replace(steps[1], formula=whole, fallbacks=(), narrowings=(), hedges=None, supposed_from=None)
    return [Chain((replace(step, doubt="it is read as one equivalence of two events"),), whole)]


def near_zero(link: Term, symbols: Symbols) -> Iterator[Term]:
    """A standard inequality such as `e^u <= 1 + u + u^2` is often quoted without its range."""
    is_standard = link.op in INEQUALITIES and any(part.op in ("log", "exp") for part in subterms(link))
    if is_standard and len(link.free) == 1 and (name := min(link.free)) not in symbols.arities:
        for low, high in _NEAR_ZERO if name not in _COUNTS and not symbols.is_index(name) else ():
            yield implies(within(var(name), num(low), num(high)), link)


def in_a_worded_range(link: Term, symbols: Symbols, passage: Passage) -> Iterator[Term]:
    """An inequality in one letter of its own, "for $x$ between 0 and 1"."""
    sentence = f"{phrases.last_sentence(passage.before)} @ {re.split(r'[.;] ', passage.after)[0]}"
    own, said = link.free - symbols.arities.keys(), _BETWEEN.search(sentence)
    if said and len(own) == 1 and not symbols.is_index(name := min(own)):
        yield implies(within(var(name), num(Fraction(said[1])), num(Fraction(said[2]))), link)


def _is_bare_bound(link: Term) -> bool:
    return any(not side.free for side in link.args) and any(side.op == "var" for side in link.args)


def looser_readings(link: Term, tokens: Tokens, symbols: Symbols) -> Iterator[Term]:
    """With its numbers taken as rounded, and with the entries that it names taken to exist."""
    decimals = [found for found in _DECIMAL.finditer(source(tokens)) if Fraction(found[0])]
    slacks = [Fraction(1, 10 ** len(found[1])) / Fraction(found[0]) for found in decimals]
    slacks += [] if link.free else [_ROUND_NUMBER]
    if link.op == "=" and slacks:
        slack = max(slacks)
        left, right = link.args
        yield app("<=", app("abs", left - right), num(slack) * app("max", app("abs", left), app("abs", right)))
    yield from where_entries_exist(link, symbols)


def as_rounded(link: Term, tokens: Tokens) -> Iterator[Term]:
    """`1/\\log_2(4/3) = 2.41` is a number to so many places."""
    digits = re.search(r"= ?-?\d*\.(\d{2,})$", source(tokens))
    if digits and link.op == "=" and not link.free:
        yield app("<=", app("abs", link.args[0] - link.args[1]), num(Fraction(1, 2 * 10 ** len(digits[1]))))


def where_entries_exist(link: Term, symbols: Symbols) -> Iterator[Term]:
    """`v_2 = a^2` is meant for a game that has a second round."""
    exist = []
    for entry in subterms(link):
        for place, index in enumerate(entry.args if entry.op == "at" else ()):
            spans = sorted(symbols.slot_spans((entry.name, place)), key=str)
            if spans and index.op == "num" and index.value > 1:
                exist.append(app("<=", index, spans[0][1]))
            elif index.op == "-" and index.free and index.free <= symbols.arities.keys():
                exist.append(app(">=", index, 1))
    if exist:
        yield implies(conjunction(exist), link)
