"""The grammar of plain sentences: those that cannot put a condition on a formula without our reading it.

A sentence is plain if it is, from end to end, a row of the phrases below. Nothing lists what is forbidden. A word
that can limit a claim ("for", "where", "take", "positive", "not") is in no class that may stand alone, so it passes
only inside a phrase in which it does no harm.

A phrase is a regular expression over words. `a/b` is either word in any of its forms, `<part>` is any word of that
class of `vocabulary`, and ANY is any word at all. F is a formula, S a supposition and C a condition that were read,
L a new letter, V a number or a set, and X any other term. NAME is an unknown word with a capital, and NOTE is
one in the margin of a calculation.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from functools import cache
from typing import NamedTuple

from regretproof.language.latex.vocabulary import features

NAME, NOTE = "NAME", "NOTE"
_STOPS = {",": "COMMA", ";": "COMMA", ":": "COLON", "(": "OPEN", ")": "CLOSE", "/": "ROW", "⇒": "ARROW"}
_MAX_WORDS = 600  # of a plain sentence, with the rows of its displays

_THING = "<part>/<noun>/<document>/<person>"
_SUBJECT = f"<determiner>/<adjective>/{_THING}/X/L/it/they/of/and"
_OF_THE_PROOF = (
    "the/this/these/both/each/every/all/our/its <adjective>/<person>/given/NAME/s{0,3} <noun>? <part>/<document>"
    " | <person>/NAME s? <part> | class/lecture/part/step/line/lemma/theorem/eq/eqn/<document>"
)
_LABEL = "OPEN COMMA? V/L/X/a/i/<numeral> CLOSE"
_BE = "is/are/remain/stay <link>/all/both/strictly?"
_SIGNED = "non? <sign>"
_DOING = "<operation>/take/rearrange/regroup/group/move/bring"
_SO = "so/hence/thus/therefore"
_SETTING = "let/take/set/put/choose/pick/select/define/denote/write/fix/consider"
_AN_INDEX = "round/time/step/expert/index/coordinate/iteration"

# The first phrase that fits is taken. One that ends in (?= ...) only admits its first words, and the rest is read on.
_PLAIN = (
    # Headings and references.
    f"^ (?= ANY{{0,6}} <document> ) {_THING}/<adjective>/NAME/V/L/COMMA/COLON/OPEN/CLOSE/of/and/set+ $",
    f"{_LABEL} | ^ COMMA? V/a/i/<numeral> ( CLOSE | $ )",
    f"<document>/lemma/theorem/thm/claim/corollary/proposition/step/line/part/lecture/page/eq/eqn/equation"
    f" ( V | {_LABEL} )",
    "by/use/apply/via/from the? NAME+ | NAME+ s? (?= <part>/<person>/give/yield/imply )",
    # What leads up to a formula that is read as a supposition, a condition or a definition.
    "if/when/whenever/suppose/assume/case/base/basis/for/provided/either/or/at/in/over/where/with/fix/as/let"
    " V/long/as/that/first/now/next/also/instead/we/have/the/all/every/each/any/some/real/integer/round/case/where"
    "/for/inductively/by/induction/OPEN/COLON{0,8} (?= S/C )",
    f"{_SETTING} now/again/us/in? (?= COLON/COMMA/ROW? F )",
    "with/where/for/at/given/from/of/to/into/in/while/whereas/iff/that (?= ROW? F ) | if and only if (?= F )",
    "let/define/write L be/denote/as/for/to (?: (?! F/S/C/COMMA/COLON/and/so ) ANY )* | let X be/denote"
    " (?= the <adjective>* <noun>/<part> (?! <extreme>/<event> ) ) | let X be a/any? arbitrary? real | let us/s",
    f"fix/consider a/an/any? arbitrary? {_AN_INDEX}? L (?= $ | COMMA/COLON/and )",
    "with/and? equality hold? if/iff/and/only/exactly/when/at/for+ V ( and V )*",
    # Every value, which is how a free letter is read in any case.
    f"for/in/at/on/over all/each/every/any ( fixed/real/integer? {_AN_INDEX}/number? L/X | {_AN_INDEX}/real+ )",
    f"in/at/on/for/after {_AN_INDEX} L | after X rounds/steps/mistakes | any/all/every/each real",
    # Facts in words, which are claimed and not supposed.
    f"since/because/as/that {_SUBJECT}{{1,8}} ( {_BE} <shape> and {_SUBJECT}{{1,4}} )? {_BE} {_SIGNED}",
    f"{_THING}/they/both/all are <link>/all/both/strictly? {_SIGNED} | X {_BE} {_SIGNED}",
    f"{_THING}/it {_BE} {_SIGNED} (?= COMMA? and? {_SO} | ROW/CLOSE )",
    f"X COMMA which {_BE} {_SIGNED}",
    f"{_BE} non? <shape> ( and non? <shape> )? ( in X/L )? | a/an/the non? <shape> (?= function )",
    f"by/of/drop/add/discard a/the? {_SIGNED} (?= number/quantity/factor/constant/term/weight ) | non negativity",
    "never/not/cannot be? negative/increase/decrease/exceed/hard/difficult | can? only <behaviour>",
    "leave/keep only (?= the <adjective> )",
    "do/does not depend/change/increase/decrease/exceed/affect on? | independent of",
    "( at most/least | no? more/less/larger/smaller/greater/bigger than ( or equal to )?"
    " | is/are? equal to | equals | exceed )"
    " ( V | one (?! <noun>/<part>/of ) | the/its <extreme>/largest/smallest )?",
    "by V | by the/its <extreme>",
    "lie above/below (?= its/the tangent/chord ) chord? | sum/add up? to V/one",
    "( since/because/as/that the/all/each? <noun> lie/is | <noun> lie/are ) in ( V | the unit interval )",
    "number of mistakes/errors | mistake bound | X mistakes/errors | make (?= at most )",
    # What is done to a formula.
    "take the? natural? (?= log/logarithm/ln/square/reciprocal/exponential/expectation/sum/product/average )",
    "take the? root",
    "square root | the/of? <extreme> (?= is at/bounded | of/over/exceed ) | of the? <extreme> | reindex (?= the sum )",
    "take the <extreme> over | put (?= ( <determiner>/<adjective>/<part>/it/them ){0,3} together ) | base V/L/X?",
    "plug/substitute it/this/these/back{0,2} in | change of base | solve this/it? for X/L | throw away | all but one",
    "add/subtract/multiply/divide/factor/power/pull out/of? V | sum ( over L )? from V/X/L to V/X/L",
    "split/swap/exchange/interchange/keep/flip/reverse the/two{0,2} (?= sum/summation/product/fraction/inequality )",
    "swap/exchange/interchange the order of (?= the? sum/summation ) | keep/flip/reverse/preserve the (?= direction )",
    "combine/compare/together/start/begin/left/end/up/chain this/it/these/them/that? with",
    f"can/may (?= <link>/be{{0,2}} {_DOING}/conclude/deduce/see/throw/put ) | be (?= <operation> )",
    f"want/need/wish/aim/remain/suffice/enough/goal is/only? to (?= upper/lower? {_DOING} )",
    f"if (?= we now/then? {_DOING} ) | when (?= {_DOING} )",
    f"after/upon (?= some/a/little{{0,2}} {_DOING}/<part> )",
    f"some/more (?= <adjective>? algebra/arithmetic/{_DOING}/rearrangement/simplification/manipulation )",
    "one (?= can/<inference> ) | do (?= the algebra ) | look at (?= the ) | work out | set up",
    # Stock phrases.
    "as/which/what is/was/we{0,2} required/claimed/desired/wanted/needed/promised (?! ANY{0,2} F )",
    "as follows/before/above/usual/well | see above | given/hypothesis (?= CLOSE/ROW )",
    "is what we wanted/needed | the required/wanted/needed | so that (?= F ) | that is | fact that | due/thanks to",
    "in other words | in particular/total/turn/fact/short/summary/conclusion/addition/general | of course",
    "all in all | with this/these (?= COMMA ) | to one side | top and bottom",
    "on the? one/other hand",
    "for the other/reverse/opposite direction/side | all the way | step by step | term by term",
    "or COMMA? equivalently | there (?= are at )",
    "formula for | the/is/are given | the above | from/shown/proved/bound/inequality/line/display above/below",
    "by/from/use the/our? induction/inductive? assumption/hypothesis | induction/inductive hypothesis",
    "induction on X/L",
    "with/for/by/use/plug/substitute this/our/the/that choice/value of? | choice of",
    # A word that could open a condition, where it only points at a place in the proof.
    f"in/on/at/for/with/inside/under (?= {_OF_THE_PROOF} | the left/right (?! <noun> ) | {_LABEL} )",
    "in/on/with (?= the <adjective>/weighted{0,2} regret/weight/loss/majority (?! <noun> ) )",
    f"where (?= we/L/in/by | {_LABEL} | X is/denote the | the <adjective>* step/inequality/line/equality )",
    "first/second/third/last/final equality | as (?= <determiner>/X/L/F/it/they/we/in/<part>/<noun>/<inference> )",
    # Single words. A clause that narrows a noun, as in "the terms that are small", is not among them.
    f"{_THING}/X/it/they <link>? <behaviour>",
    f"(?! step size ) {_THING} (?! that/which/who/whose (?! we/F ) )",
    "(?! have/has to | have/has the/a? same/common/constant | of the same"
    " | up to a/some? constant/constants/factor/factors/lower/log/logarithmic/sign )"
    " <link>/<determiner>/<adjective>/<inference>/<operation>/that/which/of/from/to/into/via/over/by",
    f"is/are (?! to (?! {_DOING} ) | the same (?! <noun>/<part>/as ) )",
    "rearrange/regroup/group/move/bring (?! <determiner>/<adjective>{0,2} <noun> ) | reduce (?= to the/X )",
    "F/S/C/X/L/COMMA/COLON/OPEN/CLOSE/ROW | ARROW (?! X/L/V )",
)
# These are plain once a supposition has been read, since its scope is then followed.
_AMONG_CASES = (
    "in? this/that/both/either/each/all/any/the two? case (?! V/where ) | either way | otherwise | else",
    "suppose/assume that? ( the <part> | it | this ) ( hold | is true ) ( for some? L/X )?",
)
_AFTER_AN_INSTANCE = ("for larger/bigger/general value/X/L",)
_ABOUT_SOME_INDICES = (
    "one/a/an/this/that (?= <adjective>? expert/round/index/coordinate/entry/term (?! is/by ) )",
    "first/last/final (?= round/expert/iteration/entry/coordinate/weight ) | in/at/for/after (?= the first step/term )",
    "a/an/each/every update | X times (?! COMMA? give/yield/we )",
    "NOTE | best (?= <adjective>? expert/action/arm/loss/one ) | keep only",
)
_ABOUT_AN_EVENT = ("<event>",)
_ABOUT_A_PARAMETER = ("rate/parameter | step size",)
_DEMANDS = (
    "(?! equality hold? in/throughout ) <demand>",  # that one states a fact, which later formulas may use
    "set (?= the derivative/gradient ) | is/have/has to | to/is zero/V",
    "are equal | is/are the same | best",
)


class Caveat(Enum):
    """What a plain sentence may still leave open about a formula."""

    SOME_INDICES = "it may be meant for some indices or cases only"
    EVENT = "it may hold only in some rounds"
    PARAMETER = "it may be an equation or a bound for the parameter to meet"
    DEMAND = "it may be a wish or an equation to solve"


class Supposed(NamedTuple):
    """What has been read as supposed so far."""

    anything: bool = False
    an_instance: bool = False  # `n = 0`, in the last supposition


class Parse(NamedTuple):
    unread: list[int]  # the places of the words that no phrase takes in. A plain sentence has none
    caveats: dict[Caveat, int]  # each with the place of the word that calls for it


def _compiled(phrase: str) -> str:
    """As a pattern over words that are spelled `|feature|feature| `."""

    def one_word(found: re.Match[str]) -> str:
        return r"(?:\S++ )" if found[0] == "ANY" else rf"(?:(?>\S*?\|(?:{found[0].replace('/', '|')})\|)\S*+ )"

    parts = [re.sub(r"[A-Za-z<][A-Za-z<>/]*", one_word, part) for part in phrase.split()]
    return "".join(parts)


@cache
def _grammar(supposed: Supposed) -> re.Pattern[str]:
    among_cases = _AMONG_CASES if supposed.anything else ()
    after_an_instance = _AFTER_AN_INSTANCE if supposed.an_instance else ()
    rows = {
        Caveat.SOME_INDICES.name: _ABOUT_SOME_INDICES,
        "PLAIN": (*among_cases, *after_an_instance, *_PLAIN),
        Caveat.EVENT.name: _ABOUT_AN_EVENT,
        Caveat.PARAMETER.name: _ABOUT_A_PARAMETER,
        Caveat.DEMAND.name: _DEMANDS,
    }
    return re.compile("|".join(f"(?P<{name}>{'|'.join(map(_compiled, row))})" for name, row in rows.items()))


def parse(words: Sequence[str], supposed: Supposed) -> Parse:
    """`words` are in small letters, but for those that stand for something else."""
    if len(words) > _MAX_WORDS:
        return Parse(list(range(len(words))), {})
    spelled = "".join(f"|{'|'.join(features(_STOPS.get(word, word)))}| " for word in words)
    caveats: dict[Caveat, int] = {}
    position, place, unread = 0, 0, list[int]()
    while position < len(spelled):
        phrase = _grammar(supposed).match(spelled, position)
        if not phrase:
            unread.append(place)
            position, place = spelled.index(" ", position) + 1, place + 1
            continue
        if phrase.lastgroup and phrase.lastgroup in Caveat.__members__:
            caveats.setdefault(Caveat[phrase.lastgroup], place)
        position, place = phrase.end(), place + phrase[0].count(" ")
    return Parse(unread, caveats)
