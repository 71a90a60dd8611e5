"""Whose files are whose, in a Canvas, Moodle or Gradescope download or in a folder of students' folders."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from regretproof.errors import InputError
from regretproof.grading.archives import (
    ARCHIVE_SUFFIXES,
    Allowance,
    Entry,
    file_entry,
    folder_entries,
    open_zip,
    tidy,
    unpacked,
    zip_entries,
)

MAX_METADATA_BYTES = 200_000_000
MAX_WRAPPERS = 4  # folders around a download
MAX_INFERRED_FILES = 20_000  # in a class that is found inside what looks like one student
FOLDERS = "folders"  # the platform, where there is none

_YAML_NULLS = ("", "~", "null")
_METADATA = "submission_metadata.yml"
_MOODLE = re.compile(r"(([^/]*?)(?:_(\d+))?)_assignsubmission_[a-z]+(?:_?/|_)(.+)")  # the default group has no id
_CANVAS_IDS = re.compile(r"(?=_(\d+)_(\d+)_.)")
_CANVAS_TYPED = re.compile(r"([^/]*)_(\d+)_((?:text|link)\.html)")
_CANVAS_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d+)_)?([^/]+)")
_CANVAS_QUIZ = re.compile(r"((?:(?!_\d+_\d+_)[^/])*?(\d+))_question_\d+_\d+_([^/]+)")
_SCANS = (".pdf", ".doc", ".docx", ".odt", ".jpg", ".jpeg", ".png", ".heic")
_PART_OF_WORK = re.compile(
    r"(?:fig(?:ure)?|im(?:g|age)|pic(?:ture)?|photo|plot|graphic|scan|page|part|pdf|doc|asset|build|out(?:put)?|result"
    r"|report|write-?up|(?:hand)?written|theory|code|src|source|(?:la)?tex|old|draft|proof|answer|solution|appendix)"
    r"s?[ _-]?\d*",
    re.IGNORECASE,
)
_SHORTEST_CANVAS_ID = 3  # digits; shorter numbers are as likely a student's own, as in hw_1_2_draft.tex

Answered = Callable[[list[Entry]], Collection[str]]  # the questions that some files answer


@dataclass
class Submission:
    student: str  # unique in the class, and the same in every run
    ids: tuple[str, ...] = ()  # what a roster may know the student by
    late: bool = False
    files: list[Entry] = field(default_factory=list)
    name: str = ""  # of the student or team, as the platform wrote it
    return_as: str = ""  # the name under which the platform's bulk upload takes the feedback, if it does
    may_have_extension: bool = False  # it came after the class's date, and the download does not tell the student's

    @cached_property
    def digest(self) -> str:
        """Of the files' names and bytes, so that it does not depend on how answers are found in them."""
        allowance, parts = Allowance(), []
        for entry in self.files:
            content = str(entry.size)
            with suppress(InputError):
                content = hashlib.sha256(allowance.read(entry)).hexdigest()
            parts.append((entry.name, content))
        return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()


@dataclass
class Download:
    platform: str
    submissions: list[Submission]
    strays: list[tuple[str, str]]  # the files that belong to no submission, each with the reason
    tells_lateness: bool = False


@contextmanager
def open_download(path: Path, due: datetime | None = None, answered: Answered = lambda files: ()) -> Iterator[Download]:
    """`answered` tells a folder of students from one student's folder of parts."""
    with ExitStack() as stack:
        try:
            download = _Sorter(stack, due, answered).sort_out(path)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if not download.submissions:
            raise InputError(f"{path}: no submission found; give a platform's download, or a folder for each student")
        download.submissions.sort(key=lambda submission: (submission.student.casefold(), submission.student))
        yield download


