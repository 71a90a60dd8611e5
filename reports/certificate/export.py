"""A certificate for other programs: JSON, and the solver's obligations as SMT-LIB files."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from regretproof.certification.results import Certificate, Certified, Checked
from regretproof.files import write_text
from regretproof.logic.statement import Point
from regretproof.prover.numeric.points import to_json
from regretproof.prover.results import ProofResult
from regretproof.reports.certificate.wording import proof_problem

FORMAT_VERSION = 1


def as_json(certificate: Certificate) -> dict[str, Any]:
    return {
        "version": FORMAT_VERSION,
        "ok": certificate.ok,
        "seed": certificate.seed,
        "seconds": round(certificate.seconds, 3),
        "theorems": [_proof(entry, certificate.cvc5) | _search(entry) for entry in certificate.theorems],
        "errata": [_proof(entry, False) | {"repairs": entry.subject.mentions()} for entry in certificate.errata],
        "second_opinion": _opinion(entry.proof for entry in certificate.entries) if certificate.cvc5 else None,
    }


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


def _opinion(proofs: Iterable[Checked | None]) -> dict[str, int]:
    answers = [obligation.answer for proof in proofs if proof for obligation in proof.obligations]
    counts = {answer: answers.count(answer) for answer in ("confirmed", "contradicted", "undecided")}
    return {"obligations": len(answers), **counts}


def _proof(entry: Certified, cvc5: bool) -> dict[str, Any]:
    result = entry.proof.result if entry.proof else ProofResult("unknown")
    steps = [
        {
            "line": step.line.number,
            "formula": str(step.line.formula),
            "status": step.verdict.status,
            "rules": list(step.verdict.rules),
            "seconds": round(step.verdict.seconds, 3),
            "message": step.verdict.message,
            "counterexample": _point(step.verdict.counterexample),
        }
        for step in result.steps
    ]
    return {
        "id": entry.id,
        "status": entry.status,
        "ok": entry.ok,
        "title": entry.subject.proof.title,
        "section": entry.subject.section,
        "path": entry.subject.proof.path,
        "message": proof_problem(entry) or result.message,
        "warnings": entry.warnings,
        "counterexample": _point(result.counterexample),
        "lemmas": list(result.lemmas),
        "cited": list(result.cited),
        "proof_seconds": round(result.seconds, 3),
        "steps": steps,
        "second_opinion": _opinion([entry.proof]) if cvc5 else None,
    }


def _search(entry: Certified) -> dict[str, Any]:
    search = entry.search
    closest = search.result.closest if search else None
    witnesses = [
        {
            "kind": found.kind,
            "line": found.line,
            "message": found.message,
            "story": found.story,
            "point": _point(found.point),
        }
        for found in entry.violations
    ]
    return {
        "cases": entry.cases,
        "violations": len(entry.violations),
        "witnesses": witnesses,
        "replay": search.replay if search and search.replay else None,
        "search_error": search.error if search and search.error else None,
        "closeness": closest.closeness if closest and math.isfinite(closest.closeness) else None,
        "reached": bool(closest and closest.reached),
        "search_seconds": round(search.result.seconds, 3) if search else 0,
    }


def _point(point: Point | None) -> dict[str, Any] | None:
    return None if point is None else to_json(point)
