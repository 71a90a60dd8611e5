"""The `.proof` language, read into a `ProofFile`. docs/language.md describes it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.installation import shipped_theorems
from regretproof.language.borrowing import borrowed
from regretproof.language.plain.declarations import Declarations, Shape
from regretproof.language.plain.declare import check_names
from regretproof.language.plain.entries import (
    LABEL,
    SOFT_KEYWORDS,
    KeywordEntry,
    SourceLine,
    entries,
    first_word,
    labelled,
    split_lines,
)
from regretproof.language.plain.parser import declarations_in, parse_claim, parse_definition, parse_formula, parse_term
from regretproof.language.plain.slips import CONSTANTS, constant_as_variable
from regretproof.language.plain.syntax import read
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Lambda, Range, Term, app, quantified, quantifiers, within
from regretproof.logic.wide_operators import DOMAIN, POINT

MAX_FORMULAS = 2_000
MAX_SUPPOSITIONS = 20  # in force at once
ID = r"[A-Za-z][\w-]*"
HIDDEN = "_"  # before a library theorem's id, the key by which other lemmas find it even if it is not on offer

_ROUND = re.compile(r"(?:for )?(\w+) ?(?:\bin\b|∈) ?([^{ ].*)")
_BORROWING = re.compile(rf"(\w+(?: ?, ?\w+)*) as in ({ID})((?: for .+?)?)(?: with (.+))?")
_MAX_BORROWING = 20  # files in a chain, each with definitions from the next
_NOTHING = Declarations()
_STEP_KEYWORDS = ("suppose", "have", "show", "point")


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
    local: bool = False  # it is a lemma of this file


@dataclass(frozen=True)
class Facts:
    """The earlier lines that a step names."""

    labels: tuple[str, ...]


Hint = Induction | Cases | Use | Facts


@dataclass(frozen=True)
class Line:
    kind: str  # assume, cite, define, suppose, have, show or point
    formula: Term  # as it stands outside every block: `supposition implies step`, for each round that is fixed
    number: int  # the line of the file
    label: str = ""  # for `cite`: the name of the outside fact
    hint_text: str = ""
    hints: tuple[Hint, ...] = ()
    end_number: int | None = None  # the last line of a step
    block: Line | None = None  # the innermost supposition in force
    round: Range | None = None  # for `suppose t in a..b`
    member: tuple[Term, Term] | None = None  # for `suppose y in K`, if that fixes y: the variable and the set

    @property
    def suppositions(self) -> tuple[Line, ...]:
        """Those in force, outermost first."""
        return (*self.block.suppositions, self.block) if self.block else ()

    @property
    def written(self) -> Term:
        """The formula as it stands in its block. That of a fixed round is `a <= t <= b`."""
        if self.round:
            return within(*self.round)
        return app("member", *self.member) if self.member else self.inside(len(self.suppositions))

    @property
    def fixed(self) -> Term | None:
        """The index or the point that a supposition fixes for its block."""
        return next(iter(self.round or self.member or ()), None)

    def inside(self, depth: int) -> Term:
        """The formula as it stands under so many of its suppositions."""
        formula = self.formula
        for _ in range(depth):
            formula = formula.args[-1]
        return formula

    @property
    def indices(self) -> set[str]:
        """The names that its hints may mention beside the file's own: the fixed rounds, and its ranges' variables."""
        return _indices(self.written, self.block)

    @property
    def own_lemmas(self) -> set[str]:
        """The lemmas of its file that its hints name."""
        return {hint.theorem for hint in self.hints if isinstance(hint, Use) and hint.local}


def closed(formula: Term, block: Line | None) -> Term:
    """What a formula inside a block says outside every block."""
    while block:
        if block.fixed:
            formula = quantified([block.round], formula) if block.round else app("all", *block.member or (), formula)
        else:
            formula = app("implies", block.written, formula)
        block = block.block
    return formula


def _indices(formula: Term, block: Line | None) -> set[str]:
    return {variable.name for variable in variables_of(formula) if variable.integer} | _rounds(block)


def variables_of(step: Term) -> list[Term]:
    """The indices and the points over which a step runs, outermost first."""
    if step.op in ("forall", "all"):
        return [step.index, *variables_of(step.body)]
    return variables_of(step.args[1]) if step.op == "implies" and step.wide else []


def _rounds(block: Line | None) -> set[str]:
    return {variable.name for variable in _fixed(block) if variable.integer}


def _fixed(block: Line | None) -> list[Term]:
    return [line.fixed for line in (*block.suppositions, block) if line.fixed] if block else []


@dataclass
class ProofFile:
    """A theorem. Each of its lemmas is one too, with letters and hypotheses of its own."""

    id: str
    title: str
    path: str
    erratum: bool = False  # the claim is a known slip, to be refuted
    notes: list[str] = field(default_factory=list)
    attack: str = ""  # the rest of the `attack` line, which the prover ignores
    attack_number: int = field(default=0, compare=False)  # of that line
    ints: set[str] = field(default_factory=set)
    lines: list[Line] = field(default_factory=list)
    note_lines: list[list[SourceLine]] = field(default_factory=list, compare=False)  # each note as it was laid out
    lemmas: list[ProofFile] = field(default_factory=list)  # each may use those before it
    point: list[Line] = field(default_factory=list)  # equations that give a point which meets the hypotheses

    def formulas(self, *kinds: str) -> tuple[Term, ...]:
        return tuple(line.formula for line in self.lines if line.kind in kinds)

    @property
    def statement(self) -> Statement:
        return Statement(self.lines[-1].formula, self.formulas("assume", "cite"), self.formulas("define"))

    @property
    def wide(self) -> bool:
        """Whether a line or a hint goes beyond the core. Its lemmas do not count."""
        hints = [hint for line in self.lines for hint in line.hints]
        terms = [line.formula for line in (*self.lines, *self.point)]
        terms += [condition for hint in hints if isinstance(hint, Cases) for condition in hint.conditions]
        values = [value for hint in hints if isinstance(hint, Use) for _, value in hint.values]
        return any(term.wide for term in terms + [each.body if isinstance(each, Lambda) else each for each in values])

    @property
    def parts(self) -> list[ProofFile]:
        """The lemmas and then the theorem, in the order in which they are checked."""
        return [*self.lemmas, self]

    @property
    def uses(self) -> list[str]:
        """The theorems outside the file that its hints name."""
        hints = [hint for part in self.parts for line in part.lines for hint in line.hints]
        return list(dict.fromkeys(hint.theorem for hint in hints if isinstance(hint, Use) and not hint.local))

    def swallowed(self) -> Iterator[tuple[str, SourceLine]]:
        """The further lines of notes that start with a soft keyword and read as that kind of line, each with it."""
        for line in (line for part in self.parts for note in part.note_lines for line in note[1:]):
            keyword, _, rest = line.text.partition(" ")
            if keyword in SOFT_KEYWORDS and _reads_as(keyword, rest):
                yield keyword, line


def read_proof(path: Path) -> ProofFile:
    return parse_proof(proof_text(path), str(path))


def proof_text(path: Path) -> str:
    """A text that stands alone: the definitions that it takes from a file beside it or the library are written out."""
    return written_out(read_text(path), str(path), folder=path.parent)


def written_out(text: str, path: str, start: int = 1, folder: Path | None = None, chain: tuple[Path, ...] = ()) -> str:
    """The text with the definitions themselves in place of each `define NAMES as in ID`. No line changes its number.

    The file ID is looked for in the folder, if there is one, and then in the library.
    """
    if not re.search(r"\bas\s+in\b", text):
        return text
    found: list[KeywordEntry] = []
    for soft in (False, True):  # a text that has no entries either way is left for the reader to report
        with suppress(InputError):
            found = entries(text, path, soft=soft, start=start)
    lines, is_changed = re.split(r"\r\n|\r|\n", text), False
    for part in _parts(found).values():
        for entry in (entry for entry in part if entry.keyword == "define"):
            label, rest = labelled(entry.text)
            if not (match := _BORROWING.fullmatch(rest)):
                continue
            try:
                clauses = _borrowed(match, _lender(match[2], path, folder, chain), part)
            except InputError as error:
                raise InputError(f"{path}:{entry.number}: cannot take definitions from {match[2]}: {error}") from None
            for line in entry.lines:
                lines[line.number - start] = ""
            formulas = f"{label and f'{label}: '}{',  '.join(map(str, clauses))}"
            lines[entry.number - start] = f"{' ' * entry.indentation}define  {formulas}   # as in {match[2]}"
            is_changed = True
    return "\n".join(lines) if is_changed else text


def _lender(name: str, path: str, folder: Path | None, chain: tuple[Path, ...]) -> ProofFile:
    """A file that names its own id means the library's theorem, and the library's files mean only each other."""
    beside = folder / f"{name}.proof" if folder else None
    if beside is None or not beside.is_file() or beside.resolve() == Path(path).resolve():
        beside, folder = shipped_theorems().get(name), None
    if beside is None:
        raise InputError("there is no such file beside this one, and no such theorem in the library")
    if beside in chain or len(chain) >= _MAX_BORROWING:
        raise InputError("the files take their definitions from each other")
    return _parsed_lender(written_out(read_text(beside), str(beside), 1, folder, (*chain, beside)), str(beside))


@lru_cache(maxsize=32)
def _parsed_lender(text: str, path: str) -> ProofFile:
    return parse_proof(text, path)


def _borrowed(line: re.Match[str], lender: ProofFile, part: list[KeywordEntry]) -> list[Term]:
    ints = {name for entry in part if entry.keyword == "integers" for name in entry.text.replace(",", " ").split()}
    try:
        return _in_these_letters(line, lender, ints, _NOTHING)
    except InputError:
        return _in_these_letters(line, lender, ints, _declared_in(part))


def _in_these_letters(line: re.Match[str], lender: ProofFile, ints: set[str], declared: Declarations) -> list[Term]:
    ranges, body = quantifiers(parse_formula(f"0 = 0{line[3]}", ints, declared)) if line[3] else ([], None)
    if body is not None and body.op != "=":
        raise InputError(f"`{line[3].strip()}` must be a range such as `for k in 1..m`")
    ints = ints | {index.name for index, _, _ in ranges}
    values = dict(_value(each, ints, declared) for each in split_at_commas(line[4])) if line[4] else {}
    return borrowed(lender.formulas("define"), line[1].replace(",", " ").split(), values, ranges)


def parse_proof(text: str, path: str = "<proof>", start: int = 1) -> ProofFile:
    """`start` is the number of the first line."""
    return _read(text, path, start)[0]


def without_remarks(text: str) -> str:
    """The same file with no comment and no note."""
    return "".join(f"{entry.keyword} {entry.text}\n" for entry in _read(text, "<proof>")[1] if entry.keyword != "note")


def theorem_entries(text: str) -> list[KeywordEntry]:
    """Those of the theorem itself, without its lemmas."""
    return next(part for part in _parts(_read(text, "<proof>")[1]).values() if part[0].keyword != "lemma")


def _read(text: str, path: str, start: int = 1) -> tuple[ProofFile, list[KeywordEntry]]:
    """A file that can be read without the soft keywords is read so. Hence none of them changes an earlier file."""
    text = written_out(text, path, start)

    def reading(soft: bool) -> tuple[ProofFile, list[KeywordEntry]]:
        found = entries(text, path, soft=soft, start=start)
        with suppress(InputError):  # most files declare nothing, and are read sooner so
            proof = _ProofReader(path, {}).read(found)
            if not any(part.wide for part in proof.parts):
                return proof, found
        return _ProofReader(path, {line: _declared_in(part) for line, part in _parts(found).items()}).read(found), found

    if any(first_word(line) in SOFT_KEYWORDS for line in split_lines(text)):
        with suppress(InputError):
            return reading(soft=False)
    return reading(soft=True)


def _parts(found: list[KeywordEntry]) -> dict[int, list[KeywordEntry]]:
    """The entries of the theorem and of each lemma, by the line of the heading."""
    parts: dict[int, list[KeywordEntry]] = {}
    theorem, lemma = 0, None
    for entry in found:
        if entry.keyword in ("theorem", "erratum"):
            theorem = entry.number
        elif entry.keyword == "lemma":
            lemma = entry.number
        parts.setdefault(theorem if lemma is None else lemma, []).append(entry)
        if entry.keyword == "show":
            lemma = None
    return parts


def _declared_in(part: list[KeywordEntry]) -> Declarations:
    return declarations_in(_texts(part, "assume", "cite"), _texts(part, *_STEP_KEYWORDS), _texts(part, "define"))


def _texts(part: list[KeywordEntry], *keywords: str) -> Iterator[str]:
    """The formulas of these kinds of line. One that cannot be read is left for its own line to report."""
    for entry in (entry for entry in part if entry.keyword in keywords):
        if entry.keyword == "cite":
            texts = [entry.text.partition(":")[2]]
        elif entry.keyword in ("have", "show"):
            texts = [labelled(entry.text)[1].partition(" by ")[0]]
        else:
            texts = [text for _, text in _labelled_parts(entry.text)]
        for text in texts:
            with suppress(InputError):
                read(text)
                yield text


def _reads_as(keyword: str, rest: str) -> bool:
    if keyword in ("lemma", "end"):
        return re.fullmatch(rf"{ID} ?(:.*)?" if keyword == "lemma" else "", rest) is not None
    text, ints = labelled(split_at_commas(rest)[0])[1], set(re.findall(r"\w+", rest)) - set(CONSTANTS)
    with suppress(InputError):
        return bool(_round(text, ints, _NOTHING) or parse_formula(text, ints))
    return False


class _ProofReader:
    def __init__(self, path: str, declarations: dict[int, Declarations]) -> None:
        self._path, self._declarations = path, declarations
        self._theorem_line = 0
        self._theorem: ProofFile | None = None
        self._lemmas: list[ProofFile] = []  # those that are complete
        self._lemma: tuple[int, ProofFile] | None = None  # the one being read, with the line of its heading
        self._blocks: list[Line] = []  # for each `suppose` that is open, its last supposition
        self._previous: KeywordEntry | None = None
        self._formulas = 0

    def read(self, found: list[KeywordEntry]) -> ProofFile:
        for entry in found:
            try:
                self._add(entry)
                if self._formulas > MAX_FORMULAS:
                    raise InputError(f"a file may have at most {MAX_FORMULAS} formulas")
            except InputError as error:
                raise InputError(f"{self._path}:{entry.number}: {error}{self._advice(entry)}") from None
            self._previous = entry
        if self._lemma:
            raise InputError(f"{self._path}:{self._lemma[0]}: the lemma {self._lemma[1].id} has no `show` line")
        if self._theorem is None or not self._theorem.formulas("show"):
            advice = "; a lemma's `show` ends only that lemma" if self._lemmas else ""
            raise InputError(f"{self._path}: there is no `show` line with the claim{advice}")
        self._theorem.lemmas = self._lemmas
        for part in self._theorem.parts:
            _check_names(part)
            _check_order(part, self._lemmas[self._lemmas.index(part) + 1 :] if part in self._lemmas else self._lemmas)
        return self._theorem

    def _advice(self, entry: KeywordEntry) -> str:
        """Where a note may have been taken for something else, or something else for a note."""
        if entry.keyword in SOFT_KEYWORDS and self._previous and self._previous.keyword == "note":
            return "; if this line goes on with the note above it, indent it"
        parts = [part for part in (self._theorem, self._lemma and self._lemma[1]) if part]
        for keyword, line in (each for part in parts for each in part.swallowed()):
            return f"; line {line.number} is part of a note, since its `{keyword}` is indented further than `note`"
        return ""

    @property
    def _block(self) -> Line | None:
        return self._blocks[-1] if self._blocks else None

    @property
    def _declared(self) -> Declarations:
        return self._declarations.get(self._lemma[0] if self._lemma else self._theorem_line) or _NOTHING

    def _add(self, entry: KeywordEntry) -> None:
        keyword = entry.keyword
        proof = self._lemma[1] if self._lemma else self._theorem
        if keyword == "lemma":
            self._open_lemma(entry)
        elif keyword == "end":
            self._end(entry)
        elif proof is None:
            self._theorem, self._theorem_line = self._heading(entry), entry.number
        elif self._lemma and keyword in ("theorem", "erratum"):
            raise InputError(f"the lemma on line {self._lemma[0]} has no `show` line")
        elif keyword in ("theorem", "erratum"):
            raise InputError("a file holds one theorem; write `lemma` for the others")
        elif self._lemma and keyword in ("attack", "cite"):
            raise InputError(f"`{keyword}` belongs to the theorem, and cannot stand in a lemma")
        elif keyword == "note":
            proof.notes.append(entry.text)
            proof.note_lines.append(entry.lines)
        elif keyword == "attack":
            proof.attack, proof.attack_number = entry.text, entry.number
        elif keyword == "point":
            proof.point += [self._coordinate(part, entry.number, proof) for part in split_at_commas(entry.text)]
        elif proof.lines and proof.lines[-1].kind == "show":
            raise InputError("`show` ends the proof")
        elif keyword == "integers":
            names = entry.text.replace(",", " ").split()
            if proof.lines or proof.point or not all(name.isidentifier() for name in names):
                raise InputError("`integers` lists names, before the first formula")
            proof.ints.update(names)
        elif keyword in ("assume", "cite") and proof.formulas("have", "suppose"):
            raise InputError("hypotheses come before the first step: a step cannot be assumed")
        elif self._block and keyword in ("define", "show"):
            what = "a definition holds everywhere" if keyword == "define" else "the claim rests on no supposition"
            raise InputError(f"{what}, but the `suppose` on line {self._block.number} has had no `end`")
        elif keyword == "suppose":
            self._suppose(entry, proof)
        elif keyword in ("have", "show"):
            self._step(entry, proof)
        else:
            self._given(entry, proof)

    def _heading(self, entry: KeywordEntry) -> ProofFile:
        match = re.fullmatch(rf"({ID}) ?(?:: ?(.*))?", entry.text)
        if entry.keyword not in ("theorem", "erratum", "lemma") or not match:
            starts = "a lemma starts with `lemma" if entry.keyword == "lemma" else "a proof starts with `theorem"
            raise InputError(f"{starts} ID: title`")
        if any(part and part.id == match[1] for part in (self._theorem, *self._lemmas)):
            raise InputError(f"this file already has a theorem or lemma called {match[1]}")
        ints = set(self._declarations.get(entry.number, _NOTHING).integers)
        return ProofFile(match[1], match[2] or match[1], self._path, erratum=entry.keyword == "erratum", ints=ints)

    def _open_lemma(self, entry: KeywordEntry) -> None:
        lemma = self._heading(entry)
        if self._lemma:
            raise InputError(f"the lemma on line {self._lemma[0]} has had no `show` line, and lemmas do not nest")
        if self._block:
            raise InputError(
                f"a lemma holds everywhere, but the `suppose` on line {self._block.number} has had no `end`"
            )
        if self._theorem and self._theorem.formulas("show"):
            raise InputError("`show` ends the proof, so put the lemma before it")
        self._lemma = entry.number, lemma

    def _end(self, entry: KeywordEntry) -> None:
        if entry.text:
            raise InputError("`end` stands alone on its line")
        if self._blocks:
            self._blocks.pop()
        elif not (self._previous and self._previous.keyword == "show"):  # harmless, as the last line of a lemma
            raise InputError("there is no `suppose` for this `end` to close")

    def _append(self, proof: ProofFile, line: Line) -> None:
        """The formulas of one entry may share a label."""
        if line.label and line.kind != "cite":
            if any(lemma.id == line.label for lemma in self._lemmas):
                raise InputError(f"{line.label} is the name of a lemma, so it cannot be a label")
            for other in proof.lines:
                if other.label == line.label and other.number != line.number:
                    raise InputError(f"line {other.number} already has the label {line.label}")
        proof.lines.append(line)
        self._formulas += 1

    def _given(self, entry: KeywordEntry, proof: ProofFile) -> None:
        keyword, number = entry.keyword, entry.number
        if keyword == "cite":
            label, colon, fact = entry.text.partition(":")
            if not colon:
                raise InputError("write `cite name of the fact: formula`")
            self._append(proof, Line(keyword, parse_formula(fact, proof.ints, self._declared), number, label.strip()))
            return
        label, rest = labelled(entry.text)
        if keyword == "define" and (match := re.match(rf"({'|'.join(CONSTANTS)}) ?(=|minimising )", rest)):
            raise InputError(constant_as_variable(match[1]))
        if keyword == "define" and (match := re.fullmatch(r"(\w+) (minimising (.+))", rest)):
            from regretproof.language.plain.tuning import minimiser  # SymPy is slow to load

            name = parse_term(match[1], proof.ints)
            formula = app("=", name, minimiser(_objective(match[3], proof.ints, self._declared), name))
            self._append(proof, Line(keyword, formula, number, label, f"{match[2]} (derived by SymPy)"))
            return
        parse = parse_definition if keyword == "define" else parse_formula
        for label, text in _labelled_parts(entry.text):
            self._append(proof, Line(keyword, parse(text, proof.ints, self._declared), number, label))

    def _coordinate(self, text: str, number: int, proof: ProofFile) -> Line:
        formula = equation = parse_definition(text, proof.ints, self._declared)
        while equation.op in ("forall", "all"):
            equation = equation.body
        if equation.op != "=" or not (equation.args[0].name or equation.args[0].op == "call"):
            raise InputError(f"in {text!r}: a point gives values, as in `point n = 2, z[t] = 0 for t in 1..n`")
        self._formulas += 1
        return Line("point", formula, number)

    def _suppose(self, entry: KeywordEntry, proof: ProofFile) -> None:
        block = self._block
        for label, text in _labelled_parts(entry.text):
            block = self._supposition(text, entry.number, label, block, proof)
            if len(block.suppositions) >= MAX_SUPPOSITIONS:
                raise InputError(f"at most {MAX_SUPPOSITIONS} suppositions may be in force at once")
            self._append(proof, block)
        self._blocks += [block] if block else []

    def _supposition(self, text: str, number: int, label: str, block: Line | None, proof: ProofFile) -> Line:
        ints, declared = proof.ints | _rounds(block), _inside(_fixed(block), self._declared)
        taken = {variable.name for variable in _fixed(block)}
        match, names = _ROUND.fullmatch(text), taken.union(*[line.formula.free for line in proof.lines])
        if match and (every := _over_a_set(match[1], match[2], ints, declared)):
            if match[1] in names:  # it is a name of the theorem, so this is a condition
                return Line("suppose", closed(parse_formula(text, ints, declared), block), number, label, block=block)
            member = every.index, every.domain
            formula = closed(every.with_body(app("member", *member)), block)
            return Line("suppose", formula, number, label, block=block, member=member)
        fixed = _round(text, ints, declared)
        if fixed and fixed[0].name in taken | fixed[1].free | fixed[2].free:
            raise InputError(f"{fixed[0]} is already in use here; give the round a name of its own")
        formula = quantified([fixed], within(*fixed)) if fixed else parse_formula(text, ints, declared)
        return Line("suppose", closed(formula, block), number, label, block=block, round=fixed)

    def _step(self, entry: KeywordEntry, proof: ProofFile) -> None:
        block, (label, rest) = self._block, labelled(entry.text)
        text, by, hint_text = rest.partition(" by ")
        parse = parse_claim if entry.keyword == "show" else parse_formula
        declared = _inside(_fixed(block), self._declared)
        step = parse(text, proof.ints | _rounds(block), declared)
        ints, declared = proof.ints | _indices(step, block), _inside(variables_of(step), declared)
        hints = tuple(self._hint(hint.strip(), ints, declared, proof) for hint in hint_text.split(";")) if by else ()
        if label and Use(label) in hints:
            raise InputError(f"a step cannot use itself, and {label} is its own label")
        for name in _rounds(block) - _indices(step, None):
            if Induction(name) in hints:
                raise InputError(f"{name} is fixed in this block; for an induction on it, put the step after `end`")
        last = entry.lines[-1].number
        self._append(
            proof, Line(entry.keyword, closed(step, block), entry.number, label, hint_text, hints, last, block)
        )
        if self._lemma and entry.keyword == "show":
            self._lemmas.append(proof)
            self._lemma = None

    def _hint(self, text: str, ints: set[str], declared: Declarations, proof: ProofFile) -> Hint:
        if match := re.fullmatch(r"induction on (\w+)", text):
            return Induction(match[1])
        if match := re.fullmatch(r"cases (.+)", text):
            return Cases(tuple(parse_formula(part, ints, declared) for part in split_at_commas(match[1])))
        # Alone, the name of a cited fact means the theorem of that name.
        if any(line.label == text and line.kind != "cite" for line in proof.lines if line.label):
            return Facts((text,))
        if match := re.fullmatch(rf"({ID})(?: with (.+))?", text):
            values = tuple(_value(part, ints, declared) for part in split_at_commas(match[2])) if match[2] else ()
            return Use(match[1], values, local=any(lemma.id == match[1] for lemma in self._lemmas))
        if re.fullmatch(rf"{LABEL}( ?, ?{LABEL})*", text):
            return _facts(text.replace(",", " ").split(), proof)
        raise InputError(
            f"cannot read the hint {text!r}: write `induction on t`, `cases a <= b`, `THEOREM with x = ...` "
            "or `LABEL, LABEL`, with `;` between two hints"
        )


def _inside(variables: list[Term], declared: Declarations) -> Declarations:
    """A step may mention the points that its blocks fix, and a hint also those over which the step runs."""
    points = {each.name: Shape(0, read(str(each.dimension))) for each in variables if each.dimension}
    return replace(declared, vectors=declared.vectors | points) if points else declared


def _objective(text: str, ints: set[str], declared: Declarations) -> Term:
    objective = parse_term(text, ints, declared)
    if objective.wide:
        raise InputError(f"in {text!r}: `minimising` takes only numbers; define a name for each norm or expectation")
    return objective


def _facts(names: list[str], proof: ProofFile) -> Facts:
    labels = [line.label for line in proof.lines if line.label]
    for name in names:
        if name not in labels:
            close = difflib.get_close_matches(name, labels, n=1)
            advice = f"did you mean {close[0]}?" if close else "a theorem is a hint of its own, after `;`"
            raise InputError(f"no line above has the label {name}; {advice}")
    return Facts(tuple(dict.fromkeys(names)))


def _check_names(proof: ProofFile) -> None:
    """A name has one number of indices, and that of a fixed round means nothing outside its block."""
    arities: dict[str, int] = {}
    rounds = {line.fixed.name: line.number for line in reversed(proof.lines) if line.fixed}
    for line in sorted([*proof.lines, *proof.point], key=lambda line: line.number):
        place = f"{proof.path}:{line.number}"
        for name, arity in check_names([line.formula]).items():
            if arities.setdefault(name, arity) != arity:
                raise InputError(f"{place}: {name} has {arity} indices here and {arities[name]} above")
            if name in rounds:
                raise InputError(
                    f"{place}: {name} is a round that line {rounds[name]} fixes for its block alone. Give {name} a "
                    f"range here, or, if it is one number throughout, write `suppose a <= {name} <= b` there"
                )


def _check_order(proof: ProofFile, later: list[ProofFile]) -> None:
    """A hint that names something further down would otherwise be taken for the name of an outside theorem."""
    below = {lemma.id: lemma.lines[0].number for lemma in later}
    below |= {line.label: line.number for line in proof.lines if line.label and line.kind != "cite"}
    for line in proof.lines:
        for hint in line.hints:
            if isinstance(hint, Use) and not hint.local and below.get(hint.theorem, 0) > line.number:
                raise InputError(
                    f"{proof.path}:{line.number}: {hint.theorem} comes later, at line {below[hint.theorem]}, "
                    "and a step may use only what is above it"
                )


def _round(text: str, ints: set[str], declared: Declarations) -> Range | None:
    """The range of `t in a..b`. None for any other supposition."""
    match = _ROUND.fullmatch(text)
    if not match:
        return None
    try:
        ranges, body = quantifiers(parse_formula(f"0 = 0 for {match[1]} in {match[2]}", ints, declared))
    except InputError as error:
        cause = re.sub(r"^in .*?: (column \d+: )?", "", str(error))
        raise InputError(f"in {text!r}: {cause}; write `suppose t in 1..n, condition`") from None
    if not ranges or body.op != "=":
        raise InputError(f"in {text!r}: put a comma before a condition, as in `suppose t in 1..n, x[t] > 0`")
    if len(ranges) > 1:
        raise InputError(f"in {text!r}: put a comma between two rounds, as in `suppose t in 1..n, j in 1..N`")
    return ranges[0]


def _over_a_set(name: str, domain: str, ints: set[str], declared: Declarations) -> Term | None:
    """A quantifier over the domain, if that is a set or a region."""
    with suppress(InputError):
        every = parse_formula(f"0 = 0 for {name} in {domain}", ints, declared)
        return every if every.op == "all" and every.body.op == "=" else None
    return None


def _labelled_parts(text: str) -> Iterator[tuple[str, str]]:
    """A label holds for the formulas after it, up to the next label."""
    label = ""
    for own, part in map(labelled, split_at_commas(text)):
        label = own or label
        yield label, part


def split_at_commas(text: str) -> list[str]:
    """Cut at the commas that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for place, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            parts.append(text[start:place].strip())
            start = place + 1
    return [*parts, text[start:].strip()]


