"""The words for a result, which the terminal, pytest and the page share."""

from __future__ import annotations

from regretproof.certification.results import Certificate, Certified
from regretproof.language.plain.prooffile import Line
from regretproof.logic.explanations import sentences
from regretproof.logic.points import beside, shown
from regretproof.logic.statement import Point
from regretproof.prover.results import StepResult
from regretproof.reports.page import count

Verdict = tuple[str, str]  # the words, and the tone of their badge


def proof_verdict(entry: Certified) -> Verdict:
    if entry.proof is None:
        return "not checked", "quiet"
    if entry.proof.answered("contradicted"):
        return "cvc5 disagrees", "bad"
    if entry.misstatements:
        return "misstated", "bad"
    if entry.subject.proof.erratum:
        return (entry.status, "quiet") if entry.proof_ok else ("not refuted", "bad")
    return entry.status, {"proved": "good", "conditional": "warn", "unknown": "warn"}.get(entry.status, "bad")


def search_verdict(entry: Certified) -> Verdict:
    if entry.search is None:
        return "not searched", "quiet"
    if entry.violations and all(violation.kind == "untested" for violation in entry.violations):
        return "untested", "bad"
    if entry.violations:
        return "violated", "bad"
    if entry.search.error:
        return "search failed", "bad"
    if not entry.cases:
        return "no case found", "quiet"
    return f"tested on {count(entry.cases, case_noun(entry))}", "tested"


def standing(entry: Certified) -> tuple[str, str, str]:
    """Both verdicts in one: a sign, its tone, and its meaning."""
    if not entry.ok:
        return "✕", "bad", "not certified"
    sign, tone = {"proved": ("✓", "good"), "conditional": ("?", "warn")}.get(entry.status, ("–", "quiet"))
    return sign, tone, entry.status


def case_noun(entry: Certified) -> str:
    proof = entry.subject.proof
    is_played = entry.search.result.attack if entry.search and entry.cases else proof.attack
    return "game" if is_played else "instance" if proof.statement.wide else "input"


def headline(certificate: Certificate) -> str:
    theorems, failures = certificate.theorems, certificate.failures
    if certificate.unread:
        return f"{count(len(certificate.unread), 'file')} could not be read"
    if failures:
        if len(certificate.entries) == 1:
            return f"{failures[0].id} is not certified"
        verb = "is" if len(failures) == 1 else "are"
        return f"{len(failures)} of {len(certificate.entries)} results {verb} not certified"
    if not theorems:
        return f"{count(len(certificate.errata), 'erratum', 'errata')} refuted"
    conditional = len(certificate.with_status("conditional"))
    proved = f"{count(len(theorems) - conditional, 'theorem')} proved"
    return f"{proved}, {conditional} conditional" if conditional else proved


def summary(certificate: Certificate) -> str:
    theorems = certificate.theorems
    parts = [headline(certificate)]
    if theorems:
        violations = sum(len(entry.violations) for entry in theorems)
        parts.append(f"{count(violations, 'violation')} in {count(sum(entry.cases for entry in theorems), 'case')}")
    if warnings := sum(len(entry.warnings) for entry in certificate.entries):
        parts.append(count(warnings, "warning"))
    if theorems and certificate.errata:
        parts.append(f"{sum(entry.ok for entry in certificate.errata)} of {len(certificate.errata)} errata refuted")
    if certificate.cvc5:
        confirmed, contradicted = certificate.obligations("confirmed"), certificate.obligations("contradicted")
        total = count(confirmed + contradicted + certificate.obligations("undecided"), "obligation")
        parts.append(f"cvc5 confirmed {confirmed:,} of {total} and contradicted {contradicted}")
    return f"{'; '.join(parts)} ({certificate.seconds:.1f} s, seed {certificate.seed})"


def proof_problem(entry: Certified) -> str:
    """Why the proof does not pass, or nothing if it does."""
    if entry.proof_ok:
        return ""
    path = entry.subject.proof.path
    if entry.proof is None:
        return f"{path}: the proof was not checked in this run"
    if entry.misstatements:
        return entry.misstatements[0]
    result = entry.proof.result
    if contradicted := entry.proof.answered("contradicted"):
        return f"{path}:{contradicted[0].line}: cvc5 satisfies an obligation that z3 found unsatisfiable"
    if entry.subject.proof.erratum:
        claim_holds = any(step.is_claim and step.verdict.status == "proved" for step in result.steps)
        reason = "its claim was proved" if claim_holds else result.message or "nothing refuted it"
        return f"{path}: an erratum must be refuted, and this one is {result.status}: {reason}"
    if result.status == "conditional":
        return f"{path}: it rests on facts that are cited and not proved: {'; '.join(result.cited)}"
    # A refuted claim matters more than an earlier step that failed.
    decisive = [step for step in result.steps if step.line.kind in ("define", "show") and not step.lemma]
    fatal = [step for step in decisive if step.verdict.status == result.status]
    if fatal and result.status != "unknown":
        return _step_problem(entry, fatal[0])
    return result.message or f"{path}: the claim is {result.status}"


def proof_failure(entry: Certified) -> str:
    """Each misstatement and each step that failed; or else the one reason that the proof does not pass."""
    steps = entry.proof.result.steps if entry.proof and not entry.subject.proof.erratum else ()
    failed = [
        _step_problem(entry, step, ".\n  ")
        + f"\n  {_quoted(step.line)}"
        + _block("counterexample", step.verdict.counterexample, step.verdict.instance)
        for step in steps
        if step.verdict.status != "proved"
    ]
    return "\n".join([*entry.misstatements, *failed]) or proof_problem(entry)


def _quoted(line: Line) -> str:
    quoted = f"{line.kind} {supposed(line) if line.kind == 'suppose' else line.written}"
    return f"{quoted}\n  supposing {', '.join(map(supposed, line.suppositions))}" if line.block else quoted


def supposed(line: Line) -> str:
    return "{} in {}..{}".format(*line.round) if line.round else str(line.written)


def _step_problem(entry: Certified, step: StepResult, between_sentences: str = ". ") -> str:
    message = between_sentences.join(sentences(step.verdict.message))
    return f"{entry.subject.proof.path}:{step.line.number}: {step.verdict.status}: {message}"


def search_failure(entry: Certified) -> str:
    if entry.search is None:
        return ""
    parts = [
        violation.message
        + (f"\n  the game: {violation.story}" if violation.story else "")
        + _block("witness", violation.point, violation.instance)
        for violation in entry.violations
    ]
    replay = f"replay it with: {entry.search.replay}" if entry.search.replay else ""
    return "\n".join(filter(None, [*parts, replay, entry.search.error]))


def point_lines(point: Point | None, instance: tuple[str, ...]) -> list[str]:
    return [*[f"{name} = {value}" for name, value in shown(beside(point, instance)).items()], *instance]


def _block(title: str, point: Point | None, instance: tuple[str, ...]) -> str:
    lines = "".join(f"\n    {line}" for line in point_lines(point, instance))
    return f"\n  {title}:{lines}" if lines else ""
