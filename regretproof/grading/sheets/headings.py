"""The headings of the questions in a text that is no answer to judge: a handout, or the words of a PDF."""

from __future__ import annotations

import io

from regretproof.grading.archives import Entry
from regretproof.grading.assignment import Assignment
from regretproof.grading.documents import Document
from regretproof.grading.naming import Contents
from regretproof.grading.sheets.restating import Handout
from regretproof.grading.sheets.source import Source
from regretproof.grading.sheets.splitting import Headed, Sheet
from regretproof.grading.submitted import SubmittedFile


def headings(assignment: Assignment, name: str, text: str) -> dict[str, Headed]:
    """By question. The suffix of `name` tells how the text is marked up."""
    file = SubmittedFile(Entry(name, name, len(text), io.BytesIO), Document(text), "", "")
    return Sheet(Source(file, (), 0), Contents(assignment.questions), Handout(())).headed()