class _Sorter:
    """Finds the level at which the students lie, inside whatever folders and archives wrap them."""

    def __init__(self, stack: ExitStack, due: datetime | None, answered: Answered) -> None:
        self._stack, self._due, self._answered = stack, due, answered

    def sort_out(self, path: Path) -> Download:
        if path.is_dir():
            entries, folders = _listing(path)
            entries, strays = _usable(entries)
            download = self._platform(entries) or _folders(entries, folders)
        else:
            entries, strays = _usable(list(zip_entries(self._stack.enter_context(open_zip(path)))))
            download = self._platform(entries) or _folders(_as_before_zipping(entries), [])
        if download.platform == FOLDERS and len(download.submissions) == 1:
            download = self._class_inside(download) or download
        elif download.platform == FOLDERS:
            self._refuse_classes(download.submissions)
        download.strays += strays
        return download

    def _platform(self, entries: list[Entry]) -> Download | None:
        for _ in range(MAX_WRAPPERS):
            if found := _gradescope(entries, self._due) or _moodle(entries) or _quiz(entries) or _canvas(entries):
                return found
            entries = _peeled(entries)
        return None

    def _class_inside(self, download: Download) -> Download | None:
        """The class that what looks like the only student really holds, if it holds one."""
        for _ in range(MAX_WRAPPERS):
            files, strays = _usable(_opened(download.submissions[0].files, self._stack))
            strays += download.strays
            download = self._platform(files) or _folders(files, [])
            download.strays += strays
            if _is_from_a_platform(download) or self._is_a_class(files) or self._is_a_class_with_scans(files):
                return download
            if len(download.submissions) != 1:
                break
        return None

    def _is_a_class(self, files: list[Entry]) -> bool:
        """Students answer the same questions as each other, and the parts of one student's work do not."""
        seen: set[str] = set()
        for part in self._parts(files):
            questions = self._answered(part.files)
            if not seen.isdisjoint(questions):
                return True
            seen.update(questions)
        return False

    def _is_a_class_with_scans(self, files: list[Entry]) -> bool:
        """A scan may answer every question, unless its folder's name says that it is a part of somebody's work."""
        scanned, typed = 0, 0
        for part in self._parts(files):
            scans = [replace(file, name=f"{part.student}.pdf") for file in part.files if file.suffix in _SCANS]
            if _PART_OF_WORK.fullmatch(part.student) or self._answered(scans):
                continue
            if self._answered(part.files):
                typed += 1
            elif scans:
                scanned += 1
        return scanned > 0 and scanned + typed > 1

    def _parts(self, files: list[Entry]) -> list[Submission]:
        """The folders that may be students. There are none if an answer lies beside them."""
        parts = _folders(files, []).submissions
        placed = {entry.path for part in parts for entry in part.files}
        if len(parts) < 2 or self._answered([entry for entry in files if entry.path not in placed]):
            return []
        # One student's zip of zips must not get a student's allowance for each.
        contents = (entry for part in parts for entry in unpacked(part.files, Allowance()))
        return [] if any(islice(contents, MAX_INFERRED_FILES, None)) else parts

    def _refuse_classes(self, submissions: list[Submission]) -> None:
        for submission in submissions:
            with ExitStack() as stack, suppress(_NotAList):
                found = self._platform(_usable(_opened(submission.files, stack))[0])
                if found and len(found.submissions) > 1 and _is_from_a_platform(found):
                    raise InputError(
                        f"{submission.student} is a whole {found.platform} download, and not one student's work; "
                        "give its path alone"
                    )
        if submissions and all(self._is_a_class(submission.files) for submission in submissions):
            raise InputError("each of its folders holds several students; put all the students in one folder")


def _usable(entries: list[Entry]) -> tuple[list[Entry], list[tuple[str, str]]]:
    """The entries that may be a student's, and the others with the reason."""
    usable, strays = [], []
    for entry in entries:
        if entry.name.startswith(("/", "../")):
            strays.append((entry.path, entry.refusal))
        elif entry.is_system:
            strays.append((entry.path, "a system file"))
        else:
            usable.append(entry)
    return usable, strays


class _NotAList(InputError):
    """A file has the name of Gradescope's list of submissions, and other content."""


