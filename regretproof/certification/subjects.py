"""From the names and paths that a user gave to the theorems to certify, each with the lemmas it may use."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from regretproof.bounds import library
from regretproof.errors import InputError
from regretproof.language.plain.prooffile import Line, ProofFile, parse_proof, proof_text, read_proof

CORE = ("halving", "halving-k-perfect", "soft-max", "cosh", "exponential-weights")
OWN_FILES = "own"  # the section of a file that is not the library's
# The order of the report. A folder of the library that is not listed comes after these.
SECTIONS = {
    OWN_FILES: "Your theorems",
    "core": "Core theorems",
    "lectures": "The rest of the lectures",
    "lemmas": "Lemmas",
    "sharper": "Sharper bounds",
    "classics": "Classic algorithms",
    "experts": "Experts",
    "convex": "Convex losses",
    "concentration": "Concentration",
    "bandits": "Bandits",
    "connections": "Connections",
}
MENTION = r"`([^`]+)`"  # how a note names a theorem

Target = str | os.PathLike[str]


@dataclass(frozen=True)
class Certifiable:
    """A theorem or erratum to certify, with the lemmas that it may use."""

    proof: ProofFile
    section: str
    siblings: dict[str, Path] = field(default_factory=dict)  # the files beside it that it uses as lemmas, by id
    warnings: tuple[str, ...] = ()
    texts: tuple[str, ...] = field(default=(), repr=False)  # of the file and then of its siblings, as they were read

    @property
    def in_library(self) -> bool:
        """Whether it is a file of the library or a copy of one."""
        return self.section != OWN_FILES

    def lemmas(self) -> dict[str, str]:
        return library.sources() | {name: proof_text(path) for name, path in self.siblings.items()}

    @property
    def file(self) -> Path:
        """The file that it stands for: a copy of a library file stands for the original."""
        return (library.paths()[self.proof.id] if self.in_library else Path(self.proof.path)).resolve()

    def meaning(self, name: str) -> Path | None:
        """The file that a theorem's name means in its text."""
        path = self.siblings.get(name) or library.paths().get(name)
        return path.resolve() if path else None

    def as_used(self, name: str) -> Certifiable:
        """The theorem of that name. A file beside this one has the lemmas that were on offer when it was used."""
        if name not in self.siblings:
            return subject(library.paths()[name])
        others = {other: file for other, file in self.siblings.items() if other != name}
        return replace(subject(self.siblings[name]), siblings=others)

    def mentions(self) -> list[str]:
        """The library's theorems that its notes name. For an erratum, these are the repair."""
        names = dict.fromkeys(re.findall(MENTION, " ".join(self.proof.notes)))
        return [name for name in names if name in library.paths() and not library.theorem(name).erratum]


def select(targets: Iterable[Target] = ()) -> list[Certifiable]:
    """The subjects for theorem ids, section names, files and folders; for no target, the whole library."""
    paths = [path for target in targets for path in _paths(target)] or library.paths().values()
    return sorted(map(subject, {path.resolve(): path for path in paths}.values()), key=reading_order)


def watched(targets: Iterable[Target]) -> list[Path]:
    """The files whose change may alter what `select` gives: a file's neighbours may be its lemmas."""
    found: list[Path] = []
    for target in targets:
        with suppress(InputError, OSError):
            paths = _paths(target)
            found += [*paths, *[file for folder in {path.parent for path in paths} for file in folder.glob("*.proof")]]
    return [path for path in found if not path.name.startswith(".")]


def subject(path: Path) -> Certifiable:
    text = proof_text(path)
    proof = parse_proof(text, str(path))
    if _is_copy(proof):
        return Certifiable(proof, _section(proof.id), texts=(text,))
    siblings = _siblings(proof, path)
    texts = (text, *map(proof_text, siblings.values()))
    warning = f"{path} differs from the library's {proof.id}, and is certified as a file of your own"
    return Certifiable(proof, OWN_FILES, siblings, (warning,) if proof.id in library.paths() else (), texts)


def reading_order(subject: Certifiable) -> tuple[int, str, int, str]:
    name, section = subject.proof.id, subject.section
    if not subject.in_library:
        return 0, "", 0, ""  # as the user listed them
    return [*SECTIONS, section].index(section), section, [*CORE, name].index(name), name


def _section(name: str) -> str:
    return "core" if name in CORE else library.paths()[name].parent.name


def _paths(target: Target) -> list[Path]:
    known = library.paths()
    if isinstance(target, str):
        if target in known and not (os.path.isfile(target) or any(Path(target).rglob("*.proof"))):
            return [known[target]]
        if not os.path.exists(target) and (section := [known[name] for name in known if _section(name) == target]):
            return section
    path = Path(target)
    if target and os.path.isdir(path):
        if found := [file for file in sorted(path.rglob("*.proof")) if not file.name.startswith(".")]:
            return found
        raise InputError(f"{path}: there is no .proof file in this folder")
    if os.path.isfile(path) or path.suffix or len(path.parts) > 1:
        return [path]
    close = difflib.get_close_matches(str(target).lower(), [*known, *map(str, Path().glob("*.proof"))])
    advice = f"did you mean {' or '.join(close)}?" if close else "`regretproof certify --list` names the theorems"
    raise InputError(f"{str(target)!r} is neither a theorem of the library nor a file; {advice}")


def _is_copy(proof: ProofFile) -> bool:
    """Whether it says what the library's file says. Layout, comments and line endings do not count."""

    def bare(line: Line) -> Line:
        return replace(line, number=0, end_number=None, hint_text="", block=line.block and bare(line.block))

    def content(file: ProofFile) -> ProofFile:
        lines, point = [*map(bare, file.lines)], [*map(bare, file.point)]
        return replace(file, path="", lines=lines, point=point, lemmas=[*map(content, file.lemmas)])

    return proof.id in library.paths() and content(proof) == content(library.theorem(proof.id))


def _uses(proof: ProofFile) -> list[str]:
    """The theorems that its hints name. Its own id can only mean the library's theorem of that name."""
    return [name for name in proof.uses if name != proof.id or name not in library.paths()]


def _siblings(proof: ProofFile, path: Path) -> dict[str, Path]:
    """The files `ID.proof` beside `path` that its hints name, and those that theirs name."""
    siblings, names = {}, _uses(proof)
    for name in names:
        beside = path.with_name(f"{name}.proof")
        if not os.path.isfile(beside):
            continue
        lemma = read_proof(beside)
        if lemma.id != name and name not in library.paths():
            raise InputError(f"{beside}: {path.name} uses this file as {name}, but its theorem is called {lemma.id}")
        if lemma.id == name and not _is_copy(lemma):
            siblings[name] = beside
            names += [used for used in _uses(lemma) if used not in names]
    return siblings
