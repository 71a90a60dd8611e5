"""The theorems that a run rests on or refers to, and was not asked to certify."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regretproof.bounds import library
from regretproof.certification.results import Certified, Checked
from regretproof.certification.running import Settings, check, guarded
from regretproof.certification.subjects import Certifiable, subject


def with_borrowed(entries: Sequence[Certified], settings: Settings) -> list[Certified]:
    """The entries; then their lemmas and repairs, and the lemmas of those. Each is checked, and not searched."""
    # The run has just stored the proofs that it found, so these are replayed.
    settings = replace(settings, obligations=False, cvc5=False, store=replace(settings.store, fresh=False))
    found, seen = list(entries), {entry.subject.file for entry in entries}
    for entry in found:
        user = entry.subject
        for name in (*entry.lemmas, *(user.mentions() if user.proof.erratum else ())):
            if (path := user.meaning(name)) and path not in seen:
                seen.add(path)
                lemma = _as_used(name, user)
                checked = guarded(check, lemma, settings)
                found.append(Certified(lemma, checked if isinstance(checked, Checked) else None))
    return found


def _as_used(name: str, user: Certifiable) -> Certifiable:
    """A file beside the user's is checked with the lemmas that were on offer when it was used."""
    if name not in user.siblings:
        return subject(library.paths()[name])
    others = {other: file for other, file in user.siblings.items() if other != name}
    return replace(subject(user.siblings[name]), siblings=others)
