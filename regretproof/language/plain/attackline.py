"""The protocol form of an `attack` line, which says how code plays a theorem. docs/problems.md describes it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from regretproof.errors import InputError
from regretproof.language.plain.declarations import Declarations
from regretproof.language.plain.declare import check_names
from regretproof.language.plain.parser import declarations_in, parse_formula, parse_term
from regretproof.language.plain.prooffile import ID, ProofFile, split_at_commas
from regretproof.language.plain.syntax import Phrase, read
from regretproof.logic.terms import ONE, Term, quantifiers, var
from regretproof.logic.wide_operators import POINT, REGION

EXAMPLE = "attack Hedge(N, n): predict() -> p[t] in simplex(N); update(z[t]) for t in 1..n"
# Each piece of the line in turn, with what to say if the text stops fitting there.
_PIECES = (
    (r"(?P<learner>[^\W\d]\w*) ?\((?P<arguments>[^:;]*)\) ?", "it starts with the class and its arguments"),
    (r": ?predict ?\((?P<shown>[^;]*?)\) ?(?=->|→|;|$)", "`: predict(...)` comes after the class"),
    (r"(?:->|→) ?(?P<legal>[^;]+?) ?(?=;|$)", "`->` and the legal predictions come after `predict(...)`"),
    (r"; ?update ?\((?P<told>.*)\)", "`; update(...)` comes after the legal predictions"),
    (r" ?for (?P<round>\w+) in (?P<rounds>[^()]+)$", "it ends with the rounds, such as `for t in 1..n`"),
)


@dataclass(frozen=True)
class AttackLine:
    """A name that lacks some of its indices, such as z[t] for z[t, j], is a term of the sort `row`."""

    learner: str  # the name of the class
    arguments: tuple[Term, ...]  # of its constructor
    shown: tuple[Term, ...]  # the arguments of `predict`
    prediction: Term  # the name that `predict` gives a value, with its round
    legal: Term  # which predictions are legal
    told: tuple[Term, ...]  # the arguments of `update`
    round: Term
    horizon: Term
    is_choice: bool = False  # the prediction is one of 1..K, which Python counts from 0

    def __str__(self) -> str:
        arguments, shown, told = (", ".join(map(str, terms)) for terms in (self.arguments, self.shown, self.told))
        legal = self.legal
        is_span = self.is_choice and len(legal.args) == 2 and legal.args[1].op == "<="
        written = f"{self.prediction} in 1..{legal.args[1].args[1]}" if is_span else str(legal)
        rounds = f"for {self.round} in 1..{self.horizon}"
        return f"{self.learner}({arguments}): predict({shown}) -> {written}; update({told}) {rounds}"


def is_protocol(attack: str) -> bool:
    """Whether the text of an `attack` line is more than the name of one of the package's own."""
    return bool(attack) and not re.fullmatch(ID, attack)


def read_attack_line(proof: ProofFile, text: str | None = None) -> AttackLine:
    """The theorem's own line, or this text in its place. Raises InputError, without the file's name."""
    pieces = _pieces(proof.attack if text is None else text)
    reader = _LineReader(proof, pieces)
    prediction, is_choice = reader.predicted(read(pieces["legal"]))
    return AttackLine(
        learner=pieces["learner"],
        arguments=reader.values(pieces["arguments"]),
        shown=reader.values(pieces["shown"]),
        prediction=prediction,
        legal=reader.legal(pieces["legal"]),
        told=reader.values(pieces["told"]),
        round=reader.round,
        horizon=reader.horizon,
        is_choice=is_choice,
    )


def parse_in_theorem(proof: ProofFile, claim: str) -> Term:
    """A further claim, in the theorem's names."""
    formula = parse_formula(claim, proof.ints, _declared_in(proof))
    known = check_names(proof.statement.formulas)
    if unknown := sorted(formula.free - known.keys()):
        raise InputError(f"a bound may use the theorem's names, {', '.join(sorted(known))}, and not {unknown[0]}")
    check_names([*proof.statement.formulas, formula])
    return formula


def _declared_in(proof: ProofFile, *further: str) -> Declarations:
    statement = proof.statement
    given = [*map(str, statement.hypotheses), *further]
    return declarations_in(given, [str(statement.claim)], map(str, statement.definitions))


