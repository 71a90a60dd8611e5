"""A document's chains in order, each with the part that the words around it give it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile

from regretproof.errors import InputError
from regretproof.language.latex import cues, worded
from regretproof.language.latex.cursor import DEPTH, Tokens, split, texts
from regretproof.language.latex.document import Formula, formulas
from regretproof.language.latex.hedges import Hedges
from regretproof.language.latex.ranges import is_index_list
from regretproof.language.latex.rows import Piece, pieces
from regretproof.language.latex.tidy import RELATIONS, tidy
from regretproof.language.latex.tokens import Token, source

_MAX_PROSE = 400  # the characters before a formula in which cues are sought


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
    after_list: bool = False
    opens_sentence: bool = False
    follows_remark: bool = False  # the sentence before went on in words: "for $n = 1$ this is trivial."
    in_margin: bool = False  # a condition set in a display
    is_reason: bool = False  # "since ..."
    worded: bool = False  # its relation is put in words
    is_sample: bool = False  # it shows the pattern of a chain that goes on with dots
    doubt: str = ""  # why the words may not assert it as it stands
    index_doubt: str = ""  # likewise, if it has a free index

    def ends_use(self, is_used: bool) -> bool:
        """Whether the sentence that first uses an instance such as `n = 1` is over."""
        return self.follows_remark or (self.opens_sentence and is_used)


def passages(text: str, names: Collection[str]) -> list[Passage]:
    """`names` are the declared symbols, which are no prose when set in `\\text`."""
    builder = _Builder(set(names))
    for formula in formulas(text):
        builder.add(formula)
    # What no proof follows is meant as the proof, unless it is all that the text has.
    for passage in takewhile(lambda each: each.announced, reversed(builder.found)):
        passage.announced = len(builder.found) == 1
    for place, passage in reversed(builder.worded):
        builder.found.insert(place, passage)
    return builder.found


def is_simple(tokens: Tokens) -> bool:
    """Whether a chain only bounds a letter, as a condition does."""
    sides = [[token for token in side if token.text != "|"] for side in split(tokens, RELATIONS)[0]]
    return len(tokens) < 25 and any(map(is_index_list, sides))


def _sets_a_number(tokens: Tokens) -> bool:
    """`n = 1` or `y = -1`."""
    return bool(re.fullmatch(r"(\\[a-zA-Z]+|[a-zA-Z])=[-+]?(\\frac)?[\d./{}]+", "".join(texts(tokens))))


class _Builder:
    def __init__(self, names: set[str]) -> None:
        self.names = names
        self.found: list[Passage] = []
        self.worded: list[tuple[int, Passage]] = []  # each with its place among those found
        self.prose = ""  # since the last chain
        self.in_induction = self.in_either = False
        self.loose: Piece | None = None  # a term without a relation, if it is the last mathematics met
        self.in_conditions = False
        self.hedges = Hedges()
        self.label: Passage | None = None  # `n = 1`, if the words after it may make it the name of a case

    def add(self, formula: Formula) -> None:
        if self.label and not self.prose.strip() and cues.AS_A_LABEL.match(formula.prose):
            self.label.supposed = True
        if self.loose and len(self.loose.tokens) < 8 and self.loose.tokens[0].text.lstrip("\\") not in self.names:
            self.hedges.describe(self.loose.tokens, formula.prose)
            after = formula.prose + (source(formula.tokens) if re.search(r"(with|that)$", formula.prose) else "")
            self._add_worded(worded.picked(self.loose.tokens, self.prose, after, self.names))
        self.label = None
        self.prose += f" {formula.prose}"
        try:
            if formula.fault:
                raise formula.opener.error(formula.fault)
            tokens = tidy(formula.tokens, formula.opener)
        except InputError as error:
            self.found.append(Passage([], formula.opener, fault=str(error)))
            self.prose = ""
            return
        found, rest = pieces(tokens, self.names, "multline" in formula.opener.text)
        for place, piece in enumerate(found):
            self.prose = " ".join(f"{self.prose[-_MAX_PROSE:]} {piece.words}".split())
            if not self.prose and self.found and not RELATIONS.isdisjoint(texts(self.found[-1].tokens[-1:])):
                self.found[-1].tokens += piece.tokens  # $a \le$ $b$
                continue
            if worded.may_link(self.prose) and not (piece.goes_on or piece.is_aside or formula.claimed):
                self._link_in_words(piece)
            if not piece.has_relation and not _hides_relation(piece):
                self.loose, self.prose = piece, f"{self.prose} X"
                continue
            if not self._continue(piece, formula) and not self._qualify(piece, formula):
                self._start(piece, formula, beside=place > 0 and not piece.follows(r"\\"))
            self.loose, self.prose = None, ""
        self.prose += f" {rest}"

    def _link_in_words(self, piece: Piece) -> None:
        before = self.worded[-1][1] if self.worded and self.worded[-1][0] == len(self.found) else None
        chains = [before] if before else [each for each in self.found[-3:] if not (each.aside or each.beside)]
        term, right = self.loose.tokens if self.loose else None, split(piece.tokens, RELATIONS)[0][0]
        # "This" may point past a reason that was given in between.
        ends = [split(chain.tokens, RELATIONS)[0][-1] for chain in chains[-2:]] or [[]]
        links = [worded.linked(cues.last_sentence(self.prose), term, end, right) for end in reversed(ends)]
        for tokens in links if self.found and self.found[-1].is_reason and links[0] != links[-1] else links[:1]:
            self._add_worded(tokens)

    def _add_worded(self, tokens: list[Token]) -> None:
        if tokens:
            self.worded.append((len(self.found), Passage(tokens, tokens[0], inline=True, worded=True)))

    def _continue(self, piece: Piece, formula: Formula) -> bool:
        """Join a piece to the chain that it goes on with, if there is one."""
        if not piece.goes_on:
            return False
        if self.loose and re.search(r"X( is| are)?$", self.prose):
            piece.tokens[:0] = self.loose.tokens
            return False
        chains = [p for p in self.found if p.tokens and not (p.beside or p.aside) and (formula.inline or not p.inline)]
        if not chains:
            return False
        if formula.inline and re.search(r"[a-z]", self.prose):
            sign = f"the {piece.tokens[0].text} on line {formula.opener.line}"
            chains[-1].doubt = f"the words leave open what {sign} is about"
        chains[-1].tokens += piece.tokens
        return True

    def _qualify(self, piece: Piece, formula: Formula) -> bool:
        """Attach a piece to the chain before, if it says where that holds."""
        goes_on = self.in_conditions and cues.JOINED.fullmatch(self.prose) and is_simple(piece.tokens)
        trails = cues.TRAILING.fullmatch(self.prose) and not re.match(r"\W*[.;]|\W*[A-Z]", self.prose)
        self.in_conditions = bool(self.found and (goes_on or trails) and not self.found[-1].supposed)
        self.in_conditions &= not piece.is_aside or piece.follows(r"\forall") or "for" in piece.words.split()
        if self.in_conditions and texts(piece.tokens[-2:]) != [r"\in", r"\mathbb{R}"]:
            self.found[-1].conditions.append(
                Passage(piece.tokens, piece.tokens[0], inline=formula.inline, in_margin=not formula.inline)
            )
        return self.in_conditions

    def _start(self, piece: Piece, formula: Formula, beside: bool) -> None:
        last = self.found[-1] if self.found else None
        sentence = cues.last_sentence(self.prose)
        if last and last.conditions and re.match(r"\W*then\b", self.prose):  # "..., if a, then b"
            self.found.append(replace(last.conditions.pop(), supposed=True, in_margin=False))
        joined = last is not None and cues.JOINED.fullmatch(self.prose) and "." not in self.prose
        joined = joined and ("and" in self.prose or is_simple(piece.tokens)) and (formula.inline or beside)
        passage = Passage(list(piece.tokens), piece.tokens[0], inline=formula.inline, aside=piece.is_aside)
        passage.beside = beside and not re.search(r"[a-z]", piece.words)
        passage.backward = bool(cues.SUFFICES.search(sentence))
        passage.aside |= bool(cues.REMARKED.search(sentence))
        if last and not passage.aside and cues.EQUIVALENT.search(sentence):
            last.backward, last.announced = True, False
        elif last and cues.BECAUSE.fullmatch(self.prose):
            last.backward = True
        else:
            self._suppose(passage, sentence, bool(joined))
        self._note_scope(passage, sentence)
        self.hedges.read(self.prose, passage.supposed)
        may_announce = not passage.backward and len(split(piece.tokens, RELATIONS)[1]) <= 2
        passage.announced = may_announce and (formula.claimed or bool(cues.ANNOUNCED.search(sentence)))
        passage.is_reason = bool(cues.REASON.search(sentence))
        passage.defining = bool(cues.DEFINED.search(sentence) or (joined and last and last.defining))
        passage.afterthought = bool(re.search(r"\bwhere\b", sentence) or (joined and last and last.afterthought))
        if doubt := cues.DOUBTED.search(sentence):
            passage.doubt = f"after {doubt[0]!r} it may not be asserted"
        passage.doubt = passage.doubt or self.hedges.doubt(piece.tokens)
        passage.index_doubt = self.hedges.index_doubt
        self.found.append(passage)

    def _suppose(self, passage: Passage, sentence: str, joined: bool) -> None:
        last, tokens = self.found[-1] if self.found and self.found[-1].supposed else None, passage.tokens
        self.in_either = "either" in sentence.lower() or (self.in_either and not cues.SENTENCE_END.search(self.prose))
        goes_with_last = last is not None and (
            (joined and "and" in sentence) or (self.in_induction and bool(cues.RESTATED.fullmatch(self.prose)))
        )
        is_bare_for = re.search(r"\bfor\W*$", sentence, re.I) and len(tokens) < 10  # "for $m_t = 1$"
        is_claim = cues.FOR_LAST.search(sentence) and not is_simple(tokens) and not is_bare_for  # "for each round"
        passage.supposed = goes_with_last or bool(cues.SUPPOSED.search(sentence) and not is_claim)
        passage.supposed |= self.in_either and bool(cues.ALTERNATIVE.search(sentence))
        passage.supposed |= last is not None and sentence.endswith("for some") and is_simple(tokens)
        if passage.inline and _sets_a_number(tokens) and not cues.INFERRED.search(sentence):
            passage.supposed |= bool(cues.AN_INSTANCE.search(sentence))
            self.label = passage
            if joined and last and _sets_a_number(last.tokens):
                passage.doubt = "it may be part of the case before it"

    def _note_scope(self, passage: Passage, sentence: str) -> None:
        """What the words say of the suppositions before this passage."""
        self.in_induction |= bool(cues.INDUCTION.search(self.prose))
        passage.inductive = self.in_induction and passage.supposed and not _sets_a_number(passage.tokens)
        passage.general = bool(cues.GENERAL.search(self.prose)) or (passage.inductive and not is_simple(passage.tokens))
        passage.otherwise = bool(cues.OTHERWISE.search(sentence))
        passage.rejoins = bool(cues.REJOINS.search(self.prose)) and not passage.supposed
        passage.universal = bool(cues.UNIVERSAL.search(sentence)) and not passage.supposed
        passage.after_list = bool(cues.LIST_END.search(self.prose))
        passage.opens_sentence = bool(cues.SENTENCE_END.search(self.prose))
        passage.follows_remark = bool(cues.DISMISSES.match(self.prose))


def _hides_relation(piece: Piece) -> bool:
    """Whether brackets or an unknown sign keep a relation from being seen. Such a piece is reported."""
    spelled = texts(piece.tokens)
    depth = list(accumulate(DEPTH.get(text, 0) for text in spelled))
    unknown = any(re.fullmatch(r"\\(n?(leq?|geq?|less|gtr|prec|succ)(eq|q|slant)?)", text) for text in spelled)
    is_system = spelled[0] == r"\begin{cases}" and spelled[-1] == r"\end{cases}"
    return unknown or ((depth[-1] > 0 or is_system) and not RELATIONS.isdisjoint(spelled))
