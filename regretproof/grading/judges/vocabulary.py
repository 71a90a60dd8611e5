"""The words that are known to leave a short answer standing. Any other word beside it may take it back.

What follows a value has the fewest words, since that is where a writer moves on to another. So a word that can choose,
demand, deny, compare or scale is known there only within a phrase that is about the value itself.
"""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    before: frozenset[str]  # words that may lead up to the value
    after: frozenset[str]  # words that may follow it
    phrases: re.Pattern[str]  # that may stand on either side, though their words alone may not


def _inflected(*lists: str) -> frozenset[str]:
    forms = set()
    for word in " ".join(lists).split():
        stem = word.removesuffix("e")
        forms |= {word, f"{word}s", f"{word}ly", f"{stem}es", f"{stem}ed", f"{stem}ing", f"{word}{word[-1]}ing"}
    return frozenset(forms | {form.replace("is", "iz") for form in forms})


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b".replace(" ", r"\s+"), re.IGNORECASE)


_CONCLUDING = "so hence thus therefore consequently also donc daher 所以 因此 故"
_CHOOSING = "take choose pick set put let answer wähle wählen setze prenons posons tomamos elegimos 取 令 答案"
# These make a value the writer's own, whatever working came before.
COMMITTING = frozenset(f"{_CONCLUDING} {_CHOOSING} boxed".split()) - {"also"}
# The word next to the value must offer it, and not do something to it, as "divide" or "the square of" would.
_OFFERING = """
    is be are at for with by when iff if and then that to get got give yield obtain find found have use select need want
    implies mean choice value size rate parameter solution minimiser optimum optimal best namely now final consider
    counterexample example point ist ergibt wir obtient
"""
OFFERING = _inflected(_CONCLUDING, _CHOOSING, _OFFERING)

_CONSEQUENCES = """
    the an this these that which where whence then and with for of in on to by as at from into its their each both all
    every is are be we our one get got give yield obtain have has make become follow imply implies show mean since
    because indeed note clear exact again here there now well same two three first second third
    bound regret term sum total objective expression exponent equal balance match order constant
    positive valid admissible feasible satisfy satisfies meet constraint condition assumption hypothesis hypotheses
    plug substitute insert back simplify simplifies result convex convexity derivative vanish zero inequality am gm
    check verify verified qed done
"""
_WORKING = """
    it us my me can must should need want use using find found solve differentiate compute calculate derive rearrange
    equate equation equality minimise minimiser minimum minimal minimisation optimise optimum optimal best smallest
    value rate form case tune choice chose chosen select final solution step size stepsize learning parameter
    function formula respect
    when if iff only over out up off side left right hand multiply divide root logarithm take taken write written define
    denote call consider see know attain achieve reach occur happen hold lead trade tradeoff between them they other
    critical stationary point unique increase decrease grow cancel together tight upper lower given calculus simple
    lecture class hint part question problem above namely work suffice sufficient enough good mistake
    wir ist die der das mit ergibt nous obtient
"""
_THE_VALUE = r"(?:this|that|it|which)(?: (?:choice|value|step size|point))?"
_THEN_A_STOP = r"(?=\s*(?:[.,;:)]|$|(?:since|because|as|by)\b))"
_APPROVING = (
    r"as (?:required|desired|needed|claimed|wanted|asked|expected)",
    r"(?:the )?(?:required|desired|claimed) (?:bound|order|rate)",
    r"(?:is|gives) (?:indeed |therefore |thus )?(?:an?|the|our|my) (?:\w+al |unique )?"
    rf"(?:minimum|minimi[sz]er|optimum|answer|solution|best (?:choice|value|step size)){_THEN_A_STOP}",
    rf"(?:we |I )?(?:take|choose|use|pick) {_THE_VALUE}(?=\s*(?:[.;]|$))",
    rf"(?:is optimal|works|suffices|does the job){_THEN_A_STOP}",
    r"minimi[sz]es? (?:it|the)",
    r"(?:cannot|can not|can['’]t) (?:do better|be (?:improved|beaten))",
    r"(?:does not|doesn['’]t) (?:depend|matter|exceed)",
    r"(?:any|every|an?) (?:other|larger|smaller|different) (?:choice|value|step size|step|rate) (?:is|would be) "
    r"(?:worse|too \w+)",
    r"or,? (?:equivalently|in other words)",
    r"(?:this|that) (?:choice|value|step size|rate)|(?:I|we) (?:claim|would(?= choose| take| pick))",
    r"(?:an?|the) (?:choice|value|step size|learning rate) of(?= \$[^$]+=)",
    r"max(?=\()|the max(?:imum)?(?= (?:is|equals) \$)",
    r"(?:by )?setting (?:the derivative|it) (?:equal )?to (?:zero|0)",
    r"at most|up to (?:an? )?constant(?:s| factors?)?|with respect to|i\.e",
)
FORMULAS = Vocabulary(
    _inflected(_CONCLUDING, _CHOOSING, _CONSEQUENCES, _WORKING),
    _inflected(_CONCLUDING, _CONSEQUENCES),
    _any_of(*_APPROVING),
)

