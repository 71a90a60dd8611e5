"""Ways in which a `.proof` file can be proved and yet not say what it seems to.

A pitfall that is surely there is fatal, and the theorem is not certified. Any other is a warning.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from regretproof.errors import InputError
from regretproof.language.plain.declare import MAX_SIZE
from regretproof.language.plain.entries import FORMULA_KEYWORDS, SourceLine, labelled
from regretproof.language.plain.parser import parse_formula
from regretproof.language.plain.prooffile import ID, Line, ProofFile
from regretproof.language.plain.slips import CONSTANTS, assumed_constant, confusion, look_alikes
from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Term, conjunction, conjuncts, quantifiers, substitute, subterms
from regretproof.prover.decide import decide
from regretproof.prover.given_point import holds_at_point
from regretproof.prover.kernel.wide.definitions import is_draw, needed_definitions, wide_head
from regretproof.prover.kernel.wide.lowering import LoweringError, lowered
from regretproof.prover.vacuity import empty_range

_SIMILARITY = 0.7  # from which a word counts as a misspelt keyword, such as "hvae"


@dataclass(frozen=True)
class Pitfall:
    message: str  # starts with the file and line
    fatal: bool


def pitfalls(proof: ProofFile, timeout: float) -> tuple[Pitfall, ...]:
    """Those of a file whose definitions are well formed and whose hypotheses can be met."""
    found = [pitfall for part in proof.parts for pitfall in (*_swallowed_steps(part), *_misread_names(part))]
    # A lemma that says less than it seems to takes nothing from what the theorem says.
    found += [*_redefined_inputs(proof), *_assumed_claim(proof, timeout)]
    without_steps = replace(proof.statement, definitions=tuple(needed_definitions(proof.statement)))
    if vacuity := empty_range(without_steps, timeout, None if proof.wide else partial(holds_at_point, proof)):
        line = next(line for line in proof.lines if vacuity.source is line.formula)
        found.append(_at(proof, line.number, vacuity.message, fatal=vacuity.certain))
    return tuple(found)


def _at(proof: ProofFile, number: int, message: str, *, fatal: bool) -> Pitfall:
    return Pitfall(f"{proof.path}:{number}: {message}", fatal)


def _hypotheses(proof: ProofFile) -> list[Line]:
    return [line for line in proof.lines if line.kind == "assume"]


def _swallowed_steps(proof: ProofFile) -> Iterator[Pitfall]:
    """A line without a keyword continues the note above it, even if it was meant as a step."""
    soft = {line: keyword for keyword, line in proof.swallowed() if not line.indented}
    for note in proof.note_lines:
        for place, line in enumerate(note):
            following = note[place + 1].text if place + 1 < len(note) else ""
            finding = _lost_entry(line, following, opens_note=place == 0)
            if line in soft:
                finding = f"if it is meant as a `{soft[line]}` line, move the note below it", False
            if finding:
                advice, fatal = finding
                yield _at(proof, line.number, f"this line is part of a note, and is not checked; {advice}", fatal=fatal)


def _lost_entry(line: SourceLine, following: str, opens_note: bool) -> tuple[str, bool] | None:
    """The advice for a line of a note that reads like an entry of its own, and whether it surely is one."""

    def starts_formula(text: str) -> bool:
        return _is_formula(text) or _is_formula(f"{text} {following}")

    if not opens_note:
        word, rest = re.split(r"[\s:,.]+|$", line.text, maxsplit=1)
        keywords = difflib.get_close_matches(word.lower(), FORMULA_KEYWORDS, cutoff=_SIMILARITY)
        if keywords and starts_formula(rest):
            return f"write `{keywords[0]}` in place of `{line.text.split()[0]}`, or reword the note", True
        if keywords and starts_formula(labelled(rest)[1]):  # but "shown here: x > 0" is prose
            return f"write `{keywords[0]}` in place of `{line.text.split()[0]}`, or reword the note", False
        if word.lower() in ("attack", "integers") and re.fullmatch(rf"{ID}(, ?{ID})*", rest):
            return f"write `{word.lower()}` in place of `{line.text.split()[0]}`, or reword the note", True
        if _is_formula(rest) or (_is_formula(line.text) and not line.indented):
            return "start it with `have` if it is a step", not line.indented
    # Two lines may have been joined, but "we have x > 0" is plain prose.
    joined = re.search(rf"(?<![Ww]e )\b({'|'.join(FORMULA_KEYWORDS)}) (.+)", line.text)
    if joined and _is_formula(joined[2]):
        return f"`{joined[1]}` needs a line of its own", False
    return None


def _is_formula(text: str) -> bool:
    text = re.split(r" by |, (?![^()\[\]{}]*[)\]}])", text)[0].rstrip(".")  # the first formula, without its hint
    with suppress(InputError):
        parse_formula(text, set(re.findall(r"\w+", text)) - set(CONSTANTS))
        return True
    return False


def _misread_names(proof: ProofFile) -> Iterator[Pitfall]:
    if pair := look_alikes(line.formula for line in proof.lines):
        lines = (line for line in proof.lines if any(term.name == pair[1] for term in subterms(line.formula)))
        yield _at(proof, next(lines, proof.lines[-1]).number, confusion(*pair), fatal=True)
    for line in _hypotheses(proof):
        if complaint := assumed_constant(line.formula):
            yield _at(proof, line.number, complaint, fatal=True)


def _redefined_inputs(proof: ProofFile) -> Iterator[Pitfall]:
    """A name that the hypotheses introduce looks like an input, of which the theorem would hold for every value."""
    definitions = [line for line in proof.lines if line.kind == "define"]
    for name in dict.fromkeys(wide_head(line.formula).name for line in definitions):
        clauses = [line for line in definitions if wide_head(line.formula).name == name]
        is_constant = all(_inputs_of_body(line.formula) <= {name} and not is_draw(line.formula) for line in clauses)
        for hypothesis in _hypotheses(proof):
            comes_first = hypothesis.number < clauses[0].number
            if name in hypothesis.formula.free and comes_first:
                advice = "if that is meant, put the definition before the hypothesis"
            elif is_constant and _inputs_of_body(hypothesis.formula) == {name}:
                advice = "if that is meant, drop the hypothesis"
            else:
                continue
            message = (
                f"line {hypothesis.number} treats {name} as an input, but this line fixes it, "
                f"so the theorem covers that one value of {name}; {advice}"
            )
            # A hypothesis about a formula, such as a tuned step size, may well be a condition on the true inputs.
            yield _at(proof, clauses[0].number, message, fatal=is_constant and comes_first)
            break


def _inputs_of_body(formula: Term) -> frozenset[str]:
    ranges, body = quantifiers(formula)
    return body.free - {index.name for index, _, _ in ranges}


def _assumed_claim(proof: ProofFile, timeout: float) -> Iterator[Pitfall]:
    written, unfolded = proof, _unfolded(proof)
    if line := _restatement(written):
        yield _at(proof, line.number, "the claim is assumed here, so nothing is shown", fatal=True)
    # With a game the definitions are the learner, so a claim that needs none of them is about no learner at all.
    elif line := _restatement(unfolded):
        yield _at(proof, line.number, "the claim is assumed here in other words", fatal=bool(proof.attack))
    elif suspects := _assumed_of_definitions(written, timeout) or (
        _assumed_of_definitions(unfolded, timeout) if proof.attack else []
    ):
        defined = {wide_head(clause).name for clause in proof.statement.definitions}
        names = ", ".join(sorted(conjunction(line.formula for line in suspects).free & defined))
        message = f"the claim follows from what is assumed about {names}, however that is defined"
        yield _at(proof, suspects[-1].number, message, fatal=bool(proof.attack))


def _unfolded(proof: ProofFile) -> ProofFile:
    """The file with each defined number written out in its hypotheses and claim."""
    equations = [clause.args for clause in proof.statement.definitions if clause.op == "="]
    numbers = {name.name: value for name, value in equations if name.op == "var"}

    def written_out(formula: Term) -> Term:
        while formula.free & numbers.keys() and formula.size <= MAX_SIZE:
            formula = substitute(formula, numbers)
        return formula

    lines = [
        replace(line, formula=written_out(line.formula)) if line.kind in ("assume", "show") else line
        for line in proof.lines
    ]
    return replace(proof, lines=lines)


def _restatement(proof: ProofFile) -> Line | None:
    """A hypothesis that says what the claim does, or the first of several that do between them."""
    with suppress(TooLargeError):
        assumed = {part: line for line in _hypotheses(proof) for part in _parts(line.formula)}
        claimed = _parts(proof.statement.claim)
        if claimed and all(part in assumed for part in claimed):
            return assumed[claimed[0]]
    return None


def _parts(formula: Term) -> list[Term]:
    """In normal form, as far as they have one."""
    with suppress(LoweringError):
        return conjuncts(normal(lowered(formula, True).formula if formula.wide else formula))
    return conjuncts(formula)


def _assumed_of_definitions(proof: ProofFile, timeout: float) -> list[Line]:
    """The hypotheses about the claim's defined names, if plain arithmetic leads from them to the claim."""
    claim, hypotheses = proof.statement.claim, _hypotheses(proof)

    def follows_from(lines: list[Line]) -> bool:
        return decide(Statement(claim, tuple(line.formula for line in lines)), timeout, shallow=True).status == "proved"

    defined = {wide_head(clause).name for clause in proof.statement.definitions} & claim.free
    suspects = [line for line in hypotheses if line.formula.free & defined]
    innocent = [line for line in hypotheses if line not in suspects]
    return suspects if suspects and follows_from(hypotheses) and not follows_from(innocent) else []
