"""A document's chains in order, each with the part that the words around it give it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile

from prover.errors import InputError
from prover.latex.cursor import DEPTH, Tokens, split, texts
from prover.latex.document import Formula, formulas
from prover.latex.hedges import Hedges
from prover.latex.ranges import is_index_list
from prover.latex.rows import Piece, pieces
from prover.latex.tidy import RELATIONS, tidy
from prover.latex.tokens import Token


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


_FOR = r"for( (all|every|each|any))?( (real|integer|round|expert|number|index)s?)?"
_TRAILING = _cue(
    rf"\W*((which |that |this )?(is )?(holds?|valid|true) )?({_FOR}|if|when(ever)?|provided( that)?|as long as)\W*"
)
_SUPPOSED = _cue(
    r"\b(suppos|assum)(e|ing)\b((?!\b(then|so|get)\b)[^,]*|, [^,]*,( that)?)$|^\W*case( \w+)?\W*$"
    rf"|\b(if|when(ever)?|the case( where| that)?|{_FOR}|fix( \w+)*)[ (]*$"
)
_ANNOUNCED = _cue(
    r"((?<!wanted )(?<!needed )\b(to|will|shall|we|us|must|now|first|'ll) (show|prove|claim)|\bwts)"
    r"( that| the \w+)?\W*$|^\W*((theorem|lemma|claim|goal|want)( \w+)?\W*$|(show|prove) that\b)"
)
_FOR_LAST = _cue(rf"\b{_FOR}\W*$")
_EQUIVALENT = _cue(r"\b(iff|if and only if|equivalent to|suffices|enough to)\b")
_BECAUSE = re.compile(r"\W*(since|because|as|which follows from)\W*")
_REMARKED = _cue(r"\b(equality|tight)\b.*\b(iff?|when|at|for)\W*$")
_DEFINED = _cue(
    r"\b(let(ting)?|defin(e|ing)|set(ting)?|put(ting)?|writ(e|ing)|denot(e|ing)|tak(e|ing)|with|where|at)\b"
)
_DOUBTED = _cue(
    r"(\bnot|n't) (true|hold|have|the case|say|conclude)|\b(false|wrong|contradict\w*|exists?|for some|there is an?|"
    r"either(?! case| way)|unless|would|until|derivative|m(in|ax)imi[sz]ed|attained|cases)\b(?<!both cases)|^\W*or\W*$"
)
_AN_INSTANCE = _cue(r"\b(base|basis|case|at|example|instance|e\.g|check|say|try)\b")
_AS_A_LABEL = re.compile(r"[ )}*]*(:|\]|(gives|yields)\b)")
_INFERRED = _cue(r"\b(so|hence|thus|then|therefore|get|gives|have|since|because|follows|must)\b\W*$")
_GENERAL = _cue(
    r"\b(inducti(ve|on) (step|hypothesis|case)|(for|in) the step|step\W*:|in general|general case"
    r"|(suppose|assume)\b[^.]*\b(holds|true))"
)
_OTHERWISE = _cue(r"\b(otherwise|else)\b")
_JOINED = _cue(r"\W*(and)?\W*")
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
    opens_sentence: bool = False
    doubt: str = ""  # why the words may not assert it as it stands
    index_doubt: str = ""  # likewise, if it has a free index


def passages(text: str, names: Collection[str]) -> list[Passage]:
    """`names` are the declared symbols, which are no prose when set in `\\text`."""
    builder = _Builder(set(names))
    for formula in formulas(text):
        builder.add(formula)
    # What no proof follows is meant as the proof, unless it is all that the text has.
    for passage in takewhile(lambda each: each.announced, reversed(builder.found)):
        passage.announced = len(builder.found) == 1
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
        self.prose = ""  # since the last chain
        self.loose: Piece | None = None  # a term without a relation, if it is the last mathematics met
        self.in_conditions = False
        self.hedges = Hedges()
        self.label: Passage | None = None  # `n = 1`, if the words after it may make it the name of a case

    def add(self, formula: Formula) -> None:
        if self.label and not self.prose.strip() and _AS_A_LABEL.match(formula.prose):
            self.label.supposed = True
        if self.loose and len(self.loose.tokens) < 8 and self.loose.tokens[0].text.lstrip("\\") not in self.names:
            self.hedges.describe(self.loose.tokens, formula.prose)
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
            if not piece.has_relation and not _hides_relation(piece):
                self.loose, self.prose = piece, f"{self.prose} X"
                continue
            if not self._continue(piece, formula) and not self._qualify(piece, formula):
                self._start(piece, formula, beside=place > 0 and not piece.follows(r"\\"))
            self.loose, self.prose = None, ""
        self.prose += f" {rest}"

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
        goes_on = self.in_conditions and _JOINED.fullmatch(self.prose) and is_simple(piece.tokens)
        trails = _TRAILING.fullmatch(self.prose) and not re.match(r"\W*[.;]|\W*[A-Z]", self.prose)
        self.in_conditions = bool(self.found and (goes_on or trails) and not self.found[-1].supposed)
        self.in_conditions &= not piece.is_aside or piece.follows(r"\forall") or "for" in piece.words.split()
        if self.in_conditions:
            self.found[-1].conditions.append(Passage(piece.tokens, piece.tokens[0], inline=formula.inline))
        return self.in_conditions

    def _start(self, piece: Piece, formula: Formula, beside: bool) -> None:
        last = self.found[-1] if self.found else None
        sentence = re.split(r"(?<![A-Z]\.[a-z])[.!?] (?=.*[a-zA-Z]{2})|\\par|\\begin\{proof\}", self.prose)[-1]
        sentence = re.sub(r"\\[A-Za-z]+|[{}*]", " ", sentence).strip()
        if last and last.conditions and re.match(r"\W*then\b", self.prose):  # "..., if a, then b"
            self.found.append(replace(last.conditions.pop(), supposed=True))
        joined = last is not None and _JOINED.fullmatch(self.prose) and "." not in self.prose
        joined = joined and ("and" in self.prose or is_simple(piece.tokens)) and (formula.inline or beside)
        passage = Passage(list(piece.tokens), piece.tokens[0], inline=formula.inline, aside=piece.is_aside)
        passage.beside = beside and not re.search(r"[a-z]", piece.words)
        passage.backward = bool(re.search(r"\b(suffices|enough to)\b", sentence))
        passage.aside |= bool(_REMARKED.search(sentence))
        if last and not passage.aside and _EQUIVALENT.search(sentence):
            last.backward, last.announced = True, False
        elif last and _BECAUSE.fullmatch(self.prose):
            last.backward = True
        else:
            goes_with_last = bool(joined and last and last.supposed and "and" in sentence)
            is_claim = _FOR_LAST.search(sentence) and not is_simple(piece.tokens)  # "for each round $W_t < 1$"
            if re.search(r"\bfor\W*$", sentence, re.I) and len(piece.tokens) < 10:  # "for $m_t = 1$"
                is_claim = False
            passage.supposed = goes_with_last or bool(_SUPPOSED.search(sentence) and not is_claim)
            if formula.inline and _sets_a_number(piece.tokens) and not _INFERRED.search(sentence):
                passage.supposed |= bool(_AN_INSTANCE.search(sentence))
                self.label = passage
                if joined and last and last.supposed and _sets_a_number(last.tokens):
                    passage.doubt = "it may be part of the case before it"
        passage.general = bool(_GENERAL.search(self.prose))
        passage.opens_sentence = bool(re.search(r"[.!?](?!\w)|\\par|\\item", self.prose))
        self.hedges.read(self.prose, passage.supposed)
        may_announce = not passage.backward and len(split(piece.tokens, RELATIONS)[1]) <= 2
        passage.announced = may_announce and (formula.claimed or bool(_ANNOUNCED.search(sentence)))
        passage.otherwise = bool(_OTHERWISE.search(sentence))
        passage.defining = bool(_DEFINED.search(sentence) or (joined and last and last.defining))
        passage.afterthought = bool(re.search(r"\bwhere\b", sentence) or (joined and last and last.afterthought))
        if doubt := _DOUBTED.search(sentence):
            passage.doubt = f"after {doubt[0]!r} it may not be asserted"
        passage.doubt = passage.doubt or self.hedges.doubt(piece.tokens)
        passage.index_doubt = self.hedges.index_doubt
        self.found.append(passage)


def _hides_relation(piece: Piece) -> bool:
    """Whether brackets or an unknown sign keep a relation from being seen. Such a piece is reported."""
    spelled = texts(piece.tokens)
    depth = list(accumulate(DEPTH.get(text, 0) for text in spelled))
    unknown = any(re.fullmatch(r"\\(n?(leq?|geq?|less|gtr|prec|succ)(eq|q|slant)?)", text) for text in spelled)
    is_system = spelled[0] == r"\begin{cases}" and spelled[-1] == r"\end{cases}"
    return unknown or ((depth[-1] > 0 or is_system) and not RELATIONS.isdisjoint(spelled))
