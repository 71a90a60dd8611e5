"""One answer to one question, as a judge gets it. Equal answers share an outcome."""

from __future__ import annotations

from dataclasses import dataclass

from regretproof.sandbox.bundle import Bundle

# Equal answers share an outcome, so code runs under this name unless it depends on its own.
MAIN = "your-code.py"


@dataclass(frozen=True)
class Answer:
    text: str
    helpers: tuple[tuple[str, str], ...] = ()  # the student's modules that the code imports: path and text

    def bundle(self) -> Bundle:
        """Code as the sandbox takes it."""
        return Bundle(self._modules(MAIN), MAIN)

    def _modules(self, main: str) -> dict[str, bytes]:
        return {path: text.encode() for path, text in (*self.helpers, (main, self.text))}


@dataclass(frozen=True)
class Project(Answer):
    """Code that is more than one text and its modules. All names are paths from the top of its folders."""

    path: str = MAIN  # of the code itself
    folder: str = "."  # the working folder
    data: tuple[tuple[str, bytes], ...] = ()  # the other files that it may open
    doubts: tuple[str, ...] = ()  # why this may not be the code that the student meant, each a clause

    def bundle(self) -> Bundle:
        return Bundle(dict(self.data) | self._modules(self.path), self.path, self.folder)
