"""`decisions.toml`, the file that the staff edit. A run changes single lines of it, and keeps all else as typed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from regretproof.files import read_text, write_text
from regretproof.grading.decisionlog import DecisionSubject
from regretproof.grading.tables import FREE_TEXT, MAX_BYTES, Table, parse_table, quoted

FORMAT = 1
_KEYS = ("student", "question", "answer", "points", "out_of", "comment", "withdrawn")
_HEADER = f"""\
# Decisions of the teaching staff. To decide an answer, remove the # before `points`, change the figure if you
# disagree, and run `regretproof grade` again. The student sees the comment.
# A decision holds while `answer` matches the submitted work; without that line it holds for any work.
# Add an entry of your own to overrule any mark. To take a decision back, add `withdrawn = true` to it.
version = {FORMAT}
"""
_OPENING = re.compile(rf"(?m)(^[ \t]*\[\[[ \t]*decision[ \t]*\]\])|{FREE_TEXT.pattern}")
_PROPOSED = re.compile(r"\A.*# proposed (\S+) of ")


class DecisionFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        saved = read_text(path, MAX_BYTES) if path.exists() else ""
        text = saved.removesuffix("\n") + "\n" if saved.strip() else _HEADER
        top = parse_table(path, text)
        top.allow(("version", "decision"))
        top.version(FORMAT)
        self.entries = [(_subject(entry), entry) for entry in top.tables("decision")]
        starts = [match.start() for match in _OPENING.finditer(text) if match[1]]
        self._head, *self._blocks = (text[start:end] for start, end in pairwise([0, *starts, len(text)]))
        if "decision" in top.values and not starts:  # a program wrote the entries as one inline list
            self._head, self._blocks = _HEADER, [_block(entry.values) for _, entry in self.entries]
        # Of two entries on one subject, the one with points is the one to change.
        by_weight = sorted(enumerate(self.entries), key=lambda item: "points" in item[1][1].values)
        self._places = {subject: place for place, (subject, _) in by_weight}
        self._changed = False

    def propose(self, subject: DecisionSubject, remark: str, points: float) -> None:
        """Show a proposal in the subject's entry. A figure that the staff typed behind the # stays."""
        block = self._block_of(subject)
        shown = _PROPOSED.match(block)
        untouched = re.escape(shown[1]) if shown else "0"
        block = re.sub(rf"(?m)^# points = {untouched}$", f"# points = {points:g}", block)
        self._put(subject, _remarked(block, remark))

    def remark(self, subject: DecisionSubject, remark: str) -> None:
        self._put(subject, _remarked(self._block_of(subject), remark))

    def decide(self, subject: DecisionSubject, remark: str, points: float, out_of: float, comment: str) -> None:
        block = re.sub(r"(?m)^[ \t]*withdrawn[ \t]*=.*\n?", "", self._block_of(subject))
        block = re.sub(r"(?m)^([ \t]*out_of[ \t]*=).*", rf"\1 {_literal(out_of)}", block)
        block = _with_line(block, r"points[ \t]*=.*", r"#[ \t]*points[ \t]*=.*", line=f"points = {_literal(points)}")
        self._put(subject, _remarked(self._with_comment(subject, block, comment), remark))

    def take_back(self, subject: DecisionSubject, comment: str) -> None:
        if subject in self._places:
            block = re.sub(r"(?m)^[ \t]*(points[ \t]*=)", r"# \1", self._block_of(subject))
            self._put(subject, _remarked(self._with_comment(subject, block, comment), "taken back"))

    def _with_comment(self, subject: DecisionSubject, block: str, comment: str) -> str:
        """A comment that has not changed stays as it was typed."""
        place = self._places.get(subject, len(self.entries))
        if place < len(self.entries) and self.entries[place][1].values.get("comment") == comment:
            return block
        return _with_line(block, rf"comment[ \t]*=[ \t]*(?:{FREE_TEXT.pattern})", line=f"comment = {quoted(comment)}")

    def rename(self, present_name: Callable[[str], str]) -> None:
        for place, (subject, _) in enumerate(self.entries):
            if (name := present_name(subject.student)) != subject.student:
                line = f"student = {quoted(name)}"
                self._blocks[place] = _with_line(self._blocks[place], r"student[ \t]*=.*", line=line)
                self._changed = True

    def save(self) -> None:
        if self._changed:
            write_text(self.path, self._head + "".join(self._blocks))

    def _block_of(self, subject: DecisionSubject) -> str:
        if subject in self._places:
            return self._blocks[self._places[subject]]
        values = {key: value for key, value in subject._asdict().items() if value}
        return _block(values) + '# points = 0\ncomment = ""\n'

    def _put(self, subject: DecisionSubject, block: str) -> None:
        place = self._places.setdefault(subject, len(self._blocks))
        if self._blocks[place : place + 1] != [block]:
            self._blocks[place : place + 1] = [block]
            self._changed = True


def _subject(entry: Table) -> DecisionSubject:
    entry.allow(_KEYS)
    # macOS spells an accented letter in a file's name otherwise than a keyboard does.
    student = unicodedata.normalize("NFC", entry.get("student", str))
    return DecisionSubject(student, entry.get("question", str), entry.get("answer", str, ""))


def _literal(value: object) -> str:
    return quoted(value) if isinstance(value, str) else str(value).lower().removesuffix(".0")


def _block(values: dict[str, object]) -> str:
    return "\n[[decision]]\n" + "".join(f"{key} = {_literal(value)}\n" for key, value in values.items())


def _remarked(block: str, remark: str) -> str:
    """The entry with this remark on its first line. The remark may quote a student, so it is kept to one line."""
    line = "".join(letter if letter.isprintable() else " " for letter in remark)
    return re.sub(r"\]\].*", lambda _: f"]]  # {line}", block, count=1)


def _with_line(block: str, *patterns: str, line: str) -> str:
    """The entry with `line` in place of the first line that the first fitting pattern matches, or at its end."""
    for pattern in patterns:
        if match := re.search(rf"(?m)^[ \t]*{pattern}", block):
            return block[: match.start()] + line + block[match.end() :]
    return f"{block.rstrip()}\n{line}\n"
