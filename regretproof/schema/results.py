"""What each command prints with `--json`."""

from __future__ import annotations

from typing import Literal

from regretproof.logic.statement import Status
from regretproof.schema.parts import DiagnosisRecord, PointRecord, Record, SourceSpan, VerdictRecord, Version
from regretproof.schema.witnesses import AuditWitness


class ProveRecord(VerdictRecord[Status], frozen=True):
    """The result of `regretproof prove`."""

    version: Version
    claim: str
    methods: tuple[str, ...]
    seconds: float
    warnings: tuple[str, ...]
    diagnosis: DiagnosisRecord | None
    instance: tuple[str, ...] = ()
    random_names: tuple[str, ...] = ()
    presumed: tuple[str, ...] = ()


class DerivationStepRecord(VerdictRecord[Status], frozen=True):
    """A step or a remark of a derivation. Its span points at its relation sign."""

    line: int
    span: SourceSpan
    kind: str
    reading: str
    fails_as_read_at: PointRecord | None
    diagnosis: DiagnosisRecord | None
    repair: str | None = None


class AssumptionRecord(Record, frozen=True):
    """What a derivation supposes beyond the givens."""

    line: int
    span: SourceSpan
    reading: str


class CheckRecord(Record, frozen=True):
    """The result of `regretproof check`."""

    version: Version
    status: Literal[Status, "incomplete"]
    message: str
    first_bad_step: int | None
    goal: str
    steps: list[DerivationStepRecord]
    remarks: list[DerivationStepRecord]
    assumptions: list[AssumptionRecord]


ProofreadStatus = Literal["follows", "suspect", "assumed", "unknown", "unread"]


class ProofreadStepRecord(Record, frozen=True):
    """A relation sign of a text, at which its span points."""

    line: int
    end_line: int
    span: SourceSpan
    cell: int | None
    status: ProofreadStatus
    source: str
    reading: str
    needs: tuple[str, ...]
    counterexample: PointRecord | None
    instance: tuple[str, ...]
    repair: str | None
    message: str


class ProofreadRecord(Record, frozen=True):
    """The result of `regretproof proofread`."""

    version: Version
    ok: bool
    counts: dict[ProofreadStatus, int]
    steps: list[ProofreadStepRecord]


class OpinionRecord(Record, frozen=True):
    """How cvc5 answered the obligations that z3 found unsatisfiable."""

    obligations: int
    confirmed: int
    contradicted: int
    undecided: int


class ProofStepRecord(VerdictRecord[Status], frozen=True):
    """A `define`, `suppose`, `have` or `show` line of a `.proof` file."""

    line: int
    span: SourceSpan
    formula: str
    rules: tuple[str, ...]
    seconds: float
    kind: str
    label: str
    lemma: str
    rests_on: tuple[int, ...]
    diagnosis: DiagnosisRecord | None
    instance: tuple[str, ...] = ()


class ProofRecord(VerdictRecord[Literal[Status, "conditional"]], frozen=True, kw_only=True):
    """What checking a `.proof` file found."""

    id: str
    ok: bool
    title: str
    section: str
    path: str
    warnings: list[str]
    cited: tuple[str, ...]
    proof_seconds: float
    steps: list[ProofStepRecord]
    second_opinion: OpinionRecord | None
    instance: tuple[str, ...] = ()
    random_names: tuple[str, ...] = ()
    presumed: tuple[str, ...] = ()


class ErratumRecord(ProofRecord, frozen=True):
    """A known slip, which passes if its claim is false or undefined."""

    repairs: list[str]


class ViolationRecord(Record, frozen=True):
    """An input or a game that breaks a theorem."""

    kind: str
    line: int
    span: SourceSpan
    message: str
    story: str
    point: PointRecord
    instance: tuple[str, ...] = ()


class TheoremRecord(ProofRecord, frozen=True):
    """A theorem's proof, and the search for violations of it."""

    cases: int
    violations: int
    witnesses: list[ViolationRecord]
    replay: str | None
    search_error: str | None
    closeness: float | None
    reached: bool
    search_seconds: float


class CertifyRecord(Record, frozen=True):
    """The result of `regretproof certify`."""

    version: Version
    ok: bool
    seed: int
    seconds: float
    theorems: list[TheoremRecord]
    errata: list[ErratumRecord]
    second_opinion: OpinionRecord | None


AuditVerdict = Literal["pass", "fail", "inconclusive"]


class ReplayRecord(Record, frozen=True):
    """The result of `regretproof replay`. For an audit's witness it has the other keys of an audit too."""

    version: Version
    verdict: AuditVerdict
    summary: str
    span: SourceSpan | None


class AuditRecord(ReplayRecord, frozen=True):
    """The result of `regretproof audit`."""

    guarantee: str
    problem: str
    conform: bool
    seed: int
    games: int
    rounds: int
    reach: dict[str, int]
    closest: float
    complete: bool
    confinement: str
    notes: tuple[str, ...]
    witness: AuditWitness | None
