"""The phrases that tell a definition, a supposition and a claim apart in a text with no problem to go by."""

import re

DERIVES = re.compile(
    r"\b(so(?! that)|hence|thus|therefore|it follows|we (get|obtain|find|see)|from (this|these|above|X)"
    r"|consequently|as a result|using (this|these|the fact)|iterating|telescop\w+|differentiating|show\w* that"
    r"|expand\w+|summing|adding|substitut\w+|rearrang\w+|plugging|combining|unroll\w+|computing|calculating"
    r"|satisfies|obeys|equals|equal to|becomes|(re)?written|simplif\w+|reduces|turns out)\b|得到|可得|因此|所以"
    r"|(^|[,.:] ?)\W*by (?!defin)",
    re.I,
)
NAMES = re.compile(
    r"\b(let|defin\w+|denot\w+|set(ting)?|put(ting)?|call\w*|cho(o?se\w*|osing)|pick\w*|tak(e|ing)|where|with|writ(e|ing)"
    r"|given by|updat\w+( by| rules?)?|initial\w*|start\w*|stands for|abbreviat\w+|introduc\w+|consider|known as"
    r"|referred to as|(for )?short(hand)?|notation|predicts?|plays?|outputs?|the function)\b"
    r"|令|设|定义|记|取|其中|更新",
    re.I,
)
GIVES_A_NAME = re.compile(
    r"\b(let|defin\w+|denot\w+|set(ting)?|put|call\w*|choos\w+|pick\w*|tak(e|ing)|writ\w+)\b", re.I
)
REPORTS = re.compile(
    r"\b(variance|expectation|mean|gradient|derivative|regret|costs|total)( (of X|is|becomes))*\W*$|^\W*after\b", re.I
)
A_SIGNATURE = re.compile(r" ?: X so X")  # the arrow of `f : A \to B` is no inference
SETS_UP = re.compile(
    r"\b(defin(e[sd]?|ing)|construct(s|ed)?)\b((?!\b(then|so|have|get)\b).)*\b(as|by|to be|via)( follows)?\W*$"
    r"|\b[Tt]he (function|map)s? X\W*$",
    re.I,
)
# What follows is a whole clause, or a value that had to be found.
PUTS_FORWARD = re.compile(
    r"\b(we (\w+ )?have|(?<!such )(?<!so )(?<!recall )(?<!assume )(?<!suppose )that|according to( X)?|^as"
    r"|(solution|root)s?\b.* (is|are)|(maxim|minim|optim)\w+\b.* (in|at))\W*$",
    re.I,
)
WEAKLY_NAMES = re.compile(r"\b(where|with|at)\W*$", re.I)  # these also lead up to a reason
SPELLS_OUT = re.compile(r"\b(i\.e|that is|namely|formally|explicitly)\W*$|^\W*$", re.I)
STARTS_AFRESH = re.compile(r"\\item\b|\\(?:begin|end)\{frame\}")
A_PROOF_FOLLOWS = re.compile(
    r"(\W|_|\\(par|end\{\w+\}|begin|noindent|text\w+|emph|bf|it|item))*(proof|pf|证明)(?! of)\b", re.I
)
PUTS_IN = re.compile(r"(\b(plug(ging)?( in)?|substitut(e|ing)|insert(ing)?)|代入)\W*$", re.I)
GOES_ON_SUPPOSING = re.compile(r"\s*and( (one|we) (had|has|have))?( that)?\s*")
IS_SUPPOSING = re.compile(r"\b(if|suppose|assume)( that)?( [XF] and)+[^,]*$", re.I)
IFF = re.compile(r"\W*(iff|if and only if)\b\W*")
IN_A_LIST = re.compile(r"[\s,;]*(and)?[\s,]*")
BEFORE_A_RANGE = re.compile(r"\b(all|any|each|every|some|exists?|and|with)( \w+){0,2}$")
# F stands for a formula. The range of a quantifier is an X, as a lone term is.
OPENS_A_CONDITION = re.compile(
    r"\b(iff?|assum\w+|suppos\w+|such that|provided|satisf\w+ that)( that)?[ ,:]*"
    r"(for (all|any|each|every)|there (is|exists?))\b"
    r"(?!.*\b(then|so|hence|thus|implies)\b)(?-i:[^F]|F\B|F,? and\b)*$",
    re.I,
)
DEFINES_A_PROPERTY = re.compile(r"\b((is|are) defined (as|by)|which satisf\w+( that)?)\W*$|定义为\W*$", re.I)
SAYS_ONE_EXISTS = re.compile(r"\bthere (is|are|exists?)\b", re.I)
GRANTS = re.compile(r"\b(iff?|assum\w+|suppos\w+|provided|whenever|when|means?|say|called)\b", re.I)
CHOOSES = re.compile(
    r"\b(cho(o?s|ic)\w+|pick\w*|set(ting)?|tak(e|ing)|select\w*|tun\w+|let|fix\w*|find|want|need|enough|normali[sz]\w+)\b",
    re.I,
)
INTRODUCES = re.compile(
    r"\b(let|take|choose|pick|fix|consider|given|any|all|every|each)( (?!has|have|is|are)\w+){0,3}\W*$", re.I
)
OPENS_A_CASE = re.compile(r"(当|若|如果|假设|仅当)$")
GIVES_A_REASON = re.compile(
    r"^\W*(?-i:since|because|as|using)\b|\bwe (have )?used\b|\b(last|first|second|third|final) (\w+ )?"
    r"(step|line|row|(in)?equality|equation)\b|^\W*(因为|由于)",
    re.I,
)
ADDS_A_CONDITION = re.compile(r"[^,.;:]*\b(and|with|such that|satisf\w+)( X)*\W*")
NOT_MEANT = re.compile(
    r"\b(would|were|common (mistake|error)|tempting|na[iï]ve\w*|incorrect\w*|not true"
    r"|to (first|second|leading)[- ]order"
    r"|approximately|roughly|heuristically|informally|ignoring|neglecting)\b",
    re.I,
)
# A fact that is stated in words as the ground of a step, or a scene that is set for it.
_A_FACT = (
    r"\b(is|are|has|have|being|becomes|vanish\w*)( (?!that\b|used\b|as\b|given\b|(the )?follow)(?-i:[a-z]{2,}|a\b))"
)
GROUNDS_IN_WORDS = re.compile(
    rf"{_A_FACT}[^.]*[,.;:] ?(and )?(so|hence|thus|therefore|then)\b[^.]*$|\b(since|because)\b[^,.]*{_A_FACT}[^.]*$"
    rf"|{_A_FACT}[^.]*:\s*$|\bsymmetr[^.]*$"
    r"|(^|[.,:] )\W*(for|in|on|at) (an?|the) (?!last|end|next|same|\w+ (term|sum|step|side))[^.]*$",
    re.I,
)
GROUNDS_AFTER = re.compile(rf"[ ,(]*(since|because|as|where|the)\b[^,.]*{_A_FACT}")
ENDS_IN_A_CLASH = re.compile(r"[^.]*\b(contradict\w*|absurd|impossible)\b")
STATES_A_PROPERTY = re.compile(r"(?<!that )(?<!which )\bsatisf(y|ies)\W*$")
TAKES_AS_GIVEN = re.compile(r"\b(if|let|assum\w+|suppos\w+|provided|whenever|when|where)\b", re.I)
QUANTIFIES = re.compile(r"\bfor( (all|any|each|every))?$", re.I)
QUALIFIES_ITS_SENTENCE = re.compile(r"\w (for|at|in|if|when(ever)?|unless)$")
AT_AN_OPTIMUM = re.compile(
    r"\b((at|for) (the|an?|this|that) (\w+ )?(optim|minim|maxim|solution|equilibri|fixed point|saddle)\w*"
    r"|(optimality|KKT|first.order) conditions?|complementary slackness|(with|attains?|for) equality)\b",
    re.I,
)
MAKES_AN_EQUATION = re.compile(r"\b(disjoint|exclusive|partition\w*|orthogonal\w*|orthonormal|uncorrelated)\b", re.I)
