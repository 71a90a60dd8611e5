"""Signs that a text holds something which is not in its place: an answer to another question, or a picture."""

from __future__ import annotations

import re

from regretproof.grading.naming import Contents
from regretproof.grading.questions import Formula, GameTask, Learner, Proof, Refutation, Task
from regretproof.grading.sheets.markup import without_inert
from regretproof.language.letters import GREEK

_POINTER = re.compile(
    r"\\(?:includegraphics|includepdf|input|include|subfile|(?:sub)?import|lstinputlisting|verbatiminput)(?![a-zA-Z])"
    r"|!\[[^\[\]]*\][(\[]|<img\b|\w\.(?:pdf|png|jpe?g|heic|docx?)\b",
    re.IGNORECASE,
)
_SPELLED = str.maketrans({letter: f" {name} " for name, letter in GREEK.items()})
_ROW_OF_MOVES = re.compile(r"^[^a-zA-Z\n]*?\d[ ,|>-]+\d", re.MULTILINE)


def points_elsewhere(text: str) -> bool:
    """Whether the text shows a picture, or takes in or names a file that was not read."""
    return bool(_POINTER.search(without_inert(text, latex=True)))


def symbols(task: Task) -> set[str]:
    """The names that an answer is likely to use."""
    if isinstance(task, Proof):
        return set(task.goal.free).union(*(given.free for given in task.setting.given))
    if isinstance(task, Formula):
        return {*task.names, *task.using}
    return set(task.claim.free) if isinstance(task, Refutation) else set()


def may_answer(text: str, question: str, host: str, contents: Contents) -> bool:
    """Whether a file that is the answer to `host` shows any sign of answering `question` as well."""
    if contents.is_mentioned(question, text):
        return True
    task, own = contents.questions[question].task, contents.questions[host].task
    if isinstance(task, Learner) or isinstance(own, Learner):
        return isinstance(task, Learner) and len(re.findall(r"(?m)^\s?class ", text)) > isinstance(own, Learner)
    text = text.translate(_SPELLED).replace("varepsilon", "epsilon")
    if isinstance(task, Formula):
        values = re.findall(rf"(?<![a-zA-Z]){re.escape(task.name)}[^=\s]{{0,12}}\s*=", text)
        is_namesake = isinstance(own, Formula) and own.name == task.name
        return len(values) > (1 if is_namesake else 0)
    if isinstance(task, GameTask):
        return not isinstance(own, GameTask) and bool(_ROW_OF_MOVES.search(text))
    if not isinstance(task, (Proof, Refutation)):
        return True
    telling = (task.goal if isinstance(task, Proof) else task.claim).free - symbols(own)
    if not telling:
        return "\n" in text.strip()
    commands, letters = set(re.findall(r"[a-zA-Z]+", text)), set("".join(re.findall(r"(?<![\\a-z])[A-Z]+", text)))
    return telling <= commands | letters