def _listing(folder: Path) -> tuple[list[Entry], list[str]]:
    """The files under a folder, and the names of its own folders, which may be empty."""
    entries: list[Entry] = []
    folders = []
    uses: Counter[str] = Counter()
    for child in sorted(folder.iterdir()):
        name = tidy(child.name)
        uses[name] += 1
        if uses[name] > 1:  # the same letters in another encoding
            name = f"({uses[name]}) {name}"
        if child.is_dir():
            folders.append(name)
            entries += folder_entries(child, f"{name}/")
        else:
            entries.append(file_entry(child, name))
    return entries, folders


def _peeled(entries: list[Entry]) -> list[Entry]:
    """The entries without the one folder that holds them all, or none if there is no such folder."""
    parts = [entry.name.partition("/") for entry in entries]
    if len({folder for folder, _, _ in parts}) != 1 or not all(name for _, _, name in parts):
        return []
    return [replace(entry, name=name) for entry, (_, _, name) in zip(entries, parts, strict=True)]


def _as_before_zipping(entries: list[Entry]) -> list[Entry]:
    """A zip of the class's folder has one more level than the folder had."""
    inner = _peeled(entries)
    return inner if inner and all("/" in entry.name or entry.suffix == ".zip" for entry in inner) else entries


def _opened(files: list[Entry], stack: ExitStack) -> list[Entry]:
    """What a lone archive holds, or else the files themselves. A zip is read in place, since a class's is large."""
    if len(files) != 1 or files[0].refusal:
        return files
    archive = files[0]
    if archive.suffix != ".zip":
        return list(unpacked(files, Allowance()))
    try:
        stream: Any = stack.enter_context(archive.opener())
        members = zip_entries(stack.enter_context(open_zip(stream)))
        return [replace(member, path=f"{archive.path}/{member.path}") for member in members]
    except (InputError, OSError, RuntimeError):  # the student's own account of files will say why
        return files


def _is_from_a_platform(download: Download) -> bool:
    if download.platform == "Canvas":
        return all(len(submission.ids[0]) >= _SHORTEST_CANVAS_ID for submission in download.submissions)
    return download.platform != FOLDERS


def _folders(entries: list[Entry], folders: list[str]) -> Download:
    students = {name: Submission(name, (name,)) for name in folders if not name.startswith((".", "__"))}
    strays = []
    for entry in entries:
        student, _, name = entry.name.partition("/")
        if not name and entry.suffix in (".ipynb", *ARCHIVE_SUFFIXES):
            student, name = student.rpartition(".")[0].removesuffix(".tar"), student
        if name:
            students.setdefault(student, Submission(student, (student,))).files.append(replace(entry, name=name))
        else:
            strays.append((entry.path, "it is in no student's folder"))
    return Download(FOLDERS, list(students.values()), strays)


def _collect(platform: str, entries: list[Entry], owners: list[Submission | None]) -> Download | None:
    """Join the one-file submissions of each student, if most files are named as this platform names them."""
    if not any(owners) or 2 * sum(owner is not None for owner in owners) < len(owners):
        return None
    students: dict[str, Submission] = {}
    strays = []
    for entry, owner in zip(entries, owners, strict=True):
        if owner is None:
            strays.append((entry.path, f"it is not named as {platform} names a submission"))
        elif (known := students.setdefault(owner.student, owner)) is not owner:
            # Canvas takes feedback only on a file of the latest attempt.
            if owner.files[0].order > max(file.order for file in known.files):
                known.return_as = owner.return_as
            known.files += owner.files
            known.late |= owner.late
    return Download(platform, list(students.values()), strays, tells_lateness=platform == "Canvas")