def _pieces(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for pattern, rule in _PIECES:
        match = re.match(pattern, text)
        if not match:
            place = f"at {text.strip()!r}" if text.strip() else "at its end"
            raise InputError(f"cannot read the `attack` line {place}: {rule}, as in `{EXAMPLE}`")
        found, text = found | match.groupdict(), text[match.end() :]
    return found


class _LineReader:
    def __init__(self, proof: ProofFile, pieces: dict[str, str]) -> None:
        statement, name = proof.statement, pieces["round"]
        self._arities = check_names(statement.formulas)
        if name in self._arities:
            raise InputError(f"{name} is a name of the theorem, so the round needs another letter")
        self._ints = {*proof.ints, name}
        try:
            read(pieces["legal"])
        except InputError as error:
            advice = (
                "; write an interval as `q[t] >= 0 and q[t] <= 1`" if re.search(r"\bin ?[\[(]", pieces["legal"]) else ""
            )
            raise InputError(f"in {pieces['legal']!r}: {error}{advice}") from None
        self._declared = _declared_in(proof, f"({pieces['legal']}) for {name} in {pieces['rounds']}")
        ranges, _ = quantifiers(parse_formula(f"0 = 0 for {name} in {pieces['rounds']}", self._ints, self._declared))
        if len(ranges) != 1 or ranges[0][1] is not ONE or ranges[0][2].op != "var":
            raise InputError(
                f"the rounds run from 1 to a name, as in `for {name} in 1..n`, not over {pieces['rounds']}"
            )
        self.round, _, self.horizon = ranges[0]
        self._check_known(self.horizon)

    def _check_known(self, term: Term) -> None:
        for name, arity in check_names([term]).items():
            if name != self.round.name and name not in self._arities:
                raise InputError(f"the `attack` line has {name}, which is no name of the theorem")
            if self._arities.get(name, arity) != arity:
                raise InputError(f"{name} has {arity} indices in {term}, and {self._arities[name]} in the theorem")

    def legal(self, text: str) -> Term:
        formula = parse_formula(text, self._ints, self._declared)
        self._check_known(formula)
        return formula

    def values(self, text: str) -> tuple[Term, ...]:
        return tuple(map(self._value, split_at_commas(text))) if text.strip() else ()

    def _value(self, text: str) -> Term:
        match = re.fullmatch(r"(\w+) ?(?:\[(.*)\])?", text)
        if match and read(text).kind == "name":
            name, indices = match[1], split_at_commas(match[2]) if match[2] else []
            if name in self._declared.functions:
                raise InputError(f"a learner cannot be given the function {name}; give it a value or a gradient")
            if name in self._declared.regions:
                return parse_term(text, self._ints, self._declared, REGION)
            if name in self._declared.sets or len(indices) < self._arities.get(name, 0):
                return Term("row", tuple(map(self._value, indices)), name)
        term = parse_term(text, self._ints, self._declared, POINT)
        self._check_known(term)
        return term

    def predicted(self, legal: Phrase) -> tuple[Term, bool]:
        """The first name of the formula that has the round as an index, and whether it is said to be in 1..K."""
        indexed = (part for part in legal.walk() if part.kind == "name" and part.parts)
        entry = next((part for part in indexed if any(w.is_name(self.round.name) for w in part.parts[0].walk())), None)
        if entry is None:
            raise InputError(f"after `->` stands a formula that begins with the prediction, such as p[{self.round}]")
        if entry.word not in self._arities:
            raise InputError(f"the prediction {entry.word} is no name of the theorem; `define` it")
        index = self._round_of(entry)
        if self._arities[entry.word] > 1:
            return Term("row", (index,), entry.word), False
        is_choice = any(
            part.kind == "member" and part.parts[0] is entry and part.parts[1].kind == "span"
            for part in legal.walk()
            if len(part.parts) == 2 and part.parts[1].parts and part.parts[1].parts[0].word == "1"
        )
        return Term("at", (index,), entry.word, integer=entry.word in self._ints), is_choice

    def _round_of(self, entry: Phrase) -> Term:
        index, own = entry.parts[0], var(self.round.name, integer=True)
        if index.is_name(own.name):
            return own
        if index.kind in "+-" and index.parts[0].is_name(own.name) and index.parts[1].word.isdigit():
            return parse_term(f"{own} {index.kind} {index.parts[1].word}", self._ints)
        raise InputError(f"the first index of the prediction {entry.word} is the round, as in {entry.word}[{own}]")
