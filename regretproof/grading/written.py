"""The written answers of one submission: which file, or which part of a sheet, is offered for each question."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from regretproof.grading.documents import LATEX_SUFFIXES, MAX_TEXT, SHEET_SUFFIXES, STYLE_SUFFIXES
from regretproof.grading.naming import Contents, Naming, original_stem
from regretproof.grading.reassignment import LineRanges, line_numbers
from regretproof.grading.sheets.markup import has_content
from regretproof.grading.sheets.placing import Certainty, Place
from regretproof.grading.sheets.restating import Handout
from regretproof.grading.sheets.source import Source, is_main, sources
from regretproof.grading.sheets.splitting import Lines, Part, Sheet, Split
from regretproof.grading.sheets.traces import may_answer, points_elsewhere
from regretproof.grading.submitted import SubmittedFile, best_offers

MAX_LISTED_RANGES = 8  # of lines that belong to no question, in the account of one file

_PRINTABLE = {*LATEX_SUFFIXES, ".md", ".markdown", ".rmd", ".qmd", ".ipynb"}
_PRINTED = (".pdf", ".html", ".dvi", ".ps")
_QUESTION_NUMBER = re.compile(r"(?<![a-z])(?:q|question|p|problem)[ _.-]*\d", re.IGNORECASE)
_MATHEMATICS = re.compile(r"[=<>≤≥]|\\[lg]eq?(?![a-z])|\d[ ,]+\d|\$[^$\s]")


class WrittenWork:
    def __init__(self, contents: Contents, files: Sequence[SubmittedFile], handout: Handout) -> None:
        self._contents, self._handout = contents, handout
        self._offers: dict[str, list[tuple[SubmittedFile, Part]]] = {name: [] for name in contents.written}
        self._hosts: dict[str, str] = {}  # by path, the question of each file that has no structure of its own
        self.claimed: set[str] = set()  # the paths of the files that hold an answer, or are named for one
        self.loose: list[Part] = []  # whole files that nothing ties to a question
        self.leftovers: list[Part] = []  # what else may be an answer
        self.mains: set[str] = set()  # the paths of the sheets that include other files
        self.remarks: dict[str, list[str]] = {}  # by path, for the account of files
        self.printouts = _printouts(files)
        written = list(contents.written.values())
        texts = [file for file in files if not file.error and _may_be_written(file)]
        self._documents = documents = sources(texts)
        self._unread = [file for file in files if file.error and file.entry.path not in self.printouts]
        self._namings = {
            file.entry.path: naming
            for file in (*(source.root for source in documents), *self._unread)
            if (naming := contents.by_file_name(file.stem, written))
        }
        self._named = {naming.question or naming.address for naming in self._namings.values()}
        self.claimed.update(file.entry.path for file in self._unread if self._is_trusted(file))
        has_main = any(is_main(source.root) and source.inputs for source in documents)
        for source in documents:
            file = source.root
            if has_main and file.entry.suffix in LATEX_SUFFIXES and not is_main(file):
                self.leftovers.append(Part(file, file.document.prose, Certainty.GUESSED))
                self._remark(file, "the main file does not include it")
            elif file.entry.suffix in SHEET_SUFFIXES and file.document.prose.strip():
                self._take_sheet(source)
            else:
                self._take_whole(file)

    def offers(self, question: str) -> list[Part]:
        """The parts that no later upload replaces, and no surer one outranks."""
        parts = [part for _, part in best_offers(self._contents.questions[question], self._offers[question])]
        placed = [part for part in parts if part.text.strip() and part.certainty > Certainty.GUESSED]
        return placed or [part for part in parts if part.text.strip()] or parts

    def excerpt(self, file: SubmittedFile, lines: LineRanges) -> str:
        """These lines of a file, or all, with the macros of the document that it is part of."""
        wanted = line_numbers(lines) or range(1, MAX_TEXT)
        for source in self._documents if file.entry.suffix in SHEET_SUFFIXES and file.document.prose.strip() else ():
            if source.root is file or file.entry.path in source.included:
                return Sheet(source, self._contents, self._handout).excerpt(source.spans_of(file, wanted), file)
        return "\n".join(line if number in wanted else "" for number, line in enumerate(file.text.split("\n"), 1))

    def unread_for(self, question: str) -> list[SubmittedFile]:
        """The files that are named for the question and could not be read, unless later uploads replace them."""
        rivals = [
            (file, None) for file in (*self._unread_named(question), *(root for root, _ in self._offers[question]))
        ]
        return [file for file, _ in best_offers(self._contents.questions[question], rivals) if file.error]

    def outranked(self, question: str) -> list[str]:
        """The paths of the files that lost to a better-named one, though they may be the later version."""
        files = [root for root, part in self._offers[question] if part.text.strip()] + self._unread_named(question)
        kept = [file for file, _ in best_offers(self._contents.questions[question], [(file, None) for file in files])]
        paths, latest = {file.entry.path for file in kept}, max((file.entry.order for file in kept), default=0)
        return [file.entry.path for file in files if file.entry.path not in paths and file.entry.order >= latest]

    def _unread_named(self, question: str) -> list[SubmittedFile]:
        return [file for file in self._unread if question in self._questions_of(self._namings.get(file.entry.path))]

    def is_host(self, file: SubmittedFile) -> bool:
        return file.entry.path in self._hosts

    def may_hold(self, file: SubmittedFile, question: str) -> bool:
        """Whether an answer that was not found could be in this file."""
        text, host = file.document.prose + file.document.code, self._hosts.get(file.entry.path)
        if host == question:
            return bool(text.strip())
        if host:
            return points_elsewhere(text) or may_answer(text, question, host, self._contents)
        return file.entry.suffix not in STYLE_SUFFIXES and (bool(file.error) or has_content(file.document.prose))

    def _questions_of(self, naming: Naming | None) -> list[str]:
        if naming is None:
            return []
        return [naming.question] if naming.question else self._contents.under(naming.address)

    def _is_trusted(self, file: SubmittedFile) -> bool:
        """Whether its name is a question's. A lone `ex1.tex` may as well be the whole of sheet 1."""
        naming = self._namings.get(file.entry.path)
        if naming is None:
            return False
        is_one_of_several = len(self._named) > 1 or len(self._contents.written) == 1
        return is_one_of_several or naming.worded or bool(_QUESTION_NUMBER.search(file.stem))

    def _take_whole(self, file: SubmittedFile) -> None:
        """A file without headings: a `.proof`, a table, or `eta = np.sqrt(...)` in tuning.py."""
        naming = self._namings.get(file.entry.path)
        text = file.text
        if naming and naming.question:
            self._offer(file, naming.question, Part(file, text, Certainty.SURE))
            self._hosts[file.entry.path] = naming.question
        elif file.document.prose.strip():
            self.loose.append(Part(file, text, Certainty.GUESSED))

    def _take_sheet(self, source: Source) -> None:
        file, sheet = source.root, Sheet(source, self._contents, self._handout)
        naming = self._namings.get(file.entry.path)
        unnamed = len(self._contents.written) - len(self._named)
        split = sheet.split(Place(), numbered=not self._is_trusted(file) if naming else unnamed > 1)
        if naming and self._name_wins(naming, split, is_trusted=self._is_trusted(file)):
            split = self._split_as_named(sheet, naming)
        for question, part in split.parts.items():
            if question in self._offers:
                self._offer(file, question, part)
        if split.parts:
            self.claimed.update(source.included)
            self._account_for(split.leftover_lines, "under no question")
            self._account_for(split.restated_lines, "taken for a restated question")
        if split.parts and source.inputs:
            self.mains.add(file.entry.path)
        if split.leftover and not split.parts and not file.document.code:
            self.loose.append(split.leftover)
        elif split.leftover and (_MATHEMATICS.search(split.leftover.text) or points_elsewhere(split.leftover.text)):
            self.leftovers.append(split.leftover)
        for included in source.included.values():
            self._remark(included, f"included by {file.entry.name}")

    def _name_wins(self, naming: Naming, split: Split, *, is_trusted: bool) -> bool:
        """Whether a file is what its name says, and not what its headings say."""
        own = self._questions_of(naming)
        others = [part for name, part in split.parts.items() if name not in own]
        if all(part.certainty is Certainty.GUESSED for part in (others if is_trusted else split.parts.values())):
            return True
        if len(others) < len(split.parts):
            return False
        # A template's "Problem 1" at the top of softmax.tex, or the numbered steps of q5.tex.
        return (naming.exact and len(split.parts) == 1 and not split.leftover) or all(
            part.certainty < Certainty.SURE for part in others
        )

    def _split_as_named(self, sheet: Sheet, naming: Naming) -> Split:
        file = sheet.source.root
        is_sure = self._is_trusted(file) or naming.exact
        root = Place(naming.question, naming.address, Certainty.SURE if is_sure else Certainty.INFERRED)
        split = sheet.split(root, numbered=False)
        if not naming.question:
            return split
        if not is_sure and (whole := split.parts.get(naming.question)):
            self.leftovers.append(replace(whole, certainty=Certainty.GUESSED))
        elif not sheet.has_structure and not sheet.source.inputs and not split.restated_lines:
            self._hosts[file.entry.path] = naming.question
        return split

    def _offer(self, file: SubmittedFile, question: str, part: Part) -> None:
        self._offers[question].append((file, part))
        self.claimed.add(file.entry.path)

    def _account_for(self, lines: list[Lines], what: str) -> None:
        ranges: dict[str, list[str]] = {}
        for file, first, last in lines:
            ranges.setdefault(file.entry.path, []).append(str(first) if first == last else f"{first}-{last}")
        for path, each in ranges.items():
            more = f" and {len(each) - MAX_LISTED_RANGES} more" if len(each) > MAX_LISTED_RANGES else ""
            remark = f"{what}: line {', '.join(each[:MAX_LISTED_RANGES])}{more}"
            self.remarks.setdefault(path, []).append(remark)

    def _remark(self, file: SubmittedFile, remark: str) -> None:
        self.remarks.setdefault(file.entry.path, []).append(remark)


def _may_be_written(file: SubmittedFile) -> bool:
    return bool(file.document.prose.strip()) or not re.search(r"(?m)^class ", file.document.code)


def _printouts(files: Sequence[SubmittedFile]) -> dict[str, str]:
    """The PDF files that lie beside their source, each with the source's name. One that the source shows is not."""
    printable = {
        original_stem(file.stem).casefold(): file
        for file in files
        if file.entry.suffix in _PRINTABLE and has_content(file.document.prose)
    }
    found = {}
    for file in files:
        source = printable.get(original_stem(file.stem).casefold())
        is_printed = file.error and file.entry.suffix in _PRINTED
        if source and is_printed and f"{file.stem}{file.entry.suffix}" not in source.document.prose:
            found[file.entry.path] = source.entry.name
    return found
