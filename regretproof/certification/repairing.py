"""The small change that would make the first false step of a `.proof` file true."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from regretproof.language.plain.prooffile import ProofFile
from regretproof.prover.decide import repair
from regretproof.prover.results import ProofResult

SECONDS = 4.0


def with_repair(proof: ProofFile, result: ProofResult, timeout: float, lemmas: Mapping[str, str]) -> ProofResult:
    """The step's message gains a sentence. No verdict changes."""
    false = next((step for step in result.steps if step.verdict.status == "refuted"), None)
    if proof.erratum or false is None or false.line.kind not in ("have", "show"):
        return result
    part = next((lemma for lemma in proof.lemmas if lemma.id == false.lemma), proof)
    before = [step for step in result.steps[: result.steps.index(false)] if step.lemma == false.lemma]
    proved = [step.line.formula for step in before if step.line.kind == "have" and step.verdict.status == "proved"]
    hypotheses = (*part.statement.hypotheses, *[formula for formula in proved if formula.op != "growth"])
    found = repair(
        replace(part.statement, claim=false.line.formula, hypotheses=hypotheses), min(timeout, SECONDS), lemmas
    )
    if found is None:
        return result
    said = false.verdict.message
    mended = replace(false, verdict=replace(false.verdict, message=f"{said}. Repair: {found.change}"))
    steps = tuple(mended if step is false else step for step in result.steps)
    return replace(result, steps=steps, message=result.message.replace(said, mended.verdict.message))
