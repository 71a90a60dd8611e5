"""The one table of the phrases that say what part a formula plays."""

from __future__ import annotations

import re


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


def last_sentence(prose: str) -> str:
    sentence = re.split(r"(?<![A-Z]\.[a-z])(?<!\bi\.e)[.!?] (?=.*[a-zA-Z]{2})|。|\\par|\\begin\{proof\}", prose)[-1]
    return re.sub(r"\\[A-Za-z]+|[{}*]", " ", sentence).strip()


# What a formula is. Most are matched at the end of the sentence that leads up to it, where X stands for a term.

_FOR = r"for( (all|every|each|any))?( (real|integer|round|expert|number|index)s?)?"
_PROVIDED = r"if|when(ever)?|provided( that)?|(as|so) (long|soon) as|once"
TRAILING = _cue(rf"\W*((which |that |this )?(is )?(holds?|valid|true) )?({_FOR}|{_PROVIDED})\W*")
RESTRICTS = _cue(
    rf"\b({_PROVIDED}|let|given|consider|take|whatever|such that|satisfying|with|for)( (an?|the|some|any|now|\w+al))*$"
)
SUPPOSED = _cue(
    r"\b(suppos|assum)(e|ing)\b((?!\b(then|so|get)\b)[^,]*(?<![a-z]{2}\.)|, [^,]*,( that)?|[^,]*, (i\.e\.|that is),?)$"
    r"|^\W*case( \w+)?\W*$|\beither$|\b(inducti(ve|on) (hypothesis|assumption)|IH)\W*:\W*$"
    rf"|\b(if( already| now| instead| also)?|when(ever)?|the case( where| that)?|{_FOR}|fix( \w+)*|induction on)[ (]*$"
)
RESTATED = _cue(r"\W*(i\.e\.|that is)\W*(that)?")
ALTERNATIVE = _cue(r"\bor( else)?$")
ANNOUNCED = _cue(
    r"((?<!wanted )(?<!needed )\b(to|will|shall|we|us|must|now|first|'ll) (show|prove|claim)|\bwts)"
    r"( by induction( on X)?)?( that| the \w+)?\W*$"
    r"|(^|[.:] )\W*(theorem|thm|lemma|claim|goal|want)( \w+)?\W*$|^\W*(show|prove) that\b"
    r"|\bif we (can|could) (show|prove)( that)?$"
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
    r"|for (larger|bigger|general|arbitrary)|(suppose|assume)\b[^.]*\b(holds|true)"
    r"|(if|given)\b[^.]*\b(holds|true|it) for X)"
)
REJOINS = _cue(r"\b((both|all|either|each|any|the( two)?) cases|(either|each|any) case|either way)\b")
UNIVERSAL = _cue(r"\b((for|in) (all|every|each|any)|always|regardless)\b")
OTHERWISE = _cue(r"\b(otherwise|else)\b")
DENIES_THE_CASE = _cue(r"\b(assume|suppose|if)( that)?( (this|it) is)? not\b( the case| so)? ?[.,:;]")
APPLIES_A_RESULT = re.compile(
    r"\b(inequality|lemma|theorem|fact|hint|hypothesis|IH|bound|(?:[uU]s|[aA]ppl)\w+ (it|this)"
    r"|Markov|Chebyshev|Chernoff|Hoeffding|Azuma|Jensen|Young|Schwarz|GM|convexity)\b"
    r"[^.;]{0,60}\b(with|at|to)[\s}$(]*(\\\()?\\?\w+\s*$"
)
BALANCES = _cue(r"\b(equat(e|ing)|balanc\w+|(set|mak)\w*( \w+){0,4} equal)\b")
ON_A_MISTAKE = _cue(
    r"\b(on|at|in|with|after|for|each|every|if|when(ever)?|suppose|assume)\b[^.,;]{0,40}"
    r"\b((?<!no )(?<!not )(mistake|error|wrong(ly)?)|errs?|misclassifie[sd]|mispredicts?)\b(?! (bound|rate|term))"
)
OTHER_ROUNDS = _cue(r"\b(other(wise)?|else|no (mistake|error)|correct(ly)?|always|(all|every|any) (X|rounds?)|cases)\b")
ON_THE_EVENT = _cue(
    r"\b(on|under|within|inside|given|conditioned on|conditional on|suppos\w+|assum\w+|if|when)( now| that| we are on)*"
    r"( (the|this|that)( \w+)? (event|complement)( X)?| X (holds|occurs|happens|fails))( (fails|does not))?"
    r"|(^|[.,] )(on|under) X(,| we\b| one\b| it\b)"
)
OFF_THE_EVENT = _cue(r"\b(bad|complement\w*|opposite|fail\w*|not)\b")
_CHANCE = r"\b((with|has) (a )?(probability|chance|prob\.?)|w\.p\.)( of)?"
_BOUNDING = r"( (at least|(no )?more than|greater than)| (?P<above>at most|no more than|less than))?"
WITH_CHANCE = _cue(rf"{_CHANCE}{_BOUNDING}$")
HOLDS_WITH_CHANCE = _cue(rf"[ ,]*(which |this )?(holds |happens |is true )?{_CHANCE}{_BOUNDING}$")
NEW_SUBJECT = re.compile(r"\b(?!(this|which|it|that|side|turn|This|It|That|therefore|thus|then)\b)\w+ (is|are)\W*$")
A_COUNT = _cue(r"(\\?#|(the )?(number|no\.) of)\W*(?=\w)")
TOTAL_WEIGHT = _cue(r"\b(total|combined|overall|sum of( all)?( the)?) weights?\b|\bweight (that is )?left\b")
LEAVES_THE_EVENT = _cue(r"\b(leav\w+|drop\w+|remov\w+) the( \w+)? (event|conditioning)")
SETS_TO_ZERO = _cue(r"\b(set(ting)?|equat(e|ing)|put(ting)?) (the|its|this) (derivative|gradient|slope)\b")
A_LEMMA = _cue(r"\b(lemma|fact|inequality|positive|non.?negative)\b[^.]*$")
MENTIONS = _cue(
    r"\b(unlike|instead of|rather than|as opposed to|in place of)( \w+){0,3} ?$|\bevent is( just| simply)?$"
)
NAMES_AN_EVENT = _cue(r"\bX (be|denotes?|is|for) the( \S+){0,2} event( that| where| in which)?:?$")
JOINED = _cue(r"\W*(and)?\W*")
SENTENCE_END = re.compile(r"[.!?](?!\w)|\\par|\\item")
DISMISSES = re.compile(  # "... this is trivial."
    r"[^.!?;]*?(?<![\\a-z])[a-z]{2,}[^.!?;]*([.!?;](?!\w)|\\par)|[^.!?;]*\bis (trivial|clear|obvious|immediate),"
)
LAST_MOVE = _cue(
    r"(\$|\\\]|\\\)|\\end\{\w+\*?\})[^$\\]*\b(logs?|logarithms?|exponentiat\w+|squar\w+|roots?|rais\w+|power"
    r"|sum(ming)?( \w+){0,2} (over|up|from)|summing|add(ing)? up|telescop\w+|multipl\w+|divid\w+|rearrang\w+|plug\w*"
    r"|substitut\w+|simplif\w+|complement|tak(e|ing) (the )?expectations?)\b"
    r"[^$]*(\$-?\w+\$[^$]*)?$"  # "... and multiply by $-1$"
)
LIST_END = re.compile(r"\\end\{(itemize|enumerate|description)\}")
STARTS_ANSWER = _cue(r"(\\begin\{)?(solution|proof|answer)\b\W*[.:}]")

