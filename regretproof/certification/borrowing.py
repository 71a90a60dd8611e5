"""The theorems that a run rests on or refers to, and was not asked to certify."""

from __future__ import annotations

from regretproof.certification.results import Certificate, Certified
from regretproof.certification.running import Settings, check, guarded, joined


def with_borrowed(certificate: Certificate, settings: Settings) -> list[Certified]:
    """The entries; then their lemmas and repairs, and the lemmas of those. Each is checked, and not searched."""
    found = list(certificate.entries)
    seen, ready = {entry.subject.file for entry in found}, {entry.subject.file: entry for entry in certificate.borrowed}
    for entry in found:
        for lemma in entry.borrows(seen):
            found.append(ready.get(lemma.file) or joined(Certified(lemma), guarded(check, lemma, settings.for_lemmas)))
    return found
