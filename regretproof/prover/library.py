"""The lemmas on offer to a proof, each checked the first time that it is used."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial

from regretproof.errors import InputError
from regretproof.language.plain.prooffile import HIDDEN, ProofFile, parse_proof
from regretproof.prover.checker import CheckedFile, Progress, check_file
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.lemmas import needed_definitions
from regretproof.prover.proving import StepProver
from regretproof.prover.results import ProofResult
from regretproof.prover.search.engine.lemmas import Lemma

# Such a file is not worth parsing to find out that the search cannot use it.
_NOT_AUTOMATIC = re.compile(r"^\s*(attack|cite|erratum|define\s+\S+\s+minimising)\b", re.M)
LEMMA_SECONDS = 60


class Library:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self.sources = sources
        self.progress: Progress = lambda step: None
        self._files: dict[str, ProofFile] = {}
        self._checked: dict[str, CheckedFile] = {}
        self._open: list[str] = []  # the keys of the lemmas being checked, outermost first

    def _key(self, name: str) -> str:
        """The source that a name means in the proof being checked. A user's lemma goes before the library's."""
        shipped, user = HIDDEN + name, self._open[-1] if self._open else None
        if shipped in self.sources:
            if self.sources.get(name) == self.sources[shipped]:
                return shipped
            # The library's proofs never mean a user's lemma, and no proof means itself.
            if user is not None and (user.startswith(HIDDEN) or user == name or name not in self.sources):
                return shipped
        if name not in self.sources:
            raise InputError(
                f"{name} may not be used here" if shipped in self.sources else f"there is no theorem {name}"
            )
        return name

    def file(self, name: str) -> ProofFile:
        key = self._key(name)
        if key not in self._files:
            self._files[key] = parse_proof(self.sources[key], f"{name}.proof")
        return self._files[key]

    def checked(self, name: str) -> CheckedFile:
        key = self._key(name)
        if key in self._open:
            chain = " and ".join(user.removeprefix(HIDDEN) for user in self._open)
            raise InputError(f"{name} is used in its own proof, through {chain}")
        if key not in self._checked:
            self._checked[key] = self._check_lemma(key, self.file(name), LEMMA_SECONDS, lambda _: self.progress(None))
        return self._checked[key]

    def check(self, proof: ProofFile, timeout: float) -> ProofResult:
        """Check a file. If it is one of the lemmas, that serves for both."""
        if proof.id not in self.sources or self.file(proof.id).lines != proof.lines:
            return self._check(proof, timeout, self.progress).result
        key = self._key(proof.id)
        known = self._checked.get(key)
        if known is None or known.theorem is None:
            known = self._check_lemma(key, proof, timeout, self.progress)
        if known.theorem:
            self._checked[key] = known
        return known.result

    def _check_lemma(self, key: str, proof: ProofFile, timeout: float, progress: Progress) -> CheckedFile:
        self._open.append(key)
        try:
            return self._check(proof, timeout, progress)
        finally:
            self._open.pop()

    def _check(self, proof: ProofFile, timeout: float, progress: Progress) -> CheckedFile:
        return check_file(proof, self, StepProver(self._unasked), timeout, progress)

    def _unasked(self) -> list[Lemma]:
        """A lemma that may be applied unasked names all that it uses, so that no two can rest on each other."""
        inside = {key.removeprefix(HIDDEN) for key in self._open}
        return [] if any(lemma.name in inside for lemma in self.automatic) else self.automatic

    @cached_property
    def automatic(self) -> list[Lemma]:
        """The lemmas that the search may apply unasked: those with a trigger, and no definition or outside fact."""
        offered = [name for name in self.sources if not name.startswith(HIDDEN)]
        lemmas = [
            Lemma(name, self.file(name).statement, partial(self._proved, name))
            for name in offered
            if not _NOT_AUTOMATIC.search(self.sources[name])
        ]
        return [lemma for lemma in lemmas if lemma.trigger and not needed_definitions(lemma.statement)]

    def _proved(self, name: str) -> Theorem | None:
        checked = self.checked(name)
        return checked.theorem if checked.result.status == "proved" else None


@lru_cache(maxsize=8)
def library(sources: tuple[tuple[str, str], ...]) -> Library:
    return Library(dict(sources))