# The role of a relation. Each is sought in the last clause before it.

ENDS_IN_INFERENCE = _cue(
    r"(\b(so(?! that)|hence|thus|then|therefore|gets?|obtain\w*|giv(es|ing)"
    r"|yield\w*|we (also |now )?(have|find|see|know)"
    r"|follows|impl(y|ies|ying)|conclude|deduce|becomes|leads to|means|shows|since|because|note|notice|observe|clearly"
    r"|must (have|be|hold)|makes|forces|guarantees|donc|alors|folgt"
    r"|entonces)\b( that| us| X)*|因此|所以|可得|得到|则|故|于是|可知|有|由于|因为)\W*$"
)
SETS_A_VALUE = _cue(
    r"\b(let(ting)?|defin\w+|set(ting)?|put(ting)?|denot\w+|writ(e|ing)|call|tak(e|ing)|cho(o?se\w*|osing|ice)|pick\w*"
    r"|select\w*|where|with|for|using|use|fix\w*|consider|plug\w*|substitut\w+"
    r"|tun\w+|initial\w*|start\w*|update\w*|rule"
    r"|predict\w*|play\w*|given by|recall|soit|posons|où|sei|wobei|sea|donde)\b|令|设|定义|记|取|其中|更新"
)
SUPPOSES = _cue(
    r"\b(let|suppos\w+|assum\w+|given|consider|fix|such that|s\.t|satisf(y|ies"
    r"|ying)|subject to|provided|as long as|where"
    r"|with|for|if|when(ever)?|unless|case|condition|hypothes[ie]s|si|soit"
    r"|falls|wenn|sei)\b|设|若|如果|当|满足|其中|对于|对任意"
)
WISHES = _cue(
    r"\b(want|wish|would like|needs?|requir\w+|demand\w*|ensur(e|ing)"
    r"|so that|in order|solv(e|ing)|equat(e|ing)|balanc\w+"
    r"|(suffices|enough|sufficient) (to (have|take|choose|get)|that|if)|to (make|satisfy)|^\W*to (get|have))\b"
    r"(?!.*\b(show|prove|bound|verify|check|following|lemma|fact|inequality|identity|estimate)\b)|希望|要求|只需|使得"
)
ANNOUNCES = _cue(
    r"\b(to|will|shall|we|us|must|now|first) (show|prove|verify|claim)\b|\b(goal|claim)\b|^\W*(show|prove)\b"
)
OPTIMISES = _cue(
    r"\b(derivative|differentiat|gradient|slope|vanish|minimi[sz]|maximi[sz]|optim"
    r"|stationary|critical|to zero|first.order)"
)
EQUATES = _cue(r"\b(set(ting)?|let(ting)?|put(ting)?|call(ing)?)\b")
COMES_AFTER = _cue(
    r"^\W*(where|with|for|if|when|by|upon|after|having|using|choosing|taking|setting|provided)\b|^\W*其中"
)
UNDER_WORDS = _cue(
    r"\b(on (a|an|each|every|the|this|that) (\w+ )?(mistake|error|event)"
    r"|with (high )?prob|w\.h?\.?p|in (this|that) case"
    r"|without loss|wlog|w\.l\.o\.g|contradiction|large enough|sufficiently|small enough|for (large|small)|almost"
    r"|(if|when|whenever) (?!we |X )\w+ [^,]*[a-z]{3},|approximately|roughly|ignoring|up to (a )?const|whether|false)"
)
LASTS = _cue(r"\b(let|suppos\w+|assum\w+|fix|given|such that|satisf\w+|all|every|each|any|where|with)\b|设|其中")
A_CASE = _cue(r"\b(if|when|case|otherwise|either|base)\b")
TESTS_IN_A_BOX = re.compile(
    r"\\(If|IF|uIf|eIf|lIf|ElsIf|ELSIF|ElseIf|While|WHILE|Until|UNTIL|For|FOR)\W*$|\b(if|while|until|[fF]or)\W*$"
)
ELSE_IN_A_BOX = re.compile(r"\\(Else|ELSE)\b|\belse\b")

