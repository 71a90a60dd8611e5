"""A theorem and its steps as a LaTeX document. It is plain ASCII, and needs only amsmath and amssymb."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Mapping

from regretproof.certification.results import Certified
from regretproof.language.latex.typeset import latex
from regretproof.language.letters import GREEK
from regretproof.language.plain.prooffile import Cases, Facts, Hint, Induction, Line, ProofFile, Use
from regretproof.logic.terms import Lambda, Term, at, var
from regretproof.prover.results import StepResult
from regretproof.reports.certificate.wording import proof_verdict

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
% \proofline{depth}{label}{text}: a line of a statement or a proof, indented by the suppositions in force.
\newcommand{\proofline}[3]{{\par\smallskip\raggedright\leftskip=\dimexpr 3.5em + 1.5em * #1\relax
  \noindent\llap{#2\quad}#3\par}}
\begin{document}
"""
_MAX_DEPTH = 8  # of indentation
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{"\\": r"$\backslash$", "^": r"\^{}", "~": r"\~{}", "`": "'", '"': "''", "ß": r"\ss{}", "ø": r"\o{}"},
    **{"–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "−": "$-$", "…": r"\dots{}"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "∈": r"$\in$", "∞": r"$\infty$", "√": r"$\surd$"},
    **{"×": r"$\times$", "·": r"$\cdot$", "→": r"$\to$", "∑": r"$\sum$", "²": "$^2$", "³": "$^3$"},
    **{letter: f"$\\{name}$" for name, letter in GREEK.items()},
}
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_COMBINING, "`'^~=u.\"rHvc", strict=True))  # LaTeX's command for each
_FAILURES = {"refuted": "This is false.", "undefined": "This is undefined.", "unknown": "This is not proved."}
_VERDICTS = {
    "proved": "The kernel of regretproof accepted every step.",
    "conditional": "The kernel of regretproof accepted every step, given facts that are cited and not proved:",
}

_Steps = Mapping[Line, StepResult]


def document(entry: Certified) -> str:
    """It says which lines were not proved, so it can be written for any result."""
    file = entry.subject.proof
    steps = {step.line: step for step in entry.proof.result.steps} if entry.proof else {}
    paragraphs = [text for lemma in file.lemmas for text in _theorem(lemma, "Lemma", steps)]
    paragraphs += _theorem(file, "Erratum" if file.erratum else "Theorem", steps)
    paragraphs.append(rf"\bigskip\noindent\emph{{{_verdict(entry)}}}")
    return _PREAMBLE + "\n" + "\n\n".join(paragraphs) + "\n\n\\end{document}\n"


def escaped(text: str) -> str:
    """Users' text, which can then neither break the document nor run a command in it."""
    return "".join(map(_letter, unicodedata.normalize("NFC", " ".join(text.split()))))


def _letter(letter: str) -> str:
    if letter in _ESCAPES or " " <= letter <= "~":
        return _ESCAPES.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return rf"\texttt{{[U+{ord(letter):04X}]}}"


def _math(term: Term) -> str:
    return rf"$\displaystyle {''.join(map(_math_letter, latex(term)))}$"


def _math_letter(letter: str) -> str:
    if letter.isascii():
        return letter
    text = _letter(letter)
    return f"{{{text[1:-1]}}}" if letter in GREEK.values() else rf"{{\text{{{text}}}}}"


def _verdict(entry: Certified) -> str:
    words = proof_verdict(entry)[0]
    if words not in _VERDICTS or entry.proof is None:
        return f"This is not a proof. The verdict of regretproof is: {words}."
    cited = entry.proof.result.cited
    return _VERDICTS[words] + (f" {escaped('; '.join(cited))}." if cited else "")


def _theorem(file: ProofFile, kind: str, steps: _Steps) -> Iterator[str]:
    title = f" ({escaped(file.title)})" if file.title and file.title != file.id else ""
    yield rf"\bigskip\noindent\textbf{{{kind} {escaped(file.id)}}}{title}."
    yield from (rf"\noindent\emph{{{escaped(note)}}}" for note in file.notes)
    if file.ints:
        names = ", ".join(_math(var(name)) for name in sorted(file.ints))
        yield rf"\proofline{{0}}{{}}{{Let {names} take integer values.}}"
    given = [line for line in file.lines if line.kind in ("assume", "cite", "define")]
    argued = [line for line in file.lines if line.kind in ("suppose", "have", "show")]
    numbers = {line: f"({place})" for place, line in enumerate([*given, *argued], 1)}
    yield from (_line(line, numbers, steps) for line in given)
    yield rf"\proofline{{0}}{{}}{{Then {_math(file.statement.claim)}.}}"
    yield r"\medskip\noindent\emph{Proof.}" if not file.erratum else r"\medskip\noindent\emph{Argument.}"
    yield from (_line(line, numbers, steps) for line in argued)
    if all(line in steps and steps[line].verdict.status == "proved" for line in file.lines if line not in given):
        yield r"\nopagebreak\hfill$\square$"


def _line(line: Line, numbers: Mapping[Line, str], steps: _Steps) -> str:
    opening = {
        "assume": "Assume ",
        "cite": f"Take as known ({escaped(line.label)}) that ",
        "define": "Define ",
        "suppose": "Fix an integer with " if line.round else "Suppose ",
        "show": "Hence ",
    }.get(line.kind, "")
    reasons = " and ".join(_reason(hint, line, numbers) for hint in line.hints)
    text = f"{opening}{_math(line.written)}{f', by {reasons}' if reasons else ''}."
    if line in steps and steps[line].verdict.status != "proved":
        failure = "This rests on a line that fails." if steps[line].rests_on else _FAILURES[steps[line].verdict.status]
        text += rf" \textbf{{{failure}}}"
    return rf"\proofline{{{min(len(line.suppositions), _MAX_DEPTH)}}}{{{numbers[line]}}}{{{text}}}"


def _reason(hint: Hint, line: Line, numbers: Mapping[Line, str]) -> str:
    match hint:
        case Induction(index):
            return f"induction on {_math(var(index))}"
        case Cases(conditions):
            return f"the cases {'; '.join(map(_math, conditions))}{'' if conditions[1:] else ' or not'}"
        case Facts(labels):
            earlier = [other for other in numbers if other.number < line.number or other.kind != "have"]
            return ", ".join(numbers[other] for label in labels for other in earlier if other.label == label)
        case Use(theorem, values, local):
            meanings = ", ".join(_meaning(name, value) for name, value in values)
            return f"{'Lemma' if local else 'Theorem'} {escaped(theorem)}{f' with {meanings}' if meanings else ''}"


def _meaning(name: str, value: Term | Lambda) -> str:
    left, right = (at(name, *value.indices), value.body) if isinstance(value, Lambda) else (var(name), value)
    return f"{_math(left)}~$=$~{_math(right)}"
