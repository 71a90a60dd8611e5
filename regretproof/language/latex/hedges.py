"""Words that put a formula under a condition, or hold it back, in a sentence that was not read whole.

Their absence shows nothing, so they only ever veto the evidence of a slip.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from itertools import pairwise
from math import inf
from typing import NamedTuple


class HedgeKind(Enum):
    """With the number of later sentences that it may govern."""

    WITHHOLDING = 0
    CONDITION = 3
    SUPPOSITION = inf


class HedgeWord(NamedTuple):
    word: str
    kind: HedgeKind
    place: int  # in its sentence
    is_spent: bool = False  # on the next formula of its sentence, which is weighed as a case
    limit: float = inf  # on its reach, from its place in the sentence

    @property
    def reach(self) -> float:
        return 0 if self.is_spent else min(self.kind.value, self.limit)


class HedgesAround(NamedTuple):
    earlier: list[HedgeWord]  # that still reach a sentence
    beside: list[HedgeWord]  # in the sentences next to it that have no formula


class Hedges(NamedTuple):
    """The doubts that such words put on one formula. Each is empty if there is none."""

    near: str = ""  # from its own sentence, or from one beside it that holds it back
    condition: str = ""  # from a few sentences before
    supposition: str = ""  # from anywhere before


_WITHHOLDING = (
    r"would|might|could|were|should|hop(e|es|ed|ing)|tempt\w*|na[iï]ve\w*|careless\w*|false\w*|untrue|incorrect\w*"
    r"|typos?|myth|fail\w*|conjectur\w*|rough\w*|approx\w*|heuristic\w*|informal\w*|intuiti\w*|ignor\w*"
    r"|neglect\w*|typical\w*|usually|not|cannot|tr(y|ied|ying)|\?"
    r"|up|has|have"  # as in "up to a constant" and "has to". The grammar takes in their other uses
)
_CONDITIONS = (
    r"iff?|when(ever)?|unless|provided|otherwise|else|until|once|either|whether|except|such|example|instance|eg"
    r"|optim\w+|equilibrium|eventually"
)
_SUPPOSITIONS = (
    r"assum(e|es|ed|ing)|suppos\w+|wlog|generality|symmetr\w+|(sub)?cases?|contradict\w+|contrary|absurd|restrict\w*"
    r"|henceforth|throughout|pretend\w*|imagin\w+|simplicity|(re)?scal(e|ed|ing)|homogene\w+|normali[sz](e|ing)"
    r"|re(label|order|number)\w*|sort(ed|ing)?|worst|events?|condition(ed|ing|al|ally)|enough|sufficiently|trivial"
    r"|whp"
)
_PATTERNS = dict(zip(HedgeKind, map(re.compile, (_WITHHOLDING, _CONDITIONS, _SUPPOSITIONS)), strict=True))
# These set a condition only where they open a clause, or come right after a formula.
_PLACES = re.compile(r"on|in|at|for|with(in|out)?|under|along|(in|out)side|after|before|during|given|against|near|away")
_COMMANDS = re.compile(
    r"tak(e|ing)|let(ting)?|fix(ing)?|consider(ing)?|choos(e|ing)|pick(ing)?|set(ting)?|say|keep"
    r"|guess|ask|demand"
)
_SIZES = re.compile(r"(large|small|big|long|short|high)(r|er|ger)?|tiny|huge")  # after such a word, as in "for large"
_OPENS_A_CLAUSE = re.compile(r"[,;:(/F]|and|so|but|then|now|hence|thus|first|next")
_A_COUNT_OR_A_MOVE = re.compile(r"[XLV]|\w+ing")  # "after $M$ blunders" and "after tidying" set no condition
_BEFORE_A_COMMAND = re.compile(r"we|may|can|well|by")


def hedges_in(words: Sequence[str], unread: Collection[int]) -> Iterator[HedgeWord]:
    """`words` are as the grammar of plain sentences takes them, and `unread` are the places that it did not take in.

    It takes in each of these words where it does no harm, as in "in the last step" and "if $x > 0$".
    """
    limit = 1 if "F" in words else inf  # a condition that has its own consequence sets no scene for long
    for place, (before, word) in enumerate(pairwise([",", *words])):
        if place not in unread and not (unread and word == "trivial"):
            continue
        kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(word)), None)
        after = "".join(words[place + 1 : place + 2])
        is_a_place = bool(_PLACES.fullmatch(word) and _OPENS_A_CLAUSE.fullmatch(before))
        is_a_place &= not (word == "after" and _A_COUNT_OR_A_MOVE.fullmatch(after))
        if word == "wrong" and not after.isalpha():  # said of a formula, and not of a round
            kind = HedgeKind.WITHHOLDING
        if _COMMANDS.fullmatch(word) and (_OPENS_A_CLAUSE.fullmatch(before) or _BEFORE_A_COMMAND.fullmatch(before)):
            yield HedgeWord(word, HedgeKind.CONDITION, place, is_spent=not {"F", "S"}.isdisjoint(words[place:]))
        elif is_a_place or (_SIZES.fullmatch(word) and (_PLACES.fullmatch(before) or before in ("as", "very"))):
            yield HedgeWord(word, HedgeKind.CONDITION, place, limit=limit)
        elif kind is HedgeKind.CONDITION:  # in the middle of a clause, it is about that clause alone
            yield HedgeWord(word, kind, place, limit=limit if _OPENS_A_CLAUSE.fullmatch(before) else 0)
        elif kind:
            yield HedgeWord(word, kind, place, is_spent=kind is HedgeKind.SUPPOSITION and "S" in words[place:])


def surroundings(place: int, found: Sequence[Sequence[HedgeWord]], beside: Collection[int]) -> HedgesAround:
    """Of the sentence at this place, given the words of each. `beside` are those next to it that have no formula."""
    earlier = [each for at in range(place) for each in found[at] if place - at <= each.reach]
    return HedgesAround(earlier, [each for at in beside for each in found[at]])


def hedges_on(own: Sequence[HedgeWord], start: int, end: int, around: HedgesAround) -> Hedges:
    """For a formula whose sentence has these words, and has its neighbouring formulas at `start` and `end`."""
    own = [each for each in own if each.place > start or not each.is_spent]
    near = [each for each in own if each.place < end]
    near += [each for each in around.beside if each.kind is HedgeKind.WITHHOLDING]
    others = [*around.earlier, *around.beside, *own]
    distant = [[each for each in others if each.kind is kind] for kind in (HedgeKind.CONDITION, HedgeKind.SUPPOSITION)]
    return Hedges(*[f"the word {words[-1].word!r} may limit it" if words else "" for words in (near, *distant)])