def _moodle(entries: list[Entry]) -> Download | None:
    """The number in a folder's name is a participant's or a team's. Only the worksheet tells which."""

    def owner(entry: Entry) -> Submission | None:
        if not (match := _MOODLE.fullmatch(entry.name)):
            return None
        student, name, number, original = match.groups()
        files = [replace(entry, name=original)]
        if number is None:
            return Submission(student, files=files, name=name)
        folder = f"{name.replace('_', ' ')}_{number}_assignsubmission_file_"
        return Submission(student, (number,), files=files, name=name, return_as=f"{folder}/feedback.html")

    return _collect("Moodle", entries, [owner(entry) for entry in entries])


def _quiz(entries: list[Entry]) -> Download | None:
    """A Canvas quiz joins the student's name and id with nothing between. Its files are never earlier attempts."""
    owners = [
        Submission(match[1], (match[2],), files=[replace(entry, name=match[3])], name=match[1])
        if (match := _CANVAS_QUIZ.fullmatch(entry.name))
        else None
        for entry in entries
    ]
    return _collect("Canvas quiz", entries, owners)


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
            name, user, attachment, original = "anon_LATE" if match[1] else "anon", match[2], match[3], match[4]
        elif match := _CANVAS_TYPED.fullmatch(entry.name):
            name, user, attachment, original = match[1], match[2], None, match[3]
        elif matches:
            match = max(matches, key=likelihood)
            name, user, attachment = entry.name[: match.start()], match[1], match[2]
            original = entry.name[match.end(2) + 1 :]
        else:
            owners.append(None)
            continue
        late, name = name.endswith("_LATE"), name.removesuffix("_LATE")
        owner = Submission(f"{name}_{user}", (user,), late, [replace(entry, name=original, order=int(attachment or 0))])
        if attachment:
            # Canvas takes the first two numbers between underscores for the ids, so the name must hold none.
            harmless = re.sub(r"^(?=\d*$)", "student", name.replace("_", ""))
            owner.return_as = f"{harmless}_{user}_{attachment}_feedback.html"
        owners.append(owner)
    return _collect("Canvas", entries, owners)


class _Upload(NamedTuple):
    time: datetime
    folder: str
    people: list[dict[str, str]]
    due: datetime | None  # with any extension, as Gradescope told our autograder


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
    uploads = _uploads(metadata)
    for upload in uploads:
        reasons[upload.folder] = "replaced by a later submission"
        deadline = upload.due or due
        late = deadline is not None and upload.time > deadline
        for person in upload.people:
            ids = tuple(person[key] for key in (":sid", ":email") if person.get(key, "") not in _YAML_NULLS)
            student = tidy("_".join([person.get(":name") or upload.folder, *ids[:1]]))
            students[student] = Submission(
                student, ids, late, files.get(upload.folder, []), may_have_extension=late and upload.due is None
            )
            latest[student] = upload.folder
    graded = set(latest.values())
    strays = [
        (entry.path, reasons.get(folder, f"{_METADATA} does not list it"))
        for folder, group in files.items()
        if folder not in graded
        for entry in group
    ]
    tells_lateness = due is not None or any(upload.due for upload in uploads)
    return Download("Gradescope", list(students.values()), strays, tells_lateness)


def _uploads(metadata: Entry) -> list[_Upload]:
    """Earliest first."""
    try:
        # The base loader builds only strings, lists and tables, whatever Ruby tags the export has.
        records: Any = yaml.load(metadata.read(MAX_METADATA_BYTES), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        uploads = []
        for folder, record in records.items():
            people = [dict(person) for person in record.get(":submitters") or [{}]]
            told = record
            for key in (":results", "extra_data", "regretproof_due"):
                told = told.get(key) if isinstance(told, dict) else None
            time = _moment(record.get(":created_at") or "1970-01-01 00:00:00")
            uploads.append(_Upload(time, folder, people, _moment(told) if told else None))
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise _NotAList(f"{metadata.path} is not Gradescope's list of submissions ({error})") from None
    return sorted(uploads, key=lambda upload: (upload.time, upload.folder))


def _moment(text: str) -> datetime:
    time: datetime = yaml.safe_load(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
