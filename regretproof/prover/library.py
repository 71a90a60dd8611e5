"""The lemmas on offer to a proof, each checked the first time that it is used."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, lru_cache, partial
from typing import Any

from regretproof import clock
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import HIDDEN, ProofFile, parse_proof
from regretproof.prover.checker import CheckedFile, Progress, check_file
from regretproof.prover.kernel.rules import Theorem
from regretproof.prover.kernel.wide.definitions import needed_definitions
from regretproof.prover.proving import CoreProver, StepProver
from regretproof.prover.refunds import refund
from regretproof.prover.search.engine.lemmas import Lemma
from regretproof.prover.stored.options import SHIPPED, ProofStore
from regretproof.prover.stored.store import Shelf, shelf_in

# Such a file is not worth parsing to find out that the search cannot use it.
_NOT_AUTOMATIC = re.compile(r"^\s*(attack|cite|erratum|define\s+\S+\s+minimising)\b", re.M)
LEMMA_SECONDS = 60
_parsed = lru_cache(maxsize=1024)(parse_proof)  # a change to one lemma makes a new library of the same texts

Shelves = Callable[[str, bool], Shelf]  # for a theorem's id, and whether the file is the library's
_SHIPPED_SHELVES = partial(shelf_in, SHIPPED)


class Library:
    def __init__(self, sources: Mapping[str, str], shelves: Shelves = _SHIPPED_SHELVES) -> None:
        self.sources, self._shelves = sources, shelves
        self.progress: Progress = lambda step: None
        self.replaying: Callable[[bool], None] = lambda busy: None
        self._automatic: dict[str, Lemma | None] = {}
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
        return _parsed(self.sources[self._key(name)], f"{name}.proof")

    def checked(self, name: str) -> CheckedFile:
        key = self._key(name)
        if key in self._open:
            chain = " and ".join(user.removeprefix(HIDDEN) for user in self._open)
            raise InputError(f"{name} is used in its own proof, through {chain}")
        if key not in self._checked:
            self._checked[key] = self._check_lemma(key, self.file(name), LEMMA_SECONDS, lambda _: self.progress(None))
        return self._checked[key]

    def check(self, proof: ProofFile, timeout: float) -> CheckedFile:
        """Check a file. If it is one of the lemmas, that serves for both."""
        if proof.id not in self.sources or _checked_parts(self.file(proof.id)) != _checked_parts(proof):
            return self._check(proof, timeout, self.progress)
        key = self._key(proof.id)
        known = self._checked.get(key)
        if known is None or known.theorem is None:
            known = self._check_lemma(key, proof, timeout, self.progress)
        if known.theorem:
            self._checked[key] = known
        return known

    def _check_lemma(self, key: str, proof: ProofFile, timeout: float, progress: Progress) -> CheckedFile:
        self._open.append(key)
        try:
            return self._check(proof, timeout, progress, in_library=key.startswith(HIDDEN))
        finally:
            self._open.pop()

    def _check(self, proof: ProofFile, timeout: float, progress: Progress, in_library: bool = False) -> CheckedFile:
        shelf = self._shelves(proof.id, in_library)

        @cache
        def prover(is_wide: bool) -> StepProver[Any]:
            if not is_wide:
                return CoreProver(self, shelf, self.replaying)
            from regretproof.prover.wide.files.prover import WideProver  # the theories are slow to load

            return WideProver(self, shelf, self.replaying)

        return check_file(proof, self, prover, timeout, progress)

    def unasked(self) -> list[Lemma]:
        return [] if self._is_inside_automatic() else self.automatic

    def unasked_theorem(self, name: str) -> Theorem | None:
        """That of one lemma among `unasked`, found without reading the others."""
        if self._open and self._open[-1].startswith(HIDDEN) and name not in self.sources:
            # The library's own stored proofs keep their lemmas, however few are on offer to the user.
            return self._proved(name) if HIDDEN + name in self.sources else None
        return self._proved(name) if self._as_automatic(name) and not self._is_inside_automatic() else None

    def _is_inside_automatic(self) -> bool:
        """A lemma that may be applied unasked names all that it uses, so that no two can rest on each other."""
        return any(self._as_automatic(key.removeprefix(HIDDEN)) for key in self._open)

    @cached_property
    def automatic(self) -> list[Lemma]:
        """The lemmas that the search may apply unasked: core ones with a trigger, and no definition or outside fact."""
        start, lemmas = clock.now(), self.automatic_among(self.sources)
        if not self._open:
            refund(start)
        return lemmas

    def automatic_among(self, names: Iterable[str]) -> list[Lemma]:
        """Found without reading the others."""
        return [lemma for name in names if (lemma := self._as_automatic(name))]

    def _as_automatic(self, name: str) -> Lemma | None:
        if name not in self.sources or name.startswith(HIDDEN) or _NOT_AUTOMATIC.search(self.sources[name]):
            return None
        if name not in self._automatic:
            lemma = Lemma(name, self.file(name).statement, partial(self._proved, name))
            fits = not lemma.statement.wide and lemma.trigger and not needed_definitions(lemma.statement)
            self._automatic[name] = lemma if fits else None
        return self._automatic[name]

    def _proved(self, name: str) -> Theorem | None:
        is_new, start, checked = self._key(name) not in self._checked, clock.now(), self.checked(name)
        if is_new and not self._open:
            refund(start)
        return checked.theorem if checked.result.status == "proved" else None


def _checked_parts(proof: ProofFile) -> list[object]:
    return [(part.id, part.erratum, part.lines, part.point) for part in proof.parts]


@lru_cache(maxsize=8)
def library(sources: tuple[tuple[str, str], ...], store: ProofStore) -> Library:
    return Library(dict(sources), partial(shelf_in, store))
