"""What a run found, and whether that passes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from regretproof.certification.pitfalls import Pitfall
from regretproof.certification.subjects import Certifiable
from regretproof.properties.findings import SearchResult, Violation
from regretproof.prover.results import ProofResult
from regretproof.prover.second_opinion import Answer


@dataclass(frozen=True)
class Obligation:
    """A problem that z3 found unsatisfiable, in SMT-LIB."""

    line: int
    script: str
    answer: Answer | None = None  # cvc5's, if it was asked


@dataclass(frozen=True)
class Checked:
    """The prover's half of the work on a theorem."""

    result: ProofResult
    obligations: tuple[Obligation, ...] = ()
    pitfalls: tuple[Pitfall, ...] = ()

    def answered(self, answer: Answer) -> list[Obligation]:
        return [obligation for obligation in self.obligations if obligation.answer == answer]


@dataclass(frozen=True)
class Searched:
    """The search's half."""

    result: SearchResult
    error: str = ""  # why the search could not be run
    replay: str = ""  # the command that replays the first violation


@dataclass(frozen=True)
class Certified:
    """One theorem or erratum. A half is None if it was not run; an erratum needs no search."""

    subject: Certifiable
    proof: Checked | None = None
    search: Searched | None = None

    @property
    def id(self) -> str:
        return self.subject.proof.id

    @property
    def status(self) -> str:
        return self.proof.result.status if self.proof else "unknown"

    @property
    def lemmas(self) -> tuple[str, ...]:
        """The other theorems that the checked steps use, whether a hint names them or not."""
        return self.proof.result.lemmas if self.proof else ()

    def borrows(self, seen: set[Path]) -> Iterator[Certifiable]:
        """Its lemmas and repairs, but for the files that are `seen`. It adds them to those."""
        user = self.subject
        for name in (*self.lemmas, *(user.mentions() if user.proof.erratum else ())):
            if (path := user.meaning(name)) and path not in seen:
                seen.add(path)
                yield user.as_used(name)

    @property
    def cases(self) -> int:
        return self.search.result.cases if self.search else 0

    @property
    def violations(self) -> tuple[Violation, ...]:
        return self.search.result.violations if self.search else ()

    @property
    def misstatements(self) -> list[str]:
        """Why the file does not say what it seems to, whatever was proved."""
        return self._pitfalls(fatal=True)

    @property
    def warnings(self) -> list[str]:
        return [*self.subject.warnings, *self._pitfalls(fatal=False)]

    def _pitfalls(self, fatal: bool) -> list[str]:
        return [pitfall.message for pitfall in self.proof.pitfalls if pitfall.fatal == fatal] if self.proof else []

    @property
    def proof_ok(self) -> bool:
        if self.proof is None or self.proof.answered("contradicted") or self.misstatements:
            return False
        if self.subject.proof.erratum:
            return self.status in ("refuted", "undefined")
        # Anyone can cite their own claim, so only the library's citations are accepted.
        return self.status == "proved" or (self.status == "conditional" and self.subject.in_library)

    @property
    def search_ok(self) -> bool:
        return not self.violations and not (self.search and self.search.error)

    @property
    def ok(self) -> bool:
        return self.proof_ok and self.search_ok


@dataclass(frozen=True)
class Certificate:
    entries: tuple[Certified, ...]
    seed: int = 0
    seconds: float = 0.0
    cvc5: bool = False  # whether cvc5 was asked for a second opinion
    unread: tuple[str, ...] = ()  # under pytest: why some files could not be read
    borrowed: tuple[Certified, ...] = ()  # lemmas from outside the run that it checked too, in no fixed order

    @property
    def theorems(self) -> list[Certified]:
        return [entry for entry in self.entries if not entry.subject.proof.erratum]

    @property
    def errata(self) -> list[Certified]:
        return [entry for entry in self.entries if entry.subject.proof.erratum]

    @property
    def failures(self) -> list[Certified]:
        return [entry for entry in self.entries if not entry.ok]

    @property
    def ok(self) -> bool:
        return not self.failures and not self.unread

    def __bool__(self) -> bool:
        return self.ok  # so that `assert certify(...)` can fail

    def with_status(self, status: str) -> list[Certified]:
        return [entry for entry in self.theorems if entry.status == status]

    def obligations(self, answer: Answer) -> int:
        return sum(len(entry.proof.answered(answer)) for entry in self.entries if entry.proof)
