"""The pages of `proofread` and `check`, and the same view in a notebook."""

from __future__ import annotations

from regretproof.logic.terms import Term
from regretproof.reports.annotated.view import AnnotatedText
from regretproof.reports.mathfont import font_face
from regretproof.reports.page import render, with_script

_UNDECIDED = {"unknown": "Read, and neither proved nor shown to be wrong.", "unread": "Not read. Its note says why."}
_MEANINGS = {
    "proofread": {
        "suspect": "Very likely wrong as typed: it has a counterexample.",
        **_UNDECIDED,
        "follows": "Proved from the lines and conditions in its note. It is only as sound as they are.",
        "assumed": "A definition, a hypothesis or a case. It claims nothing.",
    },
    "check": {
        "refuted": "False at a point that meets the givens.",
        "undefined": "It has no value at a point that meets the givens.",
        **_UNDECIDED,
        "proved": "Proved from the givens and the steps before it.",
        "assumed": "Supposed by the text, beyond the givens.",
    },
}


def text_page(command: str, name: str, verdict: str, view: AnnotatedText, goal: Term | None = None) -> str:
    values = {"command": command, "name": name, "verdict": verdict, "view": view, "goal": goal}
    return with_script(render("marked_text.html", meanings=_MEANINGS[command], **values), "stepping.js")


def notebook_html(verdict: str, view: AnnotatedText) -> str:
    html = render("notebook.html", verdict=verdict, view=view)
    return f"<style>{font_face(html)}</style>{html}" if "<math" in html else html
