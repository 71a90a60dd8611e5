"""The words that say what part a formula plays. Most are matched at the end of the sentence that leads up to it."""

from __future__ import annotations

import re


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.I)


def last_sentence(prose: str) -> str:
    sentence = re.split(r"(?<![A-Z]\.[a-z])(?<!\bi\.e)[.!?] (?=.*[a-zA-Z]{2})|\\par|\\begin\{proof\}", prose)[-1]
    return re.sub(r"\\[A-Za-z]+|[{}*]", " ", sentence).strip()


_FOR = r"for( (all|every|each|any))?( (real|integer|round|expert|number|index)s?)?"
TRAILING = _cue(
    rf"\W*((which |that |this )?(is )?(holds?|valid|true) )?({_FOR}|if|when(ever)?|provided( that)?|as long as)\W*"
)
SUPPOSED = _cue(
    r"\b(suppos|assum)(e|ing)\b((?!\b(then|so|get)\b)[^,]*|, [^,]*,( that)?|[^,]*, (i\.e\.|that is),?)$"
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
DEFINED = _cue(r"\b(let(ting)?|defin(e|ing)|set(ting)?|put(ting)?|writ(e|ing)|denot(e|ing)|tak(e|ing)|with|where|at)\b")
DOUBTED = _cue(
    r"(\bnot|n't) (true|hold|have|the case|say|conclude)|\b(false|wrong|contradict\w*|exists?|for some|there is an?|"
    r"either(?! case| way)|unless|would|until|derivative|m(in|ax)imi[sz]ed|attained|cases)\b"
    r"(?<!both cases)(?<!all cases)|^\W*or\W*$"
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
