"""A document's chains in order, each with the part that the words around it give it."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.latex import phrases, worded
from regretproof.language.latex.assertion import (
    CONDITION,
    DISPLAY_END,
    FORMULA,
    SUPPOSITION,
    VALUE,
    Cue,
    Wording,
    read_wordings,
    words_in,
    words_of,
)
from regretproof.language.latex.cues import chain_cue, cues_between_chains, remark_cues
from regretproof.language.latex.cursor import DEPTH, Tokens, outside, split, texts
from regretproof.language.latex.document import CutText, MathSpan, cut, read_document
from regretproof.language.latex.layout import DocumentLayout
from regretproof.language.latex.leftovers import unread_in_formula, unread_in_prose
from regretproof.language.latex.macros import Include, expand
from regretproof.language.latex.ranges import is_index_list
from regretproof.language.latex.rows import Piece, pieces
from regretproof.language.latex.tidy import RELATIONS, Remark, tidy
from regretproof.language.latex.tokens import BACKTICK, PROGRAM, Token, source, tokenize

_MAX_REMARK_DEPTH = 4  # of remarks within remarks
_MAX_SYMBOL = 8  # the tokens of a lone symbol such as k^{*}
_MAX_REASONS = 4  # that may stand between a chain and the rest of it
_MAX_PROSE = 400  # the characters before a formula in which cues are sought
_WORD = re.compile(r"(?<![\\\w{])[^\W\d]")

Tidy = Callable[[Tokens, Token], tuple[list[Token], list[Remark]]]


@dataclass
class Passage:
    """One chain of relations."""

    tokens: list[Token]
    place: Token
    fault: str = ""  # why it cannot be read at all
    inline: bool = False
    conditions: list[Passage] = field(default_factory=list)  # "... for all t in [n]", "... if x <= 1"
    beside: bool = False  # it shares a row with the chain before, and may be a condition on it
    aside: bool = False  # a remark in the margin: perhaps a condition or a choice, but no claim
    supposed: bool = False  # "if ...", "suppose ...", "for ..."
    otherwise: bool = False  # the last supposition is denied from here on
    announced: bool = False  # "we will show ...": still to be proved
    backward: bool = False  # it rests on what follows: "... which is equivalent to"
    defining: bool = False  # "let ...", "with ..."
    afterthought: bool = False  # "where ...": it explains what came before
    general: bool = False  # "inductive step", "in general": the instance before is over
    inductive: bool = False  # it is supposed in a proof by induction, and is no base case
    rejoins: bool = False  # "in both cases"
    universal: bool = False  # "for every ...": no condition on a letter is in force
    on_a_mistake: bool = False  # its sentence, or one that it goes on from, is about the rounds with a mistake
    after_list: bool = False
    opens_sentence: bool = False
    follows_remark: bool = False  # the sentence before went on in words: "for $n = 1$ this is trivial."
    in_heading: bool = False
    in_margin: bool = False  # a condition set in a display
    is_reason: bool = False  # "since ..."
    worded: bool = False  # its relation is put in words
    is_guess: bool = False  # those words may well state no such relation
    is_sample: bool = False  # it shows the pattern of a chain that goes on with dots
    chance: list[Token] = field(default_factory=list)  # "with probability ...": a relation sign and a bound
    doubt: str = ""  # why it may not be put together as it is meant
    doubted_signs: tuple[int, ...] = ()  # the `order` of those that the doubt is about, unless it is about all
    before: str = ""  # the prose since the last chain, with an X for each lone term
    after: str = ""  # the prose up to the next formula
    remark: list[Passage] = field(default_factory=list)  # if it stands for a footnote or the like: what that holds

    def ends_use(self, is_used: bool) -> bool:
        """Whether the sentence that first uses an instance such as `n = 1` is over."""
        return self.follows_remark or (self.opens_sentence and is_used)


class Text(NamedTuple):
    layout: DocumentLayout
    passages: list[Passage]
    wordings: dict[int, Wording]  # by the `order` of each relation sign
    has_unread_words: bool  # in another language, or in a program
    programs: list[Token]  # where each block of code that claims nothing starts


def read_passages(text: str, names: Collection[str], include: Include | None = None, tidied: Tidy = tidy) -> Text:
    """`names` are the declared symbols, which are no prose when set in `\\text`.

    Every relation sign on the page ends up in a passage. One that no chain takes in is a remark that cannot be read.
    """
    tokens = expand(tokenize(text), include)
    layout, document = DocumentLayout(tokens), read_document(tokens)
    builder = PassageBuilder(set(names), layout, 0, tidied)
    builder.read(document)
    # What no proof follows is meant as the proof, unless it is all that the text has.
    for passage in takewhile(lambda each: each.announced, reversed(builder.found)):
        passage.announced = len(builder.found) == 1
    found = builder.finish()
    wordings = read_wordings(builder.cues)
    prose = [*[formula.words for formula in document.formulas], document.closing]
    programs = [token for words in prose for token in words if token.text == PROGRAM]
    # The comments of a program may hold the rest of the argument.
    return Text(layout, found, wordings.by_sign, wordings.has_foreign_words or bool(programs), programs)


def is_simple(tokens: Tokens) -> bool:
    """Whether a chain only bounds a letter, as a condition does."""
    sides = [[token for token in side if token.text != "|"] for side in split(tokens, RELATIONS)[0]]
    return len(tokens) < 25 and any(map(is_index_list, sides))


def _sets_a_number(tokens: Tokens) -> bool:
    """`n = 1` or `y = -1`."""
    return bool(re.fullmatch(r"(\\[a-zA-Z]+|[a-zA-Z])=[-+]?(\\frac)?[\d./{}]+", "".join(texts(tokens))))


class PassageBuilder:
    def __init__(self, names: set[str], layout: DocumentLayout, depth: int, tidied: Tidy = tidy) -> None:
        self.names, self.depth, self._tidy, self._layout = names, depth, tidied, layout
        self.mentions: list[Passage] = []  # the terms that stand alone
        self._latest: Passage | None = None  # a chain or a mention that still lacks its `after`
        self.found: list[Passage] = []
        self.inserts: list[tuple[int, Passage]] = []  # remarks and worded relations, with their places among those
        self.cues: list[Cue] = []
        self.tidied: list[list[Token]] = []  # each formula
        self.over_reals: list[Passage] = []  # `x \in \mathbb{R}` after a chain, which adds nothing to it
        self.prose = ""  # since the last chain
        self.in_induction = self.in_either = False
        self.loose: Piece | None = None  # a term without a relation, if it is the last mathematics met
        self.in_conditions = False
        self._chance: list[Token] = []  # see Passage.chance; it lasts to the end of its sentence
        self.chances: list[Token] = []  # the sign of each "with probability $\ge p$"
        self.label: Passage | None = None  # `n = 1`, if the words after it may make it the name of a case

    def read(self, document: CutText) -> None:
        notes = deque(document.notes)
        for formula in document.formulas:
            while notes and notes[0].place.order < formula.opener.order:
                self._add_remark(notes.popleft())
            self._add_prose(formula.words, formula.tokens)
            self._add(formula)
        self._add_prose(document.closing, [])
        for note in notes:
            self._add_remark(note)

    def finish(self) -> list[Passage]:
        """All the passages in order, once every relation sign has been accounted for."""
        # A supposition on the side is not carried over to the steps, so for them it is only words.
        only_supposes = self.depth > 0 and all(passage.supposed for passage in self.found)
        roles = [
            (each, FORMULA if not each.supposed else VALUE if each.aside or only_supposes else SUPPOSITION)
            for each in self.found
        ]
        roles += [(condition, CONDITION) for passage in self.found for condition in passage.conditions]
        roles += [(condition, CONDITION) for condition in self.over_reals]
        taken = {token.order for passage, _ in roles for token in passage.tokens} | {t.order for t in self.chances}
        formula_of = {token.order: number for number, tokens in enumerate(self.tidied) for token in tokens}
        for passage, role in roles:
            for _, part in groupby(passage.tokens, lambda token: formula_of.get(token.order)):
                self.cues.append(chain_cue(list(part), role, not passage.inline, self.names))
        for tokens in self.tidied:
            self.cues += cues_between_chains(tokens, taken, self.names)
            for token, cause in unread_in_formula(tokens, taken):
                self._add_unread(token, cause)
        # An insert goes before the passage that has its place.
        placed = sorted([*self.inserts, *enumerate(self.found)], key=lambda each: each[0])
        return [passage for _, passage in placed]

    def _add_prose(self, words: Tokens, next_formula: Tokens) -> None:
        self.cues += words_of(words, self.names)
        for token, cause in unread_in_prose(words):
            self._add_unread(token, cause)
        prose = source(words)
        if self._latest:
            self._latest.after, self._latest = prose[:_MAX_PROSE], None
        if self.label and not self.prose.strip() and phrases.AS_A_LABEL.match(prose):
            self.label.supposed = True
        self.label = None
        if not self.loose or not self.prose.strip().endswith("X"):
            return
        term = self.loose.tokens
        self._add_worded(worded.compared(term, phrases.last_sentence(self.prose), prose))
        if len(term) < _MAX_SYMBOL and term[0].text.lstrip("\\") not in self.names:
            after = prose + (source(next_formula) if re.search(r"(with|that)$", prose) else "")
            self._add_worded(worded.picked(term, self.prose, after, self.names))

    def _add_unread(self, token: Token, cause: str) -> None:
        unread = Passage([], token, fault=str(token.error(cause)), supposed=self.depth == 0)
        self.inserts.append((len(self.found), Passage([], token, remark=[unread])))

    def _add_remark(self, remark: Remark) -> None:
        place, tokens = remark.place, remark.tokens
        if self.depth >= _MAX_REMARK_DEPTH:
            self._add_unread(place, f"remarks may nest at most {_MAX_REMARK_DEPTH} deep")
            return
        inner = PassageBuilder(self.names, self._layout, self.depth + 1, self._tidy)
        if remark.is_prose:
            inner.read(cut(tokens))
        elif tokens:
            inner._add(MathSpan([], place._replace(text="$"), tokens), remark.subject)
        for passage in inner.found if remark.is_heading else ():  # "Part 2: $K > 1$" names a case
            passage.in_heading = True
            passage.supposed |= is_simple(passage.tokens) and bool(inner.cues)
        if found := inner.finish():
            self.inserts.append((len(self.found), Passage([], place, remark=found)))
        self.cues += remark_cues(remark, inner.cues)

    def _add(self, formula: MathSpan, subject: Tokens = ()) -> None:
        self.prose += f" {formula.prose}"
        try:
            if formula.fault:
                raise formula.opener.error(formula.fault)
            tokens, remarks = self._tidy(formula.tokens, formula.opener)
        except InputError as error:
            self.found.append(Passage([], formula.opener, fault=str(error)))
            self.cues.append(Cue(formula.opener.order, FORMULA, (formula.opener.order,)))
            self.prose = ""
            return
        if formula.inline and (words := worded.as_words(self.prose, tokens)):
            self.cues += words_in(words, formula.opener.order, self.names)
            self.prose += f" {words}"
            return
        if subject and tokens:
            tokens = worded.under_a_brace(subject, tokens, self.names)
        if formula.opener.text == BACKTICK:  # it may be an assignment, and no plain sentence has this word
            self.cues.append(Cue(formula.opener.order, "`"))
        self.tidied.append(tokens)
        self._add_pieces(formula, tokens)
        if not formula.inline and formula.tokens:
            self.cues.append(Cue(formula.tokens[-1].order + 1, DISPLAY_END))
        for remark in remarks:
            self._add_remark(remark)

    def _add_pieces(self, formula: MathSpan, tokens: Tokens) -> None:
        found, rest = pieces(tokens, self.names, "multline" in formula.opener.text)
        for place, piece in enumerate(found):
            self.prose = " ".join(f"{self.prose[-_MAX_PROSE:]} {piece.words}".split())
            if not self.prose and self.found and not RELATIONS.isdisjoint(texts(self.found[-1].tokens[-1:])):
                self.found[-1].tokens += piece.tokens  # $a \le$ $b$
                continue
            if not place:
                self._fill_leading_dots(piece)
            if not place and self._is_more_of_a_side(piece, formula):
                (self.loose or self.found[-1]).tokens.extend(piece.tokens)
                continue
            if self._is_a_chance(piece):
                self.loose, self.prose = None, f"{self.prose} X"
                continue
            is_stated = self._layout.announces(formula.opener.order)
            if worded.may_link(self.prose) and not (piece.goes_on or piece.is_aside or is_stated):
                self._link_in_words(piece)
            if not piece.has_relation and not _hides_relation(piece):
                self._latest = Passage(piece.tokens, piece.tokens[0], inline=formula.inline, before=self.prose)
                self.mentions.append(self._latest)
                self.loose, self.prose = piece, f"{self.prose} X"
                continue
            if not self._continue(piece, formula) and not self._qualify(piece, formula):
                self._start(piece, formula, beside=place > 0 and not piece.follows(r"\\"))
            self.loose, self.prose, self._latest = None, "", self.found[-1]
        self.prose += f" {rest}"

    def _fill_leading_dots(self, piece: Piece) -> None:
        """`\\dots \\le b` goes on from the end of the last calculation, past any reasons in between."""
        if len(piece.tokens) > 2 and piece.tokens[0].text == r"\dots" and piece.tokens[1].text in RELATIONS:
            chains = [split(each.tokens, RELATIONS)[0] for each in self.found if each.tokens and not each.aside]
            if sides := max(reversed(chains[-_MAX_REASONS:]), key=lambda each: len(each[-1]), default=None):
                piece.tokens[:1] = sides[-1]

    def _is_a_chance(self, piece: Piece) -> bool:
        """Take in the p of "with probability at least p", for the chain before or those in the rest of its sentence."""
        said = phrases.WITH_CHANCE.search(self.prose)
        signs = split(piece.tokens, RELATIONS)[1]
        if not said or len(signs) > piece.goes_on:
            return False
        chance = piece.tokens if signs else [*piece.tokens[0].spelled("<=" if said["above"] else ">="), *piece.tokens]
        self.chances += signs
        if self.found and phrases.HOLDS_WITH_CHANCE.fullmatch(self.prose) and self.prose[0] != ",":
            self.found[-1].chance = chance
        else:
            self._chance = chance
        return True

    def _is_more_of_a_side(self, piece: Piece, formula: MathSpan) -> bool:
        """A display that starts with + or -, right after another. With a relation, -a <= b may stand on its own."""
        first, last = piece.tokens[0].text, self.found[-1] if self.found else None
        if formula.inline or piece.words or not (first == "+" or (first == "-" and not piece.has_relation)):
            return False
        if _WORD.search(formula.prose) or len(self.tidied) < 2 or texts(self.tidied[-2][-1:]) in ([","], ["."]):
            return False
        if self.loose:
            return not piece.has_relation
        return bool(last and last.tokens and not (last.inline or last.beside or last.aside or last.conditions))

    def _link_in_words(self, piece: Piece) -> None:
        here = takewhile(lambda insert: insert[0] == len(self.found), reversed(self.inserts))
        before = next((passage for _, passage in here if passage.worded), None)
        chains = [before] if before else [each for each in self.found[-3:] if not (each.aside or each.beside)]
        term, right = self.loose.tokens if self.loose else None, split(piece.tokens, RELATIONS)[0][0]
        # "This" may point past a reason that was given in between.
        ends = [split(chain.tokens, RELATIONS)[0][-1] for chain in chains[-2:]] or [[]]
        sentence = phrases.last_sentence(self.prose)
        links = [worded.linked(sentence, term, end, right) for end in reversed(ends)]
        # In "this becomes $a \le b$" and "the loss in round $t$ is at most $1$", the two terms are not compared.
        is_guess = bool(phrases.IS_OBJECT.search(sentence) or worded.is_a_naming(sentence)) or (
            piece.has_relation and "X" not in sentence.split()
        )
        for tokens in links if self.found and self.found[-1].is_reason and links[0] != links[-1] else links[:1]:
            self._add_worded(tokens, is_guess)

    def _add_worded(self, tokens: list[Token], is_guess: bool = False) -> None:
        if tokens:
            passage = Passage(tokens, tokens[0], inline=True, worded=True, is_guess=is_guess, before=self.prose)
            self.inserts.append((len(self.found), passage))

    def _continue(self, piece: Piece, formula: MathSpan) -> bool:
        """Join a piece to the chain that it goes on with, if there is one."""
        if not piece.goes_on:
            return False
        if self.loose and re.search(r"X( is| are)?$", self.prose):
            piece.tokens[:0] = self.loose.tokens
            return False
        if subject := worded.any_of_a_kind(self.prose, piece.tokens, self.names):
            piece.tokens[:0] = subject
            return False
        chains = (p for p in self._outside_brackets() if p.tokens and not (p.beside or p.aside))
        if not (chain := next((p for p in chains if formula.inline or not p.inline or not self.prose), None)):
            return False
        has_words = re.search(r"[a-z]", self.prose) if formula.inline else phrases.NEW_SUBJECT.search(self.prose)
        if has_words or (chain.inline and chain.is_reason and self.prose):
            sign = f"the {piece.tokens[0].text} on line {formula.opener.line}"
            chain.doubt = f"the words leave open what {sign} is about"
            chain.doubted_signs += (piece.tokens[0].order,)
        chain.tokens += piece.tokens
        return True

    def _outside_brackets(self) -> Iterator[Passage]:
        """The chains so far, the latest first, without those of an aside that has just been closed."""
        depth = self.prose.count(")") - self.prose.count("(")
        is_closed = depth > 0 and any("(" in each.before for each in self.found[-_MAX_REASONS:])
        for passage in reversed(self.found):
            if not is_closed or depth <= 0:
                yield passage
            depth += passage.before.count(")") - passage.before.count("(") if depth > 0 else 0

    def _qualify(self, piece: Piece, formula: MathSpan) -> bool:
        """Attach a piece to the chain before, if it says where that holds."""
        goes_on = self.in_conditions and phrases.JOINED.fullmatch(self.prose) and is_simple(piece.tokens)
        trails = phrases.TRAILING.fullmatch(self.prose) and not re.match(r"\W*[.;]|\W*[A-Z]", self.prose)
        self.in_conditions = bool(
            self.found and (goes_on or trails) and not self.found[-1].supposed and self.found[-1].tokens
        )
        self.in_conditions &= not piece.is_aside or piece.follows(r"\forall") or "for" in piece.words.split()
        if self.in_conditions:
            condition = Passage(piece.tokens, piece.tokens[0], inline=formula.inline, in_margin=not formula.inline)
            is_over_reals = (
                texts(piece.tokens[-2:]) == [r"\in", r"\mathbb{R}"] and len(split(piece.tokens, RELATIONS)[1]) == 1
            )
            (self.over_reals if is_over_reals else self.found[-1].conditions).append(condition)
        return self.in_conditions

    def _start(self, piece: Piece, formula: MathSpan, beside: bool) -> None:
        last = self.found[-1] if self.found else None
        sentence = phrases.last_sentence(self.prose)
        if last and last.conditions and re.match(r"\W*then\b", self.prose):  # "..., if a, then b"
            self.found.append(replace(last.conditions.pop(), supposed=True, in_margin=False))
        joined = last is not None and phrases.JOINED.fullmatch(self.prose) and "." not in self.prose
        joined = joined and ("and" in self.prose or is_simple(piece.tokens)) and (formula.inline or beside)
        passage = Passage(list(piece.tokens), piece.tokens[0], inline=formula.inline, aside=piece.is_aside)
        if self.loose and phrases.NAMES_AN_EVENT.search(sentence):
            first, last_token = piece.tokens[0], piece.tokens[-1]
            passage.tokens = [
                *self.loose.tokens,
                *first.spelled(":=", r"\{"),
                *piece.tokens,
                *last_token.spelled(r"\}"),
            ]
        passage.before = self.prose
        since = re.split(r"probability|chance|prob\.|w\.p\.", self.prose)[-1]
        if phrases.SENTENCE_END.search(since) or re.search(r"(^|\} )[A-Z][a-z]", since):
            self._chance = []
        passage.chance = self._chance
        passage.beside = beside and not re.search(r"[a-z]", piece.words)
        passage.backward = bool(phrases.SUFFICES.search(sentence))
        if phrases.REMARKED.search(sentence) or (joined and last and last.aside and last.supposed):
            passage.aside = passage.supposed = True
        elif last and not passage.aside and phrases.EQUIVALENT.search(sentence):
            last.backward, last.announced = True, False
        elif last and phrases.BECAUSE.fullmatch(self.prose):
            last.backward = True
        else:
            self._suppose(passage, sentence, bool(joined))
        self._note_scope(passage, sentence)
        may_announce = not passage.backward and len(split(piece.tokens, RELATIONS)[1]) <= 2
        is_stated = self._layout.announces(formula.opener.order)
        passage.announced = may_announce and (is_stated or bool(phrases.ANNOUNCED.search(sentence)))
        passage.is_reason = bool(phrases.REASON.search(sentence))
        passage.defining = bool(phrases.DEFINED.search(sentence) or (joined and last and last.defining))
        passage.afterthought = bool(re.search(r"\bwhere\b", sentence) or (joined and last and last.afterthought))
        self.found.append(passage)

    def _suppose(self, passage: Passage, sentence: str, joined: bool) -> None:
        last, tokens = self.found[-1] if self.found and self.found[-1].supposed else None, passage.tokens
        self.in_either = "either" in sentence.lower() or (
            self.in_either and not phrases.SENTENCE_END.search(self.prose)
        )
        goes_with_last = last is not None and (
            (joined and "and" in sentence) or (self.in_induction and bool(phrases.RESTATED.fullmatch(self.prose)))
        )
        is_bare_for = re.search(r"\bfor\W*$", sentence, re.I) and len(tokens) < 10  # "for $m_t = 1$"
        is_claim = phrases.FOR_LAST.search(sentence) and not is_simple(tokens) and not is_bare_for  # "for each round"
        passage.supposed = goes_with_last or bool(phrases.SUPPOSED.search(sentence) and not is_claim)
        passage.supposed |= self.in_either and bool(phrases.ALTERNATIVE.search(sentence))
        passage.supposed |= last is not None and sentence.endswith("for some") and is_simple(tokens)
        if passage.inline and _sets_a_number(tokens) and not phrases.INFERRED.search(sentence):
            passage.supposed |= bool(phrases.AN_INSTANCE.search(sentence))
            self.label = passage
            if joined and last and _sets_a_number(last.tokens):
                passage.doubt = "it may be part of the case before it"

    def _note_scope(self, passage: Passage, sentence: str) -> None:
        """What the words say of the suppositions before this passage."""
        self.in_induction |= bool(phrases.INDUCTION.search(self.prose))
        passage.inductive = self.in_induction and passage.supposed and not _sets_a_number(passage.tokens)
        passage.general = bool(phrases.GENERAL.search(self.prose)) or (
            passage.inductive and not is_simple(passage.tokens)
        )
        lead = phrases.last_sentence(re.sub(r"(?<!\.) \\par$", "", self.prose))  # a display may follow a blank line
        passage.otherwise = bool(phrases.OTHERWISE.search(lead) or phrases.DENIES_THE_CASE.search(self.prose))
        passage.rejoins = bool(phrases.REJOINS.search(self.prose)) and not passage.supposed
        passage.universal = bool(phrases.UNIVERSAL.search(sentence)) and not passage.supposed
        goes_on = self.found and self.found[-1].on_a_mistake and not phrases.OTHER_ROUNDS.search(self.prose)
        passage.on_a_mistake = bool(phrases.ON_A_MISTAKE.search(self.prose) or goes_on)
        passage.after_list = bool(phrases.LIST_END.search(self.prose))
        passage.opens_sentence = bool(phrases.SENTENCE_END.search(self.prose))
        passage.follows_remark = bool(phrases.DISMISSES.match(self.prose))


def _hides_relation(piece: Piece) -> bool:
    """Whether brackets or an unknown sign keep a relation from being seen. Such a piece is reported."""
    spelled = texts(piece.tokens)
    depth = list(accumulate(DEPTH.get(text, 0) for text in spelled))
    unknown = any(re.fullmatch(r"\\(n?(leq?|geq?|less|gtr|prec|succ)(eq|q|slant)?)", text) for text in spelled)
    unknown |= any(outside(piece.tokens, (r"\subset", r"\subseteq")))
    is_system = spelled[0] == r"\begin{cases}" and spelled[-1] == r"\end{cases}"
    return unknown or ((depth[-1] > 0 or is_system) and not RELATIONS.isdisjoint(spelled))
