"""The certificate as one web page."""

from __future__ import annotations

import platform
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

from markupsafe import Markup

from regretproof.bounds import library
from regretproof.certification.borrowing import with_borrowed
from regretproof.certification.equations import equations
from regretproof.certification.results import Certificate, Certified
from regretproof.certification.running import Settings
from regretproof.certification.subjects import MENTION, SECTIONS
from regretproof.errors import InputError
from regretproof.files import write_text
from regretproof.language.letters import GREEK
from regretproof.language.plain.parser import parse_term
from regretproof.language.plain.prooffile import ProofFile
from regretproof.logic.terms import subterms, var
from regretproof.prover.kernel.axioms import AXIOMS
from regretproof.prover.wide.reading import presumed_values, random_names, reading_notes
from regretproof.reports.certificate import wording
from regretproof.reports.certificate.charts import charts, solved_games, values
from regretproof.reports.certificate.export import unique_names
from regretproof.reports.certificate.graph import use_graphs
from regretproof.reports.certificate.titles import typeset_title
from regretproof.reports.formulas import math
from regretproof.reports.page import render, with_script

_TOOLS = ("regretproof", "z3-solver", "python-flint", "sympy", "numpy", "hypothesis")


@dataclass(frozen=True)
class _Card:
    anchor: str
    entry: Certified
    charts: Sequence[Markup] = ()
    is_borrowed: bool = False  # the run was not asked for it, so it has a proof and no search

    @property
    def words(self) -> str:
        """What the filter looks in."""
        proof, section, search = self.entry.subject.proof, self.entry.subject.section, self.entry.search
        learner = search.result.learner if search else ""
        return " ".join([proof.id, proof.title, *proof.notes, section, self.entry.status, learner])

    @property
    def kinds(self) -> str:
        """The choices in the filter's menu that show it."""
        entry = self.entry
        kinds = {
            "failed": not entry.ok,
            "doubtful": entry.status == "conditional" or entry.warnings,
            "played": entry.search and entry.search.result.learner,
            "erratum": entry.subject.proof.erratum,
        }
        return " ".join(kind for kind, applies in kinds.items() if applies)


class _Links:
    """Where the name of a theorem leads, and what uses what."""

    def __init__(self, cards: list[_Card]) -> None:
        self.cards = {card.anchor: card for card in cards}
        self._anchors: dict[Path, str] = {card.entry.subject.file: card.anchor for card in cards}
        self.uses: dict[str, list[str]] = {}  # by anchors
        self.users: defaultdict[str, list[_Card]] = defaultdict(list)
        self.repaired: defaultdict[str, list[_Card]] = defaultdict(list)  # the errata that name a theorem
        for card in cards:
            self.uses[card.anchor] = self._named(card.entry.lemmas, card)
            for anchor in self.uses[card.anchor]:
                self.users[anchor].append(card)
            for anchor in self._named(card.entry.subject.mentions() if card.entry.subject.proof.erratum else (), card):
                self.repaired[anchor].append(card)

    def _named(self, names: Sequence[str], source: _Card) -> list[str]:
        anchors = dict.fromkeys(self.anchor(name, source.entry) for name in names)
        return [anchor for anchor in anchors if anchor and anchor != source.anchor]

    def anchor(self, name: str, source: Certified | None = None) -> str | None:
        path = source.subject.meaning(name) if source else library.paths().get(name)
        return self._anchors.get(path.resolve()) if path else None

    def to(self, name: str, source: Certified | None = None) -> Markup:
        code, anchor = Markup("<code>{}</code>").format(name), self.anchor(name, source)
        return Markup('<a href="#{}">{}</a>').format(anchor, code) if anchor else code

    def prose(self, text: str, source: Certified | None = None) -> Markup:
        """What stands between backticks is set as code, and linked if it names a theorem."""
        parts, names = re.split(MENTION, text), _names(source.subject.proof) if source else set()
        return Markup().join(
            self.to(part, source) if place % 2 else _typeset(part, names) for place, part in enumerate(parts)
        )


def _names(proof: ProofFile) -> set[str]:
    return {term.name for part in proof.parts for line in part.lines for term in subterms(line.formula)}


def _title(proof: ProofFile) -> Markup:
    return typeset_title(proof.title, _names(proof))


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


def write_report(certificate: Certificate, path: Path, settings: Settings | None = None) -> None:
    """`settings` are the run's. With them the lemmas from outside it are checked, to show their proofs too."""
    entries = certificate.entries
    everything = with_borrowed(certificate, settings or Settings())
    named = list(zip(unique_names(everything), everything, strict=True))
    cards = [_Card(name, entry, charts(entry, entries)) for name, entry in named[: len(entries)]]
    borrowed = [_Card(name, entry, is_borrowed=True) for name, entry in named[len(entries) :]]
    links = _Links([*cards, *borrowed])
    theorems = [card for card in cards if not card.entry.subject.proof.erratum]
    sections = [
        (f"section.{name}", SECTIONS.get(name, name.capitalize()), list(members))
        for name, members in groupby(theorems, key=lambda card: card.entry.subject.section)
    ]
    whole_library = {entry.id for entry in entries if entry.subject.in_library} == set(library.paths())
    tools = (*_TOOLS, "cvc5") if certificate.cvc5 else _TOOLS
    html = render(
        "certificate.html",
        certificate=certificate,
        cards=cards,
        sections=sections,
        errata=[card for card in cards if card.entry.subject.proof.erratum],
        borrowed=borrowed,
        links=links,
        graphs=use_graphs(links.uses, {name: entry.id for name, entry in named}),
        title_of=_title,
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
    write_text(path, with_script(html, "finding.js"))
