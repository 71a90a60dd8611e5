"""A whole proof in one file, and its check by the kernel alone. This file is trusted for what `verify` prints.

The statement comes from the export's `.proof` text, through the parser. So whatever its transcript holds, it can only
prove or fail to prove the statement that is shown.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from regretproof.errors import InputError
from regretproof.language.plain.prooffile import ProofFile, parse_proof
from regretproof.language.plain.slips import confusion, look_alikes
from regretproof.logic.points import shown
from regretproof.logic.ranges import occupancies
from regretproof.logic.statement import Point
from regretproof.logic.terms import FALSE, Term
from regretproof.prover.given_point import PointError, confirmed_point, holds_at_point
from regretproof.prover.kernel.definitions import DefinitionError
from regretproof.prover.kernel.rules import RuleError, Theorem, conclude
from regretproof.prover.kernel.wide.growth import GrowthConstants
from regretproof.prover.kernel.wide.rules import conclude_wide
from regretproof.prover.stored.points import PointRows, confirmed, point_rows
from regretproof.prover.stored.replay import ReplayError, replay
from regretproof.prover.stored.transcripts import ProofTranscript, transcript

EXPORT_FORMAT = "regretproof proof"
EXPORT_VERSION = 1
_MAX_REASON = 300  # characters


class _ExportHeading(Struct):
    format: str
    version: int


class ExportedProof(_ExportHeading):
    source: list[str]  # the lines of the `.proof` file
    point: PointRows  # one that meets the hypotheses, unless the source gives its own
    proof: ProofTranscript  # of what `conclude` wants, with the proofs of the lemmas inside it


class Verification(NamedTuple):
    status: Literal["proved", "conditional", "unknown", "rejected"]
    report: str


def exported(source: str, lemma: Theorem, point: Point | None) -> bytes:
    """`lemma` is the checked file's theorem, `givens implies claim`, which is made from its conclusion."""
    while lemma.call[0] not in ("conclude", "conclude_wide", "conclude_growth"):
        lemma = lemma.premises[0]
    rows, proof = point_rows(point or {}), transcript([lemma] if lemma.claim.op == "growth" else lemma.premises)
    return msgspec.json.encode(ExportedProof(EXPORT_FORMAT, EXPORT_VERSION, source.split("\n"), rows, proof)) + b"\n"


def verify(data: bytes, path: str) -> Verification:
    """Raises if the data is no export at all."""
    export = _decoded(data, path)
    try:
        file = parse_proof("\n".join(export.source), f"{path}, source")
    except InputError as error:
        raise InputError(_printable(str(error))) from None
    try:
        constants = _concluded(file, replay(export.proof))
    except (ReplayError, RuleError, DefinitionError) as error:
        return Verification("rejected", f"rejected: {path}: {_printable(str(error))[:_MAX_REASON]}")
    lines = [*_statement(file), ""]
    if pair := look_alikes(file.formulas("assume", "cite", "define", "show")):
        lines.append(f"Warning: {confusion(*pair)}.")
    if file.wide:
        from regretproof.prover.given_instance import about_an_instance  # this alone searches, and not for the proof

        about = about_an_instance(file, constants)
    else:
        about = _about_the_point(export, file)
    lines += about or []
    status, words = _verdict(file, about is not None, len(export.proof.rules))
    return Verification(status, "\n".join(map(_printable, [*lines, f"{status}: {words}"])))


def _concluded(file: ProofFile, proofs: list[Theorem]) -> GrowthConstants | None:
    """Raises unless the proofs show the file's statement. Gives the constants that an order of growth hides."""
    statement = file.statement
    if statement.claim.op != "growth":
        is_wide = file.wide or any(proof.wide for proof in proofs)
        (conclude_wide if is_wide else conclude)(statement, proofs)
        return None
    match [proof.call for proof in proofs]:
        case [("conclude_growth", concluded, Term() as upper, Term() as lower, Term() as threshold)] if (
            concluded == statement
        ):
            return GrowthConstants(upper, lower, threshold)
    raise RuleError("what was proved is not what was claimed")


def _decoded(data: bytes, path: str) -> ExportedProof:
    try:
        heading = msgspec.json.decode(data, type=_ExportHeading)
        if heading.format != EXPORT_FORMAT:
            raise InputError(f"{path} is not a proof that `certify --export` wrote")
        if heading.version != EXPORT_VERSION:
            raise InputError(f"{path} has format version {heading.version}, and this program reads {EXPORT_VERSION}")
        return msgspec.json.decode(data, type=ExportedProof)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a proof that `certify --export` wrote: {_printable(str(error))}") from None


def _printable(text: str) -> str:
    """A control character in a stranger's file could redraw the screen."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _statement(file: ProofFile) -> list[str]:
    """As the kernel had it, with nothing that was not checked: no title, no note and no step."""
    lines = [f"theorem {file.id}"]
    if file.ints:
        lines.append(f"  integers {', '.join(sorted(file.ints))}")
    for line in file.lines[:-1]:
        if line.kind in ("assume", "define"):
            lines.append(f"  {line.kind:<7} {line.formula}")
        elif line.kind == "cite":
            lines.append(f"  cite    {line.label}: {line.formula}")
    return [*lines, f"  show    {file.statement.claim}"]


def _point(export: ExportedProof, file: ProofFile) -> Point | None:
    try:
        if file.point:
            return confirmed_point(file)
    except PointError:
        return None
    found = confirmed(export.point, replace(file.statement, claim=FALSE))
    return found.point if found else None


def _about_the_point(export: ExportedProof, file: ProofFile) -> list[str] | None:
    """None if no point is confirmed to meet the hypotheses."""
    statement, point = file.statement, _point(export, file)
    if point is None:
        return None

    def holds(condition: Term) -> bool:
        if file.point:
            return holds_at_point(file, condition)
        narrower = replace(statement, claim=FALSE, hypotheses=(*statement.hypotheses, condition))
        return confirmed(export.point, narrower) is not None

    if not statement.hypotheses:
        return []
    lines = [f"The hypotheses hold at{':' if point else ' every point.'}"]
    lines += [f"  {name} = {value}" for name, value in shown(point).items()]
    return lines + [
        f"Warning: this point does not show that the range `{each.ranges}` can be other than empty."
        for each in occupancies([*statement.hypotheses, *statement.definitions, statement.claim])
        if not holds(each.condition)
    ]


def _verdict(file: ProofFile, is_met: bool, rules: int) -> tuple[Literal["proved", "conditional", "unknown"], str]:
    accepted = f"the kernel accepted {rules:,} rule applications"
    if not is_met:
        return "unknown", f"{accepted}, but no point was shown to meet the hypotheses, so the theorem may say nothing"
    if cited := [line.label for line in file.lines if line.kind == "cite"]:
        return "conditional", f"{accepted}, given these facts, which are cited and not proved: {'; '.join(cited)}"
    return "proved", f"{accepted}. Wherever the hypotheses hold, the claim is defined and true"