_CLAIM = r"(?:claim|inequality|statement|bound|identity|equality)"
_REFUTED = "|".join(
    (
        rf"{_CLAIM} (?:\w+ )??(?:fails|breaks|is (?:false|violated|wrong|not true)|(?:does not|doesn['’]t) hold)",
        rf"(?:violat|refut|disprov|contradict|break)(?:e?s|ing) the {_CLAIM}",
        rf"(?:is|gives) (?:an?|the|our|my) counter-?example(?: to the {_CLAIM})?",
    )
)
_REFUTING = (
    _REFUTED,
    rf"{_CLAIM} (?:becomes|reads|says)|(?:which|this|that) is false",
    r"(?:hypothes[ie]s|assumptions?|conditions?) holds?",
    # Only the conclusion tells whether a comparison is held against the claim.
    rf"(?:(?:larger|greater|bigger|smaller|less|more) than|exceeds)(?=[\s\S]{{0,200}}(?:{_REFUTED}))",
)
_SIDES = "left right hand lhs rhs side while whereas but about approximately roughly"
_AGREEMENT = _inflected("inequality equality bound hold equal same match balance valid")  # it may say the claim is true
POINTS = Vocabulary(
    (FORMULAS.before | _inflected(_SIDES, "counterexample example instance large evaluate")) - _AGREEMENT,
    (FORMULAS.after | _inflected(_SIDES)) - _AGREEMENT,
    _any_of(*_APPROVING, *_REFUTING),
)

_PLAY = """
    game round expert advice outcome label cost loss losses gradient team learner algorithm adversary halving majority
    vote tie predict prediction say mistake err wrong half halve survivor survive remain alive eliminate consistent
    perfect force split leader line row column four eight time sharp tight
"""
GAMES = Vocabulary(
    FORMULAS.before | _inflected(_PLAY, "play example sequence table list format below always keep who still"),
    FORMULAS.after | _inflected(_PLAY),
    _any_of(*_APPROVING),
)

# What a formula beside the value may use. It leaves out what strikes out, negates or assigns.
_COMMANDS = """
    frac dfrac tfrac sqrt cdot times left right big Big bigl bigr Bigl Bigr le leq leqslant ge geq geqslant in approx
    sum prod partial ast coloneqq implies iff Rightarrow Longrightarrow Leftrightarrow therefore boxed fbox underline
    text textbf textit textrm emph mbox intertext mathrm mathbf mathcal mathbb operatorname displaystyle bf it em sim
    lceil rceil lfloor rfloor tag nonumber notag qedhere square blacksquare checkmark hline to section subsection
    max min
"""
COMMANDS = frozenset(_COMMANDS.split())
