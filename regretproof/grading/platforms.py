"""Whose files are whose, in a Canvas, Moodle or Gradescope download or in a folder of students' folders."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from regretproof.errors import InputError
from regretproof.grading.archives import Entry, file_entry, folder_entries, open_zip, tidy, zip_entries

MAX_METADATA_BYTES = 200_000_000

_METADATA = "submission_metadata.yml"
_MOODLE = re.compile(r"([^/]*)_(\d+)_assignsubmission_[a-z]+(?:_?/|_)(.+)")
_CANVAS_IDS = re.compile(r"(?=_(\d+)_(\d+)_.)")
_CANVAS_TYPED = re.compile(r"([^/]*)_(\d+)_((?:text|link)\.html)")
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d+)_)?([^/]+)")


@dataclass
class Submission:
    student: str  # unique in the class, and the same in every run
    ids: tuple[str, ...] = ()  # what a roster may know the student by
    late: bool = False
    files: list[Entry] = field(default_factory=list)


@dataclass
class Download:
    platform: str
    submissions: list[Submission]
    strays: list[tuple[str, str]]  # the files that belong to no submission, each with the reason
    tells_lateness: bool = False


@contextmanager
def open_download(path: Path, due: datetime | None = None) -> Iterator[Download]:
    with ExitStack() as stack:
        folders = []
        if path.is_dir():
            folders = [child for child in sorted(path.iterdir()) if child.is_dir()]
            entries = [file_entry(child, child.name) for child in sorted(path.iterdir()) if not child.is_dir()]
            entries += [entry for child in folders for entry in folder_entries(child, f"{child.name}/")]
        else:
            try:
                entries = list(zip_entries(stack.enter_context(open_zip(path))))
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
        download = _sort_out(entries, [tidy(folder.name) for folder in folders], due)
        if not download.submissions:
            raise InputError(f"{path}: no submission found; give a platform's download, or a folder for each student")
        download.submissions.sort(key=lambda submission: (submission.student.casefold(), submission.student))
        yield download


def _sort_out(entries: list[Entry], folders: list[str], due: datetime | None) -> Download:
    outside = [entry for entry in entries if entry.name.startswith(("/", "../"))]
    system = [entry for entry in entries if entry.is_system]
    entries = [entry for entry in entries if not entry.is_system and not entry.name.startswith(("/", "../"))]
    layers = [entries]
    if len({entry.name.partition("/")[0] for entry in entries}) == 1 and all("/" in entry.name for entry in entries):
        layers.append([replace(entry, name=entry.name.partition("/")[2]) for entry in entries])
    downloads = (found for layer in layers for found in (_gradescope(layer, due), _moodle(layer), _canvas(layer)))
    download = next(filter(None, downloads), None)
    if download is None:
        # A zip of the class's folder has one more level than the folder had.
        wrapped = not folders and all("/" in entry.name or entry.suffix == ".zip" for entry in layers[-1])
        download = _folders(layers[-1] if wrapped else entries, folders)
    download.strays += [(entry.path, entry.refusal) for entry in outside]
    download.strays += [(entry.path, "a system file") for entry in system]
    return download


def _folders(entries: list[Entry], folders: list[str]) -> Download:
    students = {name: Submission(name, (name,)) for name in folders if not name.startswith((".", "__"))}
    strays = []
    for entry in entries:
        student, _, name = entry.name.partition("/")
        if not name and entry.suffix in (".zip", ".ipynb"):
            student, name = student.rpartition(".")[0], student
        if name:
            students.setdefault(student, Submission(student, (student,))).files.append(replace(entry, name=name))
        else:
            strays.append((entry.path, "it is in no student's folder"))
    return Download("folders", list(students.values()), strays)


def _collect(platform: str, entries: list[Entry], owners: list[Submission | None]) -> Download | None:
    """Join the one-file submissions of each student, if most files are named as this platform names them."""
    if not any(owners) or 2 * sum(owner is not None for owner in owners) < len(owners):
        return None
    students: dict[tuple[str, ...], Submission] = {}
    strays = []
    for entry, owner in zip(entries, owners, strict=True):
        if owner is None:
            strays.append((entry.path, f"it is not named as {platform} names a submission"))
        elif (known := students.setdefault(owner.ids, owner)) is not owner:
            known.files += owner.files
            known.late |= owner.late
    return Download(platform, list(students.values()), strays, tells_lateness=platform == "Canvas")


def _moodle(entries: list[Entry]) -> Download | None:
    owners = [
        Submission(f"{match[1]}_{match[2]}", (match[2],), files=[replace(entry, name=match[3])])
        if (match := _MOODLE.fullmatch(entry.name))
        else None
        for entry in entries
    ]
    return _collect("Moodle", entries, owners)


def _canvas(entries: list[Entry]) -> Download | None:
    # Both the student's name and the file's may hold numbers. The rest of the class shows which pair are the ids.
    pairs = [[] if "/" in entry.name else list(_CANVAS_IDS.finditer(entry.name)) for entry in entries]
    uses = Counter(match[2] for matches in pairs for match in matches)
    plain_users = {matches[0][1] for matches in pairs if len(matches) == 1}
    lengths = Counter((len(matches[0][1]), len(matches[0][2])) for matches in pairs if len(matches) == 1)

    def likelihood(match: re.Match[str]) -> tuple[int, ...]:
        user, file = match[1], match[2]
        marked = match.string[: match.start()].endswith("_LATE")
        unpadded = user[0] != "0" and file[0] != "0"
        return marked, user in plain_users, unpadded, uses[file] == 1, lengths[len(user), len(file)], len(user) > 2

    owners: list[Submission | None] = []
    for entry, matches in zip(entries, pairs, strict=True):
        if match := _CANVAS_ANONYMOUS.fullmatch(entry.name):
            name, user, order, original = "anon_LATE" if match[1] else "anon", match[2], match[3] or "0", match[4]
        elif match := _CANVAS_TYPED.fullmatch(entry.name):
            name, user, order, original = match[1], match[2], "0", match[3]
        elif matches:
            match = max(matches, key=likelihood)
            name, user, order, original = (
                entry.name[: match.start()],
                match[1],
                match[2],
                entry.name[match.end(2) + 1 :],
            )
        else:
            owners.append(None)
            continue
        file = replace(entry, name=original, order=int(order))
        owners.append(Submission(f"{name.removesuffix('_LATE')}_{user}", (user,), name.endswith("_LATE"), [file]))
    return _collect("Canvas", entries, owners)


def _gradescope(entries: list[Entry], due: datetime | None) -> Download | None:
    metadata = next((entry for entry in entries if entry.name == _METADATA), None)
    if metadata is None:
        return None
    files = defaultdict(list)
    for entry in entries:
        folder, _, name = entry.name.partition("/")
        files[folder].append(replace(entry, name=name or folder))
    students: dict[str, Submission] = {}
    reasons = {_METADATA: "the export's list of students"}
    latest = {}
    for time, folder, people in _uploads(metadata):
        reasons[folder] = "replaced by a later submission"
        for person in people:
            ids = tuple(person[key] for key in (":sid", ":email") if person.get(key))
            student = tidy("_".join([person.get(":name") or folder, *ids[:1]]))
            students[student] = Submission(student, ids, due is not None and time > due, files.get(folder, []))
            latest[student] = folder
    graded = set(latest.values())
    strays = [
        (entry.path, reasons.get(folder, f"{_METADATA} does not list it"))
        for folder, group in files.items()
        if folder not in graded
        for entry in group
    ]
    return Download("Gradescope", list(students.values()), strays, tells_lateness=due is not None)


def _uploads(metadata: Entry) -> list[tuple[datetime, str, list[dict[str, str]]]]:
    """The time, folder and submitters of each upload, earliest first."""
    try:
        # The base loader builds only strings, lists and tables, whatever Ruby tags the export has.
        records: Any = yaml.load(metadata.read(MAX_METADATA_BYTES), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        uploads = []
        for folder, record in records.items():
            time = yaml.safe_load(record.get(":created_at") or "1970-01-01 00:00:00")
            people = [dict(person) for person in record.get(":submitters") or [{}]]
            uploads.append((time if time.tzinfo else time.replace(tzinfo=UTC), folder, people))
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{metadata.path}: this is not Gradescope's list of submissions ({error})") from None
    return sorted(uploads, key=lambda upload: upload[:2])
