"""The `.proof` language, read into a `ProofFile`. docs/language.md describes it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language.plain.declare import check_names
from regretproof.language.plain.parser import parse_formula, parse_term
from regretproof.language.plain.slips import CONSTANTS, constant_as_variable
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Lambda, Term, app, quantifiers

MAX_FORMULAS = 2_000
ID = r"[A-Za-z][\w-]*"
HIDDEN = "_"  # before a library theorem's id, the key by which other lemmas find it even if it is not on offer

_INPUTS = ("integers", "assume", "cite")
FORMULA_KEYWORDS = ("assume", "define", "have", "show")
_KEYWORDS = ("theorem", "erratum", "note", "attack", "integers", "cite", *FORMULA_KEYWORDS)


@dataclass(frozen=True)
class Induction:
    index: str


@dataclass(frozen=True)
class Cases:
    conditions: tuple[Term, ...]


@dataclass(frozen=True)
class Use:
    theorem: str
    values: tuple[tuple[str, Term | Lambda], ...] = ()


Hint = Induction | Cases | Use


@dataclass(frozen=True)
class Line:
    kind: str  # assume, cite, define, have or show
    formula: Term
    number: int  # the line of the file
    label: str = ""  # for `cite`: the name of the outside fact
    hint_text: str = ""
    hints: tuple[Hint, ...] = ()
    end_number: int | None = None  # the last line of a step


@dataclass(frozen=True)
class SourceLine:
    """A line of the file, without its keyword and comment."""

    number: int
    text: str
    indented: bool = True  # whether the text starts to the right of the keyword that it belongs to


@dataclass
class _KeywordBlock:
    number: int
    keyword: str
    indentation: int
    lines: list[SourceLine]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines).strip()


@dataclass
class ProofFile:
    id: str
    title: str
    path: str
    erratum: bool = False  # the claim is a known slip, to be refuted
    notes: list[str] = field(default_factory=list)
    attack: str = ""  # the rest of the `attack` line, which the prover ignores
    ints: set[str] = field(default_factory=set)
    lines: list[Line] = field(default_factory=list)
    note_lines: list[list[SourceLine]] = field(default_factory=list, compare=False)  # each note as it was laid out

    def formulas(self, *kinds: str) -> tuple[Term, ...]:
        return tuple(line.formula for line in self.lines if line.kind in kinds)

    @property
    def statement(self) -> Statement:
        return Statement(self.lines[-1].formula, self.formulas("assume", "cite"), self.formulas("define"))


def read_proof(path: Path) -> ProofFile:
    return parse_proof(read_text(path), str(path))


def parse_proof(text: str, path: str = "<proof>") -> ProofFile:
    proof = None
    for entry in _entries(text, path):
        try:
            if proof is None:
                proof = _heading(entry.keyword, entry.text, path)
            else:
                _add(proof, entry)
            if len(proof.lines) > MAX_FORMULAS:
                raise InputError(f"a file may have at most {MAX_FORMULAS} formulas")
        except InputError as error:
            raise InputError(f"{path}:{entry.number}: {error}") from None
    if proof is None or not proof.formulas("show"):
        raise InputError(f"{path}: there is no `show` line with the claim")
    arities: dict[str, int] = {}
    for line in proof.lines:
        for name, arity in check_names([line.formula]).items():
            if arities.setdefault(name, arity) != arity:
                raise InputError(f"{path}:{line.number}: {name} has {arity} indices here and {arities[name]} above")
    return proof


def without_remarks(text: str) -> str:
    """The same file with no comment and no note."""
    return "".join(f"{entry.keyword} {entry.text}\n" for entry in _entries(text, "<proof>") if entry.keyword != "note")


def _entries(text: str, path: str) -> list[_KeywordBlock]:
    """Each keyword with its text. A line without a keyword goes on with the one above it."""
    entries: list[_KeywordBlock] = []
    for number, raw in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        words = raw.partition("#")[0].split()
        if not words:
            continue
        indentation = raw.expandtabs().index(words[0])
        if words[0] in _KEYWORDS:
            entries.append(_KeywordBlock(number, words[0], indentation, [SourceLine(number, " ".join(words[1:]))]))
        elif entries and entries[-1].keyword not in ("theorem", "erratum", "integers"):
            indented = indentation > entries[-1].indentation
            entries[-1].lines.append(SourceLine(number, " ".join(words), indented))
        else:
            raise InputError(f"{path}:{number}: {words[0]!r} is no keyword; these are {', '.join(_KEYWORDS)}")
    return entries


def _heading(keyword: str, rest: str, path: str) -> ProofFile:
    match = re.fullmatch(rf"({ID}) ?(?:: ?(.*))?", rest)
    if keyword not in ("theorem", "erratum") or not match:
        raise InputError("a proof starts with `theorem ID: title`")
    return ProofFile(match[1], match[2] or match[1], path, erratum=keyword == "erratum")


def _add(proof: ProofFile, entry: _KeywordBlock) -> None:
    number, keyword, rest = entry.number, entry.keyword, entry.text
    if keyword in ("theorem", "erratum"):
        raise InputError("a file holds one theorem")
    if keyword == "note":
        proof.notes.append(rest)
        proof.note_lines.append(entry.lines)
    elif keyword == "attack":
        proof.attack = rest
    elif proof.lines and proof.lines[-1].kind == "show":
        raise InputError("`show` ends the proof")
    elif keyword == "integers":
        names = rest.replace(",", " ").split()
        if proof.lines or not all(name.isidentifier() for name in names):
            raise InputError("`integers` lists names, before the first formula")
        proof.ints.update(names)
    elif keyword in _INPUTS and proof.formulas("have"):
        raise InputError("hypotheses come before the first step: a step cannot be assumed")
    elif keyword == "cite":
        label, colon, fact = rest.partition(":")
        if not colon:
            raise InputError("write `cite name of the fact: formula`")
        proof.lines.append(Line(keyword, parse_formula(fact, proof.ints), number, label.strip()))
    elif keyword in ("have", "show"):
        text, by, hint_text = rest.partition(" by ")
        step = parse_formula(text, proof.ints)
        ints = proof.ints | {index.name for index, _, _ in quantifiers(step)[0]}
        hints = tuple(_hint(hint.strip(), ints) for hint in hint_text.split(";")) if by else ()
        proof.lines.append(
            Line(keyword, step, number, hint_text=hint_text, hints=hints, end_number=entry.lines[-1].number)
        )
    elif keyword == "define" and (match := re.match(rf"({'|'.join(CONSTANTS)}) ?(=|minimising )", rest)):
        raise InputError(constant_as_variable(match[1]))
    elif keyword == "define" and (match := re.fullmatch(r"(\w+) (minimising (.+))", rest)):
        from regretproof.language.plain.tuning import minimiser  # SymPy is slow to load

        name = parse_term(match[1], proof.ints)
        formula = app("=", name, minimiser(parse_term(match[3], proof.ints), name))
        proof.lines.append(Line(keyword, formula, number, hint_text=f"{match[2]} (derived by SymPy)"))
    else:
        proof.lines += [Line(keyword, parse_formula(part, proof.ints), number) for part in _split(rest)]


def _split(text: str) -> list[str]:
    """Cut at the commas that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for place, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append(text[start:place].strip())
            start = place + 1
    return [*parts, text[start:].strip()]