# Words set inside a formula.

_LINKING = "so|hence|thus|then|therefore|and|or|if|iff|for|when|where|with|since|because|as|by|using|let|gives|QED"
_SETTING = "define|pick|choose|assume|suppose"
IS_PROSE = _cue(
    rf"^(\W|({_LINKING}|{_SETTING}|from|in|on|at|to|which|that|whenever|provided|otherwise|else)\b)|(\W|\bis|\bare)$"
)
AN_OPERATION = re.compile("plus|minus|times|divided by|mod|choose")
GOES_ON = re.compile(r"\W*(so|hence|thus|therefore)\b")
REASON_IN_MARGIN = _cue(r"(\b(since|because|as|by|using|use|from|recall|note|with|that|inequality|fact)|:|\([^)]*)$")
STARTS_CONDITION = re.compile(rf"({_FOR}|if|when(ever)?|provided( that)?|as long as) \$")

# Relations in words.

COMPARISONS = {
    "<=": r"at most|no (more|larger|greater|bigger) than|(less|smaller) than or equal to|(upper.)?bounded( above)? by"
    r"|a lower bound (on|for)|never exceeds|(does not|cannot) exceed|dominated by",
    ">=": r"at least|no (less|smaller) than|(greater|larger|bigger) than or equal to|lower.bounded by|bounded below by"
    r"|an upper bound (on|for)|dominates",
    "<": r"(strictly )?(less|smaller) than|below",
    ">": r"(strictly )?(greater|larger|bigger|more) than|exceeds|above",
    "=": r"(exactly )?equal to|exactly|equals|simplifies to|becomes|the same as",
    r"\in": "lies in|belongs to",
}
SIGN_WORDS = {
    ">": "positive",
    "<": "negative",
    ">=": "(non.?|never |not )negative",
    "<=": "(non.?|never |not )positive",
    "!=": "non.?zero",
    "=": "zero",
}
IS_OBJECT = _cue(r"\b(of|in|at|on|over|after|for|by|to|with|from)( \w+){0,2} X(?!.* X)")  # and so no subject
LINKING_VERB = r"( (is|in turn|therefore|thus|then|also|always|clearly|can be|must be))*"

