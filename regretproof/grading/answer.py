"""One answer to one question, as a judge gets it. Equal answers share an outcome."""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.sandbox.bundle import Bundle

# Equal answers share an outcome, so code runs under this name unless it depends on its own.
MAIN = "your-code.py"


@dataclass(frozen=True)
class Answer:
    """A written answer is only its text. For code, every name is a path from the top of its folders."""

    text: str
    helpers: tuple[tuple[str, str], ...] = ()  # the modules that the code imports: path and text
    data: tuple[tuple[str, bytes], ...] = ()  # the other files that it may open
    path: str = MAIN  # of the code itself
    folder: str = "."  # the working folder
    doubts: tuple[str, ...] = ()  # why this may not be the code that the student meant, each a clause

    def bundle(self) -> Bundle:
        """Code as the sandbox takes it."""
        modules = {path: text.encode() for path, text in (*self.helpers, (self.path, self.text))}
        return Bundle(dict(self.data) | modules, self.path, self.folder)