def _hint(text: str, ints: set[str]) -> Hint:
    if match := re.fullmatch(r"induction on (\w+)", text):
        return Induction(match[1])
    if match := re.fullmatch(r"cases (.+)", text):
        return Cases(tuple(parse_formula(part, ints) for part in _split(match[1])))
    if match := re.fullmatch(rf"({ID})(?: with (.+))?", text):
        return Use(match[1], tuple(_value(part, ints) for part in _split(match[2])) if match[2] else ())
    raise InputError(f"cannot read the hint {text!r}: write `induction on t`, `cases a <= b` or `THEOREM with x = ...`")


def _value(text: str, ints: set[str]) -> tuple[str, Term | Lambda]:
    match = re.fullmatch(r"(\w+) ?(?:\[([\w ,]+)\])? ?= ?(.+)", text)
    if not match:
        raise InputError(f"cannot read {text!r}: write `x = term` or `A[j] = term`")
    names = (match[2] or "").replace(",", " ").split()
    body, indices = parse_term(match[3], ints | set(names)), tuple(parse_term(name, names) for name in names)
    if len({index for index in indices if index.op == "var"}) < len(names):
        raise InputError(f"in {text!r}: each index of {match[1]} must be a name of its own")
    return match[1], Lambda(indices, body) if names else body