# Whether the words next to a formula put it forward. These are matched against a sentence in small letters, with a
# space between all words and stops, and with the capitals of `sentences`. / is the end of a row, and ⇒ an arrow.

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
    r"|arrive at|at (most|least)|equals|equal to"
    r"|left with"
    r"|(end|ends) up with|(start|starting|begin|together|combin\w+( \w+)?) with|iff|holds?|together|altogether|overall"
    r"|inequality|bound|identity|fact|lemma|theorem|recursion|recurrence|assumption|hypothesis|definition|rule"
    r"|update|(the|are|is) given|we( can| may)? write"
    r"|produces?|reach|verify|check|establish\w*|here|however|NAME|NOTE|proof|solution|answer|this|[FSCXLV,;:/()⇒]"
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
    r"|provided|now|again|after|over|via|due|thanks|qed|NAME|NOTE|ie|that|here|all|each|together|\w+ing|\w+ly"
    rf"|(for|with|to|in|on|at) ([FSCXL(]|all|any|each|every|it|this|general|total|equality|{_A_PART_OF_THE_PROOF})"
    r"|to (get|obtain|see|find|conclude|bound|deduce|finish)"
    r"|is (true|clear|obvious|given|known|trivial|immediate|equivalent|valid|the))(?!\S))"
)
INFERS = re.compile(
    r"(?<!\S)(so|hence|thus|then|therefore|whence|consequently|since|because|as|clearly|obviously|ie|(?<!so )that( is)?"
    r"|ha(ve|s)|gets?|obtains?|giv(es?|ing)|yield(s|ing)?|know|see|find|note|notice|observe|conclude|deduce|impl(y|ies)|using|⇒"
    r"|F( ,)? (/|and)|S( ,)?|(since|because|as)( (?![,;:])\S+)+ ,"
    r"|always|in general|(all|every|each)( round)?( [LXC])?|step(?= :))( [,:/])*$"
)
AFTER_A_MOVE = re.compile(
    r"(?<!F) ,$|(?<!\S)((\w+ing|by|for|we)( (?![;:])\S+)* :"
    r"|now|but|also|identity|becomes|reads|(expands|simplifies|telescopes) to)$"
)
BESIDE_A_FORMULA = re.compile(r"(\(|F( /)? [,;])( ,)*$")
AFTER_A_REASON = re.compile(r"(?<!\S)(since|because|as|with|from|by|using|\w+ing( \w+)?) (F ,? ?(and )?)*F ,$")
AS_A_HEADING = re.compile(
    r"^; (\( [VLai]+ \) )?@|(^|[/;]) ?@ :|(^|[,:]|first|now|next|second) ?@ [.,:] (then|here|in this)"
)  # @ is it
LOOKS_AHEAD = re.compile(
    r"(?<!\S)(suppos\w+|assum\w+|case|base|let|take|set|put|choose|pick|fix|consider|now|next)(?!\S)|^(;|if|for|when)"
)
AND_ANOTHER = re.compile(r"F( ,)?( and)?$")
_IMPLIES = r"(⇒|implies|iff|if and only if|is (equivalent|the same)|means|gives|yields|leads)(?!\S)"
IMPLIES = re.compile(rf"(and F )?([),] )*{_IMPLIES}")
IMPLIES_BELOW = re.compile(rf"(and F )?([),/] )*{_IMPLIES}")
# A condition that follows the next formula, or a supposition that no formula follows.
SHARES_CONDITION = re.compile(
    r"((, |and |/ )+F )+(, )?(\( )?(if|when|whenever|provided|for|as long as) C|((?!and|but|so|;)\S+ ){0,5}S(?!.* F)"
)
_QUOTED_NEXT = r"( that)?( [:(])?( F( ,)? and)*$"
QUOTES = re.compile(
    rf"(?<!\S)(recall|remember|using|use|used|by|apply|applying|inequality|lemma|fact|known){_QUOTED_NEXT}"
)
GIVES_A_REASON = re.compile(rf"(?<!\S)(since|because|as|from|know|note|bound|\(){_QUOTED_NEXT}")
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
    r"\\(section|(sub)?paragraph|end\{\w+|begin\{(proof|solution|answer|itemize|enumerate|description|center"
    r"|document"
    r"|theorem|thm|lemma|claim|proposition|prop|corollary|problem|exercise|question|frame|quote|subequations|figure))"
)
LAYOUT = re.compile(
    r"\\(\W|text\w*|emph|underline|bf|it|em|rm|sc|tt|\w+series|\w+shape|noindent|indent|\w*skip|new(line|page)|\w+break"
    r"|maketitle|qed\w*|\w*square|Box|[hv]fill|q?quad|centering|[Ll]arge|small|\w+size|[lc]?dots|mbox|fbox|pause"
    r"|hrule|S"
    r"|checkmark|clearpage|xspace)"
)
