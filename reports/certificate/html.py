"""The certificate as one web page."""

from __future__ import annotations

import platform
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from markupsafe import Markup

from regretproof.bounds import library
from regretproof.certification.equations import equations
from regretproof.certification.results import Certificate, Certified
from regretproof.certification.subjects import MENTION, SECTIONS
from regretproof.errors import InputError
from regretproof.language.letters import GREEK
from regretproof.language.plain.parser import parse_term
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.terms import subterms, var
from regretproof.prover.kernel.axioms import AXIOMS
from regretproof.prover.wide.reading import presumed_values, random_names, reading_notes
from regretproof.reports.certificate import wording
from regretproof.reports.certificate.charts import charts, solved_games, values
from regretproof.reports.certificate.export import unique_names
from regretproof.reports.formulas import math
from regretproof.reports.page import write_page

_TOOLS = ("regretproof", "z3-solver", "python-flint", "sympy", "numpy", "hypothesis")


@dataclass(frozen=True)
class _Card:
    anchor: str
    entry: Certified
    charts: list[Markup]


class _Links:
    """Where the name of a theorem leads. A lemma or a repair outside the run gets a card with its statement alone."""

    def __init__(self, cards: list[_Card]) -> None:
        self._anchors: dict[Path | None, str] = {_file(card.entry): card.anchor for card in cards}
        self.users: defaultdict[str, list[_Card]] = defaultdict(list)  # by the anchor of the lemma
        self.borrowed: dict[str, ProofFile] = {}
        for card in cards:
            entry = card.entry
            lemmas = entry.proof.result.lemmas if entry.proof else ()
            for name in (*lemmas, *(entry.subject.mentions() if entry.subject.proof.erratum else ())):
                if (home := _meaning(name, entry)) and home not in self._anchors:
                    self._anchors[home] = f"lemma.{len(self.borrowed) + 1}.{name}"
                    self.borrowed[self._anchors[home]] = entry.subject.lemma(name)
                if name in lemmas:
                    self.users[self._anchors.get(home, "")].append(card)

    def anchor(self, name: str, source: Certified | None = None) -> str | None:
        return self._anchors.get(_meaning(name, source))

    def to(self, name: str, source: Certified | None = None) -> Markup:
        code, anchor = Markup("<code>{}</code>").format(name), self.anchor(name, source)
        return Markup('<a href="#{}">{}</a>').format(anchor, code) if anchor else code

    def prose(self, text: str, source: Certified | None = None) -> Markup:
        """What stands between backticks is set as code, and linked if it names a theorem."""
        parts = re.split(MENTION, text)
        lines = [line for part in source.subject.proof.parts for line in part.lines] if source else []
        names = {term.name for line in lines for term in subterms(line.formula)}
        return Markup().join(
            self.to(part, source) if place % 2 else _typeset(part, names) for place, part in enumerate(parts)
        )


def _typeset(text: str, names: set[str]) -> Markup:
    """Set as mathematics the words of a note that can only be the theorem's own symbols: N, eta and z[t, j]."""
    parts = re.split(r"((?<![\w.'])[^\W\d]\w*(?:\[[^\]]*\])?(?![\w'\[]|\.\w))", text)
    for place in range(1, len(parts), 2):
        name, indexed, _ = parts[place].partition("[")
        if name in names and (indexed or name in GREEK or (len(name) == 1 and name not in "aAI")):
            with suppress(InputError):
                parts[place] = math(parse_term(parts[place], re.findall(r"\w+", parts[place])))
    return Markup().join(parts)


def _brief(message: str, entry: Certified) -> str:
    """A page may be shown to others, and the file's name is enough to find the place."""
    path = entry.subject.proof.path
    return message.replace(path, Path(path).name)


def _file(entry: Certified) -> Path:
    """The file that an entry stands for: a copy of a library file stands for the original."""
    return (library.paths()[entry.id] if entry.subject.in_library else Path(entry.subject.proof.path)).resolve()


def _meaning(name: str, source: Certified | None) -> Path | None:
    """The file that a theorem's name means in the text of `source`."""
    path = (source.subject.siblings.get(name) if source else None) or library.paths().get(name)
    return path.resolve() if path else None


def write_report(certificate: Certificate, path: Path) -> None:
    entries = certificate.entries
    pairs = zip(unique_names(entries), entries, strict=True)
    cards = [_Card(name, entry, charts(entry, entries)) for name, entry in pairs]
    theorems = [card for card in cards if not card.entry.subject.proof.erratum]
    sections = [
        (f"section.{name}", SECTIONS.get(name, name.capitalize()), list(members))
        for name, members in groupby(theorems, key=lambda card: card.entry.subject.section)
    ]
    whole_library = {entry.id for entry in entries if entry.subject.in_library} == set(library.paths())
    tools = (*_TOOLS, "cvc5") if certificate.cvc5 else _TOOLS
    write_page(
        path,
        "certificate.html",
        certificate=certificate,
        cards=cards,
        sections=sections,
        errata=[card for card in cards if card.entry.subject.proof.erratum],
        links=_Links(cards),
        equations=equations() if whole_library else [],
        solved=solved_games(entries),
        words=wording,
        reading_notes=reading_notes,
        random_names=random_names,
        presumed_values=presumed_values,
        variable=var,
        values=values,
        brief=_brief,
        axioms=AXIOMS,
        versions={"Python": platform.python_version()} | {tool: version(tool) for tool in tools},
        made=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
    )
