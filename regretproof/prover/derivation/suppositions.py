"""What the text supposes at each point. A step that needs a supposition concludes only under it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from copy import copy

from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import texts
from regretproof.language.latex.passages import Passage, is_simple
from regretproof.language.latex.roles import LineRoles
from regretproof.language.plain.declare import declare
from regretproof.logic.statement import Statement
from regretproof.logic.terms import ONE, ZERO, Lambda, Term, app, subterms
from regretproof.prover.derivation.quantifying import Qualifier


class Suppositions:
    def __init__(self, problem: Statement, roles: LineRoles) -> None:
        self._roles = roles
        self._ends: dict[Term, int] = {}  # where the theorem or the proof that supposes it is over
        self.assumed: list[Term] = []  # about the problem's own symbols
        self.lapsed: list[Term] = []  # not assumed, though the text may mean it to be
        self.outside: Term | None = None  # the rest of the values, once the text may have left the last case for them
        self.standing: list[Qualifier] = []  # about letters that the problem lacks, the latest first
        self._listed = {part.args[0] for part in subterms(*problem.hypotheses) if part.op == "in"}
        self._cases: list[Term] = []  # the latest assumption, after those that it replaced
        self._unclosed: Term | None = None  # an instance such as n = 1, which no later words end
        self._last_case: Term | None = None  # unless it is the hypothesis of an induction
        self._is_used = self._qualified_last = False
        self._event: Term | None = None  # the last that was given a name
        self._on_event: Term | None = None  # that or its opposite, once words have put the argument there

    def fork(self) -> Suppositions:
        """A copy whose new suppositions do not reach this one."""
        fork = copy(self)
        fork.assumed, fork.lapsed, fork.standing = list(self.assumed), list(self.lapsed), list(self.standing)
        fork._cases, fork._ends = list(self._cases), dict(self._ends)
        return fork

    def enter(self, passage: Passage) -> None:
        """Take in the words before a passage."""
        if self._event and (said := phrases.ON_THE_EVENT.search(passage.before)):
            self._on_event = app("not", self._event) if phrases.OFF_THE_EVENT.search(said[0]) else self._event
        if phrases.LEAVES_THE_EVENT.search(passage.before):
            self._on_event = None
        for old in [old for old, end in self._ends.items() if end <= passage.place.order]:
            del self._ends[old]
            self._lapse(old)
            self.standing = [each for each in self.standing if each.formula is not old]
            self._qualified_last = False
        if passage.general:  # the base case is over, and what follows may be about larger values
            self.lapsed = [app(">", *old.args) for old in self.assumed if _is_instance(old)]
            self.assumed = [old for old in self.assumed if not _is_instance(old)]
        if passage.general or passage.otherwise or passage.rejoins or passage.universal:
            self._last_case = self.outside = None
        if self._last_case and passage.ends_use(self._is_used):
            self.outside = app("not", self._last_case)
        if self._unclosed and passage.ends_use(self._is_used):
            self._lapse(self._unclosed)
        if passage.universal:
            self.standing, self._qualified_last = [old for old in self.standing if not old.is_hypothesis], False
        if self._qualified_last:
            self._follow_letters(passage)
        elif self._cases and self.assumed[-1:] == self._cases[-1:]:
            self._follow_cases(passage)
        self._is_used = True

    def note_definition(self, name: str, meaning: Lambda, ints: Collection[str]) -> None:
        """A letter that is given a value is general no longer."""
        if any(name in old.names for old in self.standing):
            self.standing, self._qualified_last = [old for old in self.standing if name not in old.names], False
        if meaning.random and meaning.body.op == "if" and meaning.body.args[1:] == (ONE, ZERO) and not meaning.indices:
            self._event = declare(meaning.body.args[0], ints)

    def in_force(self, link: Term) -> tuple[Term, ...]:
        """An event limits only what depends on the outcome."""
        return (*self.assumed, self._on_event) if self._on_event and link.random else tuple(self.assumed)

    def _follow_letters(self, passage: Passage) -> None:
        last = self.standing[0]
        if last.formula and passage.otherwise:
            self.standing[0] = Qualifier([], app("not", last.formula), last.is_hypothesis)
        elif passage.rejoins:
            self.standing, self._qualified_last = [old for old in self.standing if old.names != last.names], False

    def _follow_cases(self, passage: Passage) -> None:
        if passage.otherwise:
            self.assumed[-1] = app("not", _any(self._cases))
            self._cases.append(self.assumed[-1])
        elif passage.rejoins and len(self._cases) > 1:
            self.lapsed.append(self.assumed.pop())
            self.assumed.append(_any(self._cases))
        elif passage.after_list and len(self._cases) > 1:
            self._lapse(self._cases[-1])

    def _note_end(self, new: Term | None, passage: Passage) -> None:
        if new and (end := self._roles.end_of_block(passage.place.order)):
            self._ends[new] = end

    def _lapse(self, assumption: Term) -> None:
        if assumption in self.assumed:
            self.assumed.remove(assumption)
            self.lapsed.append(assumption)

    def assume(self, new: Term, passage: Passage, later: Sequence[Passage]) -> None:
        """A supposition about the same names starts another case; any other narrows the present one."""
        self._note_end(new, passage)
        earlier = self._cases if self._cases and self._cases[-1].free == new.free else []
        self._cases, self._is_used, self._qualified_last = [*earlier, new], False, False
        self.assumed = [*[old for old in self.assumed if old.free != new.free], new]
        self.lapsed = [old for old in self.lapsed if old.free != new.free]
        self._last_case, self.outside = None if passage.inductive else new, None
        if not _is_instance(new):
            return
        # n = 0 and n = 1 are base cases, where y = 1 and y = -1 are all the cases that there are.
        counts = new.args[0].integer and new.args[0] not in self._listed and all(map(_is_instance, earlier))
        is_dismissed = counts and any(after.follows_remark for after in later[:1])
        if is_dismissed or ((counts or not earlier) and not _is_closed(passage, later)):
            self._unclosed = new

    def qualify(self, new: Qualifier, passage: Passage) -> None:
        """A hypothesis holds beside the range that its own sentence gives."""
        self._note_end(new.formula, passage)
        if new.is_hypothesis or passage.opens_sentence:
            self.standing = [old for old in self.standing if not (old.is_hypothesis and old.names & new.names)]
        self.standing, self._qualified_last = [new, *self.standing], True


def _is_closed(case: Passage, later: Sequence[Passage]) -> bool:
    """Whether later words show how far the case reaches."""
    turns = [each for each in later if each.supposed or each.otherwise]
    siblings = [each for each in turns if is_simple(each.tokens) and case.tokens[0].text in texts(each.tokens)]
    return bool(siblings or (turns and turns[0].otherwise)) or any(each.general for each in later)


def _is_instance(assumption: Term) -> bool:
    return assumption.op == "=" and not assumption.args[1].free


def _any(cases: list[Term]) -> Term:
    return app("or", *cases) if len(cases) > 1 else cases[0]
