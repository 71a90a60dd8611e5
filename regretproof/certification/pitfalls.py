"""Ways in which a `.proof` file can be proved and yet not say what it seems to.

A pitfall that is surely there is fatal, and the theorem is not certified. Any other is a warning.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from regretproof.errors import InputError
from regretproof.language.plain.parser import parse_formula
from regretproof.language.plain.prooffile import FORMULA_KEYWORDS, Line, ProofFile
from regretproof.language.plain.slips import CONSTANTS, assumed_constant, confusion, look_alikes
from regretproof.logic.normal import TooLargeError, normal
from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, Term, conjunction, conjuncts, quantifiers, subterms
from regretproof.prover.decide import decide
from regretproof.prover.kernel.definitions import head
from regretproof.prover.vacuity import empty_range

_SIMILARITY = 0.7  # from which a word counts as a misspelt keyword, such as "hvae"


@dataclass(frozen=True)
class Pitfall:
    message: str  # starts with the file and line
    fatal: bool


def pitfalls(proof: ProofFile, timeout: float) -> tuple[Pitfall, ...]:
    """Those of a file whose definitions are well formed and whose hypotheses can be met."""
    found = [*_swallowed_steps(proof), *_misread_names(proof), *_redefined_inputs(proof)]
    found += _assumed_claim(proof, timeout)
    if vacuity := empty_range(proof.statement, timeout):
        line = next(line for line in proof.lines if vacuity.source is line.formula)
        found.append(_at(proof, line.number, vacuity.message, fatal=vacuity.certain))
    return tuple(found)


def _at(proof: ProofFile, number: int, message: str, *, fatal: bool) -> Pitfall:
    return Pitfall(f"{proof.path}:{number}: {message}", fatal)


def _hypotheses(proof: ProofFile) -> list[Line]:
    return [line for line in proof.lines if line.kind == "assume"]


def _swallowed_steps(proof: ProofFile) -> Iterator[Pitfall]:
    """A line without a keyword continues the note above it, even if it was meant as a step."""
    for line in proof.note_lines:
        word, rest = re.split(r"[\s:,.]+|$", line.text, maxsplit=1)
        keywords = difflib.get_close_matches(word.lower(), FORMULA_KEYWORDS, cutoff=_SIMILARITY)
        if keywords and _is_formula(rest):
            advice = f"write `{keywords[0]}` in place of `{line.text.split()[0]}`, or reword the note"
            yield _at(proof, line.number, f"this line is part of a note, and is not checked; {advice}", fatal=True)
        elif _is_formula(rest) or (_is_formula(line.text) and not line.indented):
            message = "this formula is part of a note, and is not checked; start its line with `have` if it is a step"
            yield _at(proof, line.number, message, fatal=not line.indented)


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
    for name in dict.fromkeys(head(line.formula).name for line in definitions):
        clauses = [line for line in definitions if head(line.formula).name == name]
        earlier = [line for line in _hypotheses(proof) if name in line.formula.free and line.number < clauses[0].number]
        if earlier:
            message = (
                f"line {earlier[0].number} treats {name} as an input, but this line fixes it, so the theorem covers "
                f"that one value of {name}; if that is meant, put the definition before the hypothesis"
            )
            # A hypothesis about a formula, such as a tuned step size, may well be a condition on the true inputs.
            is_constant = all(_inputs_of_value(line.formula) <= {name} for line in clauses)
            yield _at(proof, clauses[0].number, message, fatal=is_constant)


def _inputs_of_value(clause: Term) -> frozenset[str]:
    ranges, equation = quantifiers(clause)
    return equation.args[1].free - {index.name for index, _, _ in ranges}


def _assumed_claim(proof: ProofFile, timeout: float) -> Iterator[Pitfall]:
    claim, hypotheses = proof.statement.claim, _hypotheses(proof)
    with suppress(TooLargeError):
        assumed = {part: line for line in hypotheses for part in conjuncts(normal(line.formula))}
        claimed = conjuncts(normal(claim))
        if normal(claim) is not TRUE and all(part in assumed for part in claimed):
            yield _at(proof, assumed[claimed[0]].number, "the claim is assumed here, so nothing is shown", fatal=True)
            return
    # A claim about a defined quantity that holds whatever its definition is has been assumed in other words.
    defined = {head(clause).name for clause in proof.statement.definitions} & claim.free
    suspects = [line for line in hypotheses if line.formula.free & defined]
    if suspects and _follows_plainly(claim, hypotheses, timeout):
        innocent = [line for line in hypotheses if line not in suspects]
        if not _follows_plainly(claim, innocent, timeout):
            names = ", ".join(sorted(conjunction(line.formula for line in suspects).free & defined))
            message = f"the claim follows from what is assumed about {names}, however that is defined"
            # With a game, the definitions are the learner, and the claim is then about no learner at all.
            yield _at(proof, suspects[-1].number, message, fatal=bool(proof.attack))


def _follows_plainly(claim: Term, hypotheses: list[Line], timeout: float) -> bool:
    statement = Statement(claim, tuple(line.formula for line in hypotheses))
    return decide(statement, timeout, shallow=True).status == "proved"
