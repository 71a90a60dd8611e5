"""The one table of the phrases that say what part a formula plays."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


def last_sentence(prose: str) -> str:
    sentence = re.split(r"(?<![A-Z]\.[a-z])(?<!\bi\.e)[.!?] (?=.*[a-zA-Z]{2})|\\par|\\begin\{proof\}", prose)[-1]
    return re.sub(r"\\[A-Za-z]+|[{}*]", " ", sentence).strip()


# What a formula is. Most are matched at the end of the sentence that leads up to it, where X stands for a term.

_FOR = r"for( (all|every|each|any))?( (real|integer|round|expert|number|index)s?)?"
TRAILING = _cue(
    rf"\W*((which |that |this )?(is )?(holds?|valid|true) )?({_FOR}|if|when(ever)?|provided( that)?|as long as)\W*"
)
SUPPOSED = _cue(
    r"\b(suppos|assum)(e|ing)\b((?!\b(then|so|get)\b)[^,]*(?<![a-z]{2}\.)|, [^,]*,( that)?|[^,]*, (i\.e\.|that is),?)$"
    r"|^\W*case( \w+)?\W*$|\beither$|\b(inducti(ve|on) (hypothesis|assumption)|IH)\W*:\W*$"
    rf"|\b(if|when(ever)?|the case( where| that)?|{_FOR}|fix( \w+)*)[ (]*$"
)
RESTATED = _cue(r"\W*(i\.e\.|that is)\W*(that)?")
ALTERNATIVE = _cue(r"\bor( else)?$")
ANNOUNCED = _cue(
    r"((?<!wanted )(?<!needed )\b(to|will|shall|we|us|must|now|first|'ll) (show|prove|claim)|\bwts)"
    r"( by induction( on X)?)?( that| the \w+)?\W*$"
    r"|^\W*((theorem|lemma|claim|goal|want)( \w+)?\W*$|(show|prove) that\b)"
)
FOR_LAST = _cue(rf"\b{_FOR}\W*$")
EQUIVALENT = _cue(r"\b(iff|if and only if|equivalent to|suffices|enough to)\b")
SUFFICES = _cue(r"\b(suffices|enough to)\b")
BECAUSE = re.compile(r"\W*(since|because|as|which follows from|using|where we (have )?used?)( that)?\W*")
REASON = _cue(r"\b(since|because|as|using|by)$")
REMARKED = _cue(r"\b(equality|tight)\b.*\b(iff?|when|at|for)\W*$")
DEFINED = _cue(
    r"\b(let(ting)?|defin(e|ing)|set(ting)?|put(ting)?|writ(e|ing)|denot(e|ing)|tak(e|ing)|with|where|at)\b"
    r"( (now|instead|again|X|by|as|to be|the \w+( \w+)?(?<!gives)(?<!yields)))*[ :(]*$"
)
AN_INSTANCE = _cue(r"\b(base|basis|case|at|example|instance|e\.g|check|say|try)\b")
AS_A_LABEL = re.compile(r"[ )}*]*(:|\]|(gives|yields)\b)")
INFERRED = _cue(r"\b(so|hence|thus|then|therefore|get|gives|have|since|because|follows|must)\b\W*$")
INDUCTION = _cue(r"\binduct|\bbase case")
GENERAL = _cue(
    r"\b(inducti(ve|on) (step|hypothesis|case)|(for|in) the step|step\W*:|in general|general case"
    r"|for (larger|bigger|general|arbitrary)|(suppose|assume)\b[^.]*\b(holds|true))"
)
REJOINS = _cue(r"\b((both|all|either|each|any|the( two)?) cases|(either|each|any) case|either way)\b")
UNIVERSAL = _cue(r"\b((for|in) (all|every|each|any)|always|regardless)\b")
OTHERWISE = _cue(r"\b(otherwise|else)\b")
JOINED = _cue(r"\W*(and)?\W*")
SENTENCE_END = re.compile(r"[.!?](?!\w)|\\par|\\item")
DISMISSES = re.compile(r"[^.!?;]*?(?<![\\a-z])[a-z]{2,}[^.!?;]*([.!?;](?!\w)|\\par)")  # "... this is trivial."
LAST_MOVE = _cue(r"(\$|\\\]|\\\)|\\end\{\w+\*?\})[^$\\]*\b(logs?|logarithms?|exponentiat\w+|squar\w+|roots?)\b[^$]*$")
LIST_END = re.compile(r"\\end\{(itemize|enumerate|description)\}")
STARTS_ANSWER = _cue(r"\b(solution|proof|answer)\b\W*[.:}]")

# Words set inside a formula.

_LINKING = "so|hence|thus|then|therefore|and|or|if|iff|for|when|where|with|since|because|as|by|using|let|gives|QED"
IS_PROSE = _cue(rf"^(\W|({_LINKING}|from|in|on|at|to|which|that|whenever|provided|otherwise|else)\b)|(\W|\bis|\bare)$")
GOES_ON = re.compile(r"\W*(so|hence|thus|therefore)\b")
REASON_IN_MARGIN = _cue(r"(\b(since|because|as|by|using|use|from|recall|note|with|that|inequality|fact)|:|\([^)]*)$")
STARTS_CONDITION = re.compile(rf"({_FOR}|if|when(ever)?|provided( that)?|as long as) \$")

# Relations in words.

COMPARISONS = {
    "<=": r"at most|no (more|larger|greater|bigger) than|(less|smaller) than or equal to|(upper.)?bounded( above)? by"
    r"|never exceeds|(does not|cannot) exceed|dominated by",
    ">=": r"at least|no (less|smaller) than|(greater|larger|bigger) than or equal to|lower.bounded by|bounded below by"
    r"|dominates",
    "<": r"(strictly )?(less|smaller) than|below",
    ">": r"(strictly )?(greater|larger|bigger|more) than|exceeds|above",
    "=": r"(exactly )?equal to|exactly|equals|simplifies to|becomes|the same as",
}
SIGN_WORDS = {
    ">": "positive",
    "<": "negative",
    ">=": "non.?negative",
    "<=": "non.?positive",
    "!=": "non.?zero",
    "=": "zero",
}
IS_OBJECT = _cue(r"\b(of|in|at|on|over|after|for|by|to|with|from)( \w+){0,2} X(?!.* X)")  # and so no subject
LINKING_VERB = r"( (is|in turn|therefore|thus|then|also|always|clearly|can be|must be))*"

# Whether a formula is asserted. These are matched against a whole sentence, in small letters with a space between
# all words and stops. F is a formula, S a supposition that was read, C a condition that was read, L a new letter,
# V a number or a set, X any other term, _ an unknown word, / the end of a row and ⇒ an arrow.


class Reach(Enum):
    SENTENCE = auto()
    NEXT = auto()  # and a formula that stands on its own after it
    INDEX = auto()  # the rest of the paragraph, in steps with a free index
    PARAGRAPH = auto()
    TEXT = auto()


class DoubtingPhrase(NamedTuple):
    reach: Reach
    effect: str
    pattern: re.Pattern[str]
    rejects: bool = True  # it also puts in doubt that a value chosen here is final


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


_SUPPOSING = (
    r"suppos\w+|assum(e|es|ed|ing)|wlog|generality|symmetry|symmetric|re(order|label|number|index|name|scal)\w*"
    r"|sort(ed|ing)?|scaling|homogene\w+|normali[sz](e|ing)|restrict\w*|convention|contradict\w*|contrary|absurd"
    r"|pretend|imagine|cases?|subcase"
)
_CONDITIONING = (
    r"if|when(ever)?|unless|until|provided|otherwise|else|except|conversely|condition(ed|al|ing)?|conditions"
)
_DENYING = (
    r"not|no|never|nor|neither|cannot|false|wrong|incorrect|fails?|impossible|untrue|disprove|counterexample|oops"
    r"|would|could|might|whether|perhaps|maybe|probably|guess\w*|try|tried|trying|naive\w*|tempt\w+|conjecture|bad"
    r"|negat(e|ing|ion)|violat\w+"
)
_WISHING = r"want(s|ed)?|wish|need(s|ed)?|hope|aim|should|ought|demand\w*|suffic\w+|equat(e|ing)"
_SOLVING = r"derivatives?|differentiat\w+|slope|vanish\w*|critical|stationary|roughly|approximately|asymptotically"
_OF_A_KIND = (
    r"positive|negative|nonnegative|nonpositive|nonzero|zero|large|larger|small|smaller|big|even|odd|integers?|sorted"
    r"|increasing|decreasing|equal|uniform|distinct|close|tiny|huge|bounded|ordered|unit|tight|good"
)
_PLACES = (
    r"events?|optimum|optimal|minimum|maximum|equality|limit|boundary|interval|region|regime|worst|example|instance"
)
_AT_SOME_INDICES = r"mistakes?|errs?|erred|errors?|wrong(ly)?|(in)?correct(ly)?|best|perfect|initially|such|others"
_TAKING = r"let|take|taking|choose|choosing|pick|select|fix|consider|make|set|put|here|say"
_CHANGES_THE_SETTING = (
    r"(^|(?<=we )|(?<=us )|(?<=may )|(?<=can )|(?<=now )|(?<=first )|(?<=by ))"
    r"((order|arrang|number|label|list|rank|index|shift|translat|flip|swap|exchang|keep|put|treat|ignor|discard)(e"
    r"|ing)?"
    r" (?!(\w+ ){0,3}(terms?|sums?|sides?|inequalit\w+|bounds?|together|this|these|it|everything|order|sign"
    r"|ind\w+)(?!\S))\S+"
    r"|(replac|chang)(e|ing) X (by|with|to) X$)"
)
_UNTIL_A_FORMULA = r"( (?![FSC,;:)/])\S+)"

# The words that only the rows below know.
DOUBTING_WORD = re.compile(
    "|".join([_SUPPOSING, _CONDITIONING, _DENYING, _WISHING, _SOLVING, _OF_A_KIND, _PLACES, _AT_SOME_INDICES])
    + r"|exists?|certain|st|m(in|ax)imi[sz]\w+|hard|difficult|regardless|matter|does|ca|wo|is|\w{4,}(ity|ness)"
)
DOUBTS = (
    DoubtingPhrase(Reach.TEXT, "it may rest on a supposition in words", _words(rf"(?<!base )({_SUPPOSING})")),
    DoubtingPhrase(
        Reach.TEXT, "it may rest on a supposition in words", _words(rf"(?<!\w )say|as well \w+|{_CHANGES_THE_SETTING}")
    ),
    DoubtingPhrase(
        Reach.TEXT,
        "it may rest on a supposition in words",
        _words(rf"({_TAKING})( (?![FSC,;:]|logs?|logarithms?|roots?|since|as|because)\S+){{0,5}} ({_OF_A_KIND})"),
    ),
    DoubtingPhrase(
        Reach.PARAGRAPH, "it may hold only on a condition in words", _words(rf"{_CONDITIONING}|base case|basis")
    ),
    DoubtingPhrase(
        Reach.PARAGRAPH,
        "it may hold only on a condition in words",
        _words(
            rf"(for|on|in|at|under|with|where|while|once|among|within|inside|outside|near|given)"
            rf"{_UNTIL_A_FORMULA}{{0,3}} ({_OF_A_KIND}|{_PLACES}|_)"
            r"|(for|on|in|at|within|inside|outside|near|around|over)( all| every| any)? V|[XLV] ⇒ [XLV]|long as"
            r"|S (and|or|but)(?! ([SF]|so|hence|thus|then))|(for|on|at|in) [XL] (with|such|where|in|near|between"
            r"|above|below)"
            r"|(positive|negative|nonnegative|nonzero|large|small) ([XL]|values)|split\w* (on|into|by)|possibilities"
            r"|under(?! (the|a) (square )?(root|sum|log\w*)| the given)"
            r"|with (high )?probability|(once|after) [XL] (is|has|exceeds|reaches)"
        ),
        rejects=False,
    ),
    DoubtingPhrase(
        Reach.INDEX,
        "it may be meant for some indices only",
        _words(
            rf"(each|every|any) time(?! step)|(rounds?|steps?|experts?) (with|where|in which|on which|who|that)"
            rf"|{_AT_SOME_INDICES}|(round|time|expert) V|(first|last|final|this|that|those) (rounds?|experts?|time)"
            r"|some|one (of|expert|round|index|term has)|\( (, )?name \)|at the (start|beginning|end)"
        ),
        rejects=False,
    ),
    DoubtingPhrase(
        Reach.SENTENCE,
        "it may be denied, asked or only tried",
        _words(rf"{_DENYING}|\?|too \w+|(instead of|than|(opposite|reverse|converse)( \w+){{0,2}}) F"),
    ),
    DoubtingPhrase(
        Reach.SENTENCE, "it may be one of several possibilities", _words(r"or|either|only|sometimes|often|usually")
    ),
    DoubtingPhrase(
        Reach.SENTENCE,
        "it may hold for some values only",
        _words(
            r"some|exists?|there (is|are)|certain|such that|st|for which|at which|attain\w*|achiev\w*|most [XL]"
            r"|(on|after|at|in|per)( a| an| each| every| any| the)? (mistakes?|errors?)"
        ),
        rejects=False,
    ),
    DoubtingPhrase(
        Reach.NEXT,
        "it may be a wish or an equation to solve",
        _words(
            rf"{_WISHING}|{_SOLVING}|m(in|ax)imi[sz]\w+|balanc\w+|solv\w+|require[sd]?|requiring|enough|ensur(e|ing)"
            r"|(determin|find)\w* [XL]|the (_|optimum|minimum|maximum) (is|satisfies|has|occurs|lies) F"
            r"|would|to make|in order (for|that)|(the|an) equation F|remains to"
            r"|(goal|task) (is|:)|(?<!\w )equality|(for|have|get) equality"
            rf"|({_TAKING}|find|tune)( (?!F)\S+){{0,12}} so that|sett?(ing)?( \S+){{1,6}} (to|equal)"
        ),
        rejects=False,
    ),
)
_BEFORE_A_SUPPOSITION = (
    r"if|when|whenever|suppose|supposing|assume|assuming|case( V)?|base|basis|for|provided|as long as|either|or|at|that"
    r"|first|now|next|also|instead|we|have|the|in|where|all|every|each|any|some|real|integer|round|fix|inductively|else"
    r"|by induction|(induction|inductive) (hypothesis|step)|example|instance|eg|holds|valid|true|is|which|only|[(:]"
)
# Turns of phrase that use a doubting word to no such end. They are taken out first.
HARMLESS = (
    _words(
        r"(with |and )?equality( holds| holding)?( if and only if| iff| only| exactly| when| if| at| for)+ V( and V)*"
    ),
    _words(r"(suppose|assume)( that)? (the \w+|it|this) (holds|is true)( for( some)? [LX])?"),
    re.compile(rf"(?<!\S)(({_BEFORE_A_SUPPOSITION}) ){{1,12}}(?=[SC](?!\S))"),
    _words(
        r"if (we|you|one) (now |then )?(expand|divide|multiply|sum|add|subtract|combine|rearrange|apply|use|square"
        r"|take log\w*"
        r"|plug|substitute|chain|unroll)|(when|after) \w+ing|(?<=F )if and only if(?= F)"
        r"|(does|do) not (depend|change|matter|exceed|increase|decrease|affect)|(it is )?not (hard|difficult)"
        r"|(never|not|cannot)( be)? (negative|increases?|decreases?|exceeds?)|no (more|less|larger|smaller"
        r"|greater) than"
        r"|no matter|than or equal|(more|one) or (less|more)|or( ,)? (equivalently|in other words)"
        r"|some (simple |more |basic )?(algebra|\w+ing|\w+ations?|work)|(can )?only (\w+(ses?|sing|ks?|ps?)|the|one"
        r"|makes?|gets?)"
        r"|(want|need|wish|like|aim|remains|suffices|enough|goal is)( only)? to (upper |lower )?(bound|estimate|control"
        r"|compute|simplify|sum|combine|rearrange|take|apply|use|relate)|(as|what we|which we) (wanted|needed|required)"
        r"|(the )?(required|wanted|needed)(?= (bound|result|inequality))|solv(e|ing) for [XL]|mistake bound"
        r"|(number of|total|makes?( at most)? X|after X) (mistakes|errors)|at (most|least)|that is to say"
        r"|in other words"
        r"|(by|with|of|is|are)( the| a)? (non )?(positive|negative|nonnegative) (number|quantity|factor|constant"
        r"|term)s?"
        r"|(for|over)( all| every| any| each)? (real|integer)s?|in the worst case|in any event"
    ),
)
HARMLESS_IN_CASES = _words(r"(in )?(this|that|both|either|each|all|any|the two) cases?|either way|otherwise|else")
# A reason is asserted with its sentence, so whatever it says conditions nothing.
A_REASON = _words(
    rf"(since|because|us(e|ed|ing)( the fact)? that|as(?= (the|all|each|every|both|it|they|[XL] (is|are))( "
    rf"|$))){_UNTIL_A_FORMULA}*"
)

_ASSERTING = (
    r"so|hence|thus|then|therefore|whence|consequently|accordingly|and|but|yet|while|whereas|also|now|next|finally"
    r"|first"
    r"|second|moreover|furthermore|further|indeed|again|always|still|even|ie|namely|\w+ly|that|since|because|as|by|from"
    r"|using|uses?|used|via|have|has|had|gets?|got|obtain\w*|giv(es?|ing)|yield\w*|sees?|finds?|knows?|not(e|ing)"
    r"|notice"
    r"|observ(e|ing)|recall\w*|remember|conclude|deduce|derive|show\w*|prov\w+|claim|impl(y|ies|ying)|means?"
    r"|follows|is|are"
    r"|becomes?|reads?|says?|leav(es|ing)|us|satisf(y|ies)|obeys?|appl(y|ying)|comput(e|ing)|calculate|estimate|expand"
    r"|(leads?|reduces?|simplifies|equivalent|rearranges|telescopes|amounts|down|due|thanks|sums?)( \w+ly)? to"
    r"|arrive at"
    r"|left with"
    r"|(end|ends) up with|(start|starting|begin|together|combin\w+( \w+)?) with|iff|holds?|together|altogether|overall"
    r"|inequality|bound|identity|fact|lemma|theorem|recursion|recurrence|assumption|hypothesis|definition|rule"
    r"|update|(the|are|is) given|we( can| may)? write"
    r"|produces?|reach|verify|check|establish\w*|here|however|name|proof|solution|answer|this|[FSCXLV,;:/()⇒]"
)
_AN_ADVERBIAL = (
    r"(in|on|by|for|from|after|at|with|over|\w+ing)( (?![,;:])\S+){0,6} (?!(to|of|with|at|on|in|for|be)$)\w+"
)
LEADS_IN = re.compile(rf"(^|(?<!\S)({_ASSERTING})|(^|[,;:(] |(so|and|then|hence|thus|now) ){_AN_ADVERBIAL})$")
SETS = re.compile(
    r"(?<!\S)(let|take|taking|set|setting|put|choose|choosing|pick|fix|consider|define|impose|choice is)( (that|us"
    r"|now|X|L"
    r"|[,:(]))*$"
)
_A_PART_OF_THE_PROOF = (
    r"(the|this|each|every|both) (\w+ )?(terms?|sums?|summands?|factors?|sides?|steps?|rounds?|lines?|bound)"
)
LEADS_OUT = re.compile(
    r"($|[FSCXLV,;:/()⇒?]|(and|so|hence|thus|then|therefore|we|it|one|the|this|these|which|where|since|because|as"
    r"|by|from"
    r"|gives?|yields?|holds?|follows|impl(y|ies)|shows?|means|leads|becomes|always|too|also|but|while|iff|if|when"
    r"|whenever"
    r"|provided|now|again|after|over|via|due|thanks|qed|name|ie|that|here|all|each|together|\w+ing|\w+ly"
    rf"|(for|with|to|in|on|at) ([FSCXL(]|all|any|each|every|it|this|general|total|equality|{_A_PART_OF_THE_PROOF})"
    r"|to (get|obtain|see|find|conclude|bound|deduce|finish)"
    r"|is (true|clear|obvious|given|known|trivial|immediate|equivalent|valid|the))(?!\S))"
)
# `@` is a bare bound: in brackets, right after a formula, or as the label of what follows.
AS_A_CONDITION = re.compile(r"(\(|F ,) @|(^|[/;]) ?@ :|(^|[,:]|first|now|next|second) ?@ [.,:] (then|here|in this)")
AND_ANOTHER = re.compile(r"F( ,)?( and)?$")
IMPLIES = re.compile(r"([),] )*(⇒|implies|iff|if and only if|is equivalent to)(?!\S)")
IMPLIES_LOOSELY = re.compile(r"(and F )?([),/] )*(⇒|implies|iff|is equivalent|means|gives|yields|leads)(?!\S)")
SHARES_CONDITION = re.compile(r"((, |and |/ )+F )+(, )?(\( )?(if|when|whenever|provided|for|as long as) C")
QUOTES = re.compile(
    r"(?<!\S)(recall|remember|using|use|used|by|apply|applying|inequality|lemma|fact|known)( that)?( [:(])?$"
)
POINTS_BACK = re.compile(
    r"(\( )?(but |however , |of course (, )?|note that )?((this|that|it|which|these|the (latter|above|last))"
    r"( \w+)? (is|are|was|holds?|does|cannot|can|would|fails|only|needs|requires|assumes|works|contradicts)"
    r"|no\b|not\b|oops|wait|here|false|wrong|provided|valid|true|only|unless|(a )?contradiction)"
)
OF_THE_WHOLE_TEXT = _words(r"throughout|above|everywhere|assumed|supposed|all along")
UNKNOWN_VERB = re.compile(r"(^|(?<!\S)(we|i|us|can|may|now|first|so|then)( ,)? )_(?!\S)")
BEFORE_A_NOUN = re.compile(r"(?<!\S)(the( \S+)?|by|of|its|our|their|from|using)$")
AFTER_A_NAME = re.compile(r"s|inequality|bound|lemma|theorem|gives|yields|")
BEFORE_ANY_VALUE = re.compile(
    r"(?<!\S)(all|every|each|any|over|fix|arbitrary|on|of|in|at|after|for|from|to|by|[XLV] (,|and))"
    r"( (a|an|arbitrary|fixed|real|rounds?|times?|steps?|experts?|index|indices|coordinate))*$"
)
DESCRIBES = re.compile(
    r"(be|is|denotes?|such|that|who|whose|achiev\w+|attain\w+|satisfying|for which|with (the|F))(?!\S)"
)
IS_ARBITRARY = re.compile(r"(be|is) (any|(an )?arbitrary|fixed)(?!.* (that|with|such|who|where))")
IS_LABEL = re.compile(r"([Cc]ase V|[Bb]ase case)$")
ENDS_SENTENCE = re.compile(
    r"\\(item|section|(sub)?paragraph|end\{\w+|begin\{(proof|solution|answer|itemize|enumerate|description|center"
    r"|document"
    r"|theorem|thm|lemma|claim|proposition|prop|corollary|problem|exercise|question|frame|quote|subequations|figure))"
)
LAYOUT = re.compile(
    r"\\(\W|text\w*|emph|underline|bf|it|em|rm|sc|tt|\w+series|\w+shape|noindent|indent|\w*skip|new(line|page)|\w+break"
    r"|maketitle|qed\w*|\w*square|Box|[hv]fill|q?quad|centering|[Ll]arge|small|\w+size|[lc]?dots|mbox|fbox|pause"
    r"|hrule|S"
    r"|checkmark|clearpage|xspace)"
)
