"""A certificate for other programs: JSON, and the solver's obligations as SMT-LIB files."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import asdict

from regretproof.certification.results import Certificate, Certified, Checked
from regretproof.files import write_text
from regretproof.prover.results import ProofResult
from regretproof.prover.wide.reading import random_names, taken_to_exist
from regretproof.reports.certificate.wording import proof_problem
from regretproof.schema.parts import VERSION, SourceSpan, diagnosis_record, point_record
from regretproof.schema.results import (
    CertifyRecord,
    ErratumRecord,
    OpinionRecord,
    ProofRecord,
    ProofStepRecord,
    TheoremRecord,
    ViolationRecord,
)


def certificate_record(certificate: Certificate) -> CertifyRecord:
    """What `certify --json` prints."""
    return CertifyRecord(
        version=VERSION,
        ok=certificate.ok,
        seed=certificate.seed,
        seconds=round(certificate.seconds, 3),
        theorems=[_theorem(entry, certificate.cvc5) for entry in certificate.theorems],
        errata=[_erratum(entry) for entry in certificate.errata],
        second_opinion=_opinion(entry.proof for entry in certificate.entries) if certificate.cvc5 else None,
    )


def unique_names(entries: Iterable[Certified]) -> list[str]:
    """The ids, with `.2`, `.3` and so on where files share one."""
    seen: Counter[str] = Counter()
    names = []
    for entry in entries:
        seen[entry.id] += 1
        names.append(entry.id if seen[entry.id] == 1 else f"{entry.id}.{seen[entry.id]}")
    return names


def write_obligations(certificate: Certificate, folder: Path) -> None:
    """Write each as `ID/line-L-K.smt2`, in place of an earlier export of that theorem."""
    for name, entry in zip(unique_names(certificate.entries), certificate.entries, strict=True):
        stale = set((folder / name).glob("line-*-*.smt2"))
        seen: Counter[int] = Counter()
        for obligation in entry.proof.obligations if entry.proof else ():
            seen[obligation.line] += 1
            path = folder / name / f"line-{obligation.line:03}-{seen[obligation.line]:03}.smt2"
            write_text(path, f"; {entry.id}, line {obligation.line}: the answer should be unsat\n{obligation.script}")
            stale.discard(path)
        for path in stale:
            path.unlink()


def _opinion(proofs: Iterable[Checked | None]) -> OpinionRecord:
    answers = Counter(obligation.answer for proof in proofs if proof for obligation in proof.obligations)
    return OpinionRecord(answers.total(), answers["confirmed"], answers["contradicted"], answers["undecided"])


def _proof(entry: Certified, cvc5: bool) -> ProofRecord:
    file = entry.subject.proof
    result = entry.proof.result if entry.proof else ProofResult("unknown")
    steps = [
        ProofStepRecord(
            status=step.verdict.status,
            message=step.verdict.message,
            counterexample=point_record(step.verdict.counterexample),
            lemmas=step.verdict.lemmas,
            line=step.line.number,
            span=SourceSpan(file.path, step.line.number, end_line=step.line.end_number),
            formula=str(step.line.formula),
            rules=step.verdict.rules,
            seconds=round(step.verdict.seconds, 3),
            kind=step.line.kind,
            label=step.line.label,
            lemma=step.lemma,
            rests_on=step.rests_on,
            diagnosis=diagnosis_record(step.verdict.diagnosis),
            instance=step.verdict.instance,
        )
        for step in result.steps
    ]
    return ProofRecord(
        status=result.status,
        message=proof_problem(entry) or result.message,
        counterexample=point_record(result.counterexample),
        lemmas=result.lemmas,
        id=entry.id,
        ok=entry.ok,
        title=file.title,
        section=entry.subject.section,
        path=file.path,
        warnings=entry.warnings,
        cited=result.cited,
        proof_seconds=round(result.seconds, 3),
        steps=steps,
        second_opinion=_opinion([entry.proof]) if cvc5 else None,
        instance=result.instance,
        random_names=random_names(file.statement),
        presumed=taken_to_exist(file.statement),
    )


def _erratum(entry: Certified) -> ErratumRecord:
    return ErratumRecord(**asdict(_proof(entry, cvc5=False)), repairs=entry.subject.mentions())


def _theorem(entry: Certified, cvc5: bool) -> TheoremRecord:
    search, path = entry.search, entry.subject.proof.path
    closest = search.result.closest if search else None
    witnesses = [
        ViolationRecord(
            found.kind,
            found.line,
            found.span(path),
            found.message,
            found.story,
            point_record(found.point),
            found.instance,
        )
        for found in entry.violations
    ]
    return TheoremRecord(
        **asdict(_proof(entry, cvc5)),
        cases=entry.cases,
        violations=len(entry.violations),
        witnesses=witnesses,
        replay=search.replay if search and search.replay else None,
        search_error=search.error if search and search.error else None,
        closeness=closest.closeness if closest and math.isfinite(closest.closeness) else None,
        reached=bool(closest and closest.reached),
        search_seconds=round(search.result.seconds, 3) if search else 0,
    )
