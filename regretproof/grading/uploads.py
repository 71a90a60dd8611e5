"""What goes back to the platform: the gradebook file and the zip of feedback, with what the instructor must know."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from regretproof.files import read_text, write_bytes, write_text
from regretproof.grading.assignment import Assignment
from regretproof.grading.gradebooks import fill_roster
from regretproof.grading.platforms import Download
from regretproof.grading.rosters import MAX_BYTES, Roster, match_rows
from regretproof.grading.scores import Grade
from regretproof.grading.store import Store

MAX_NAMED = 20  # students in one message


def named(students: Iterable[str]) -> str:
    names = list(students)
    rest = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + rest


class Uploads:
    """Made before any answer is judged, so that a roster that does not fit costs no waiting."""

    def __init__(self, out: Path, assignment: Assignment, download: Download, roster: Roster | None) -> None:
        self._out, self._assignment, self._download, self._roster = out, assignment, download, roster
        self._rows = match_rows(roster, download) if roster else {}
        self.warnings: list[str] = []
        if roster and (lost := [student for student, rows in self._rows.items() if not rows]):
            self.warnings.append(f"{roster.path}: no row is surely for {named(lost)}, so these grades are left out")

    def read_statuses(self) -> None:
        """Moodle tells who was late, and whose work is a draft, in its worksheet and not in its download."""
        roster, download = self._roster, self._download
        if roster and download.platform == "Moodle" and roster.is_english and roster.find("Status"):
            download.tells_lateness = True
            drafts = []
            for submission in download.submissions:
                statuses = [roster.cell(row, "Status") for row in self._rows[submission.student]]
                # A member with an extension is not late, and then neither is the team.
                submission.late = bool(statuses) and all(re.search(r"(?i)\blate\b", status) for status in statuses)
                if any(re.search(r"(?i)\bdraft\b", status) for status in statuses):
                    drafts.append(submission.student)
            if drafts:
                self.warnings.append(
                    f"graded, though Moodle holds only a draft that was not submitted: {named(drafts)}"
                )
        if self._assignment.late_penalty and not download.tells_lateness:
            remedy = {"Moodle": "give its English grading worksheet as --roster", "Gradescope": "set `due`"}
            advice = remedy.get(download.platform, "these submissions do not tell who was late")
            self.warnings.append(f"`late_penalty` was applied to nobody: {advice}")

    def write_gradebook(self, grades: Sequence[Grade], store: Store) -> Path | None:
        roster = self._roster
        for name in ("Canvas", "Moodle"):
            if (stale := self._out / f"{name.lower()}.csv").exists() and (roster is None or roster.platform != name):
                self.warnings.append(f"{stale} is from an earlier run; give --roster again before you import it")
        if roster is None:
            return None
        path = self._out / f"{roster.platform.lower()}.csv"
        text = fill_roster(roster, self._assignment, {row: each for each in grades for row in self._rows[each.student]})
        if roster.platform == "Canvas":
            self._warn_of_canvas(roster, grades)
        else:
            worksheet = hashlib.sha256(repr(roster.rows).encode()).hexdigest()
            is_reused = store.fact("worksheet") in (None, worksheet) and path.is_file()
            if is_reused and read_text(path, MAX_BYTES) != text:
                self.warnings.append(
                    f"if you imported {path} before, Moodle will skip the grades that it then set. Download a fresh "
                    "worksheet for --roster, or tick 'Allow updating records that have been modified more recently'"
                )
            store.set_fact("worksheet", worksheet)
        write_text(path, text)
        return path

    def _warn_of_canvas(self, roster: Roster, grades: Sequence[Grade]) -> None:
        if roster.column is None:
            title = self._assignment.title
            self.warnings.append(
                f"{roster.path}: Canvas will create the assignment {title!r}; or name one with --column"
            )
        if late := [grade.student for grade in grades if grade.penalty and self._rows[grade.student]]:
            self.warnings.append(
                f"`late_penalty` is taken off for {named(late)}. If the course has a late policy in Canvas, "
                "Canvas deducts a second time: use one of the two"
            )

    def write_feedback_zip(self, pages: Mapping[str, str]) -> Path | None:
        """These students' pages, under the names that the platform's bulk upload expects."""
        path = self._out / "feedback.zip"
        submissions = [each for each in self._download.submissions if each.student in pages]
        if not any(each.return_as for each in self._download.submissions):
            return None
        if left_out := [each.student for each in submissions if not each.return_as]:
            self.warnings.append(
                f"{path} has no page for {named(left_out)}: {self._download.platform} has no file or id to attach it to"
            )
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for each in submissions:
                if each.return_as:
                    archive.writestr(each.return_as, (self._out / pages[each.student]).read_bytes())
        write_bytes(path, buffer.getvalue())
        return path