def _value(text: str, ints: set[str], declared: Declarations) -> tuple[str, Term | Lambda]:
    match = re.fullmatch(r"(\w+) ?(?:\[([\w ,]+)\])? ?(?:\((\w+)\))? ?= ?(.+)", text)
    if not match:
        raise InputError(f"cannot read {text!r}: write `x = term` or `A[j] = term`")
    names = (match[2] or "").replace(",", " ").split()
    body = _meaning(match[4], match[3], ints | set(names), declared)
    indices = tuple(parse_term(name, names) for name in names)
    if len({index for index in indices if index.op == "var"}) < len(names):
        raise InputError(f"in {text!r}: each index of {match[1]} must be a name of its own")
    return match[1], Lambda(indices, body) if names else body


def _meaning(text: str, argument: str | None, ints: set[str], declared: Declarations) -> Term:
    """A number, a vector, a set, a region or a function. With an argument, the text is the function's value there."""
    if argument:
        value, _, space = text.rpartition(f" for {argument} in ") if f" for {argument} in " in text else (text, "", "")
        each = parse_formula(f"0 <= ({value}) for {argument} in {space or 'reals'}", ints, declared)
        if each.op != "all" or each.domain.op not in ("reals", "space"):
            raise InputError(f"in {text!r}: the argument of a function runs over `reals` or `reals(d)`")
        return app("lambda", each.index, each.domain, each.body.args[1])
    if declared.functions and (phrase := read(text)).kind == "name" and phrase.word in declared.functions:
        return parse_formula(f"function({text})", ints, declared).args[0]
    return parse_term(text, ints, declared, POINT | DOMAIN)
