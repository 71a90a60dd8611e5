"""When a failing step is a slip, although some words of the text are not understood.

Such words may put a condition on the step. But a line of a calculation that is one small change away from a proved one,
or that fails at every value, is far more likely mistyped, so long as no word near it speaks of a condition.
"""

from __future__ import annotations

import re
from dataclasses import replace

from regretproof.logic.terms import Term, subterms
from regretproof.prover.derivation.steps import Chain, Evidence, Step
from regretproof.prover.repairs.records import Repair

_MATHEMATICS = re.compile(
    r"\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)|\\begin\{((?:align|eq|gather|mult|flalign)\w*\*?)\}.*?\\end\{\1\}",
    re.S,
)
_COMMENT = re.compile(r"(?<![\\\d])%[^\n]*")
_WORDS_INSIDE = re.compile(r"(?<![_^])(?<![_^]\{)\\(?:text\w*|mbox|intertext|tag)\{([^{}]*)")
_LASTING = (
    r"assum\w*|suppos\w*|w\.?l\.?o\.?g|generality|symmetr\w*|(now|here) on|henceforth|throughout|contradict\w*|contrary"
    r"|restrict\w*|cases?|event|may as well|enough|sufficiently|normali[sz]\w*|(re)?scal\w*|pretend|imagine"
    r"|(non.?)?(positive|negative|zero)"
    r"|(take|keep|let|fix|pick|choose|consider) +X +(be )?(large|small|big|so|such|in|to|close)"
)
_SOME_ROUNDS = r"mistakes?|errors?|errs|wrong\w*|correct\w*|updates?|only|condition\w*|rounds? (in|on|at) which"
_PASSING = (
    r"if|when(ever)?|unless|provided|otherwise|else|until|once|such|some|either|or|not|never|no|but|would|might|could"
    r"|must|should|want\w*|wish\w*|hope|need\w*|ask\w*|requir\w*|demand\w*|equat(e|ing)|solv\w*|set(?! up)\w*"
    r"|tempt\w*|naive\w*|false|fails?|guess\w*|tr(y|ied)|choos\w*|pick\w*|tun(e|ing)|best|worst|optim\w*|m(in|ax)imi\w*"
    r"|(small|larg|bigg)\w*|tight|equality"
    r"|probability|rough\w*|approx\w*|about|around|ignor\w*|neglect\w*|example|instance|where|long as"
)
# Words that may limit all that follows them, those that may pick some rounds, and those that limit one formula.
_LIMITS_THE_REST = re.compile(rf"\b({_LASTING})\b", re.I)
_LIMITS_THE_ROUNDS = re.compile(rf"\b({_SOME_ROUNDS})\b", re.I)
_LIMITS_ITS_NEIGHBOUR = re.compile(rf"\b({_LASTING}|{_SOME_ROUNDS}|{_PASSING})\b|\?|n't", re.I)
_READ_CONDITION = re.compile(r"\b(if|when|assume|suppose)( that)? +R +(?=[,.%]|then|so\b|\n)", re.I)
_SENTENCE_END = re.compile(r"[.!]\s")
_TYPING_SLIPS = ("relation", "sign", "index", "square", "bracket")  # another constant or factor may be another case


def with_evidence_needed(chains: list[Chain], text: str) -> list[Chain]:
    """Say of each step that only words put in doubt what would show it to be a slip."""
    words = _READ_CONDITION.sub("", _MATHEMATICS.sub(_only_words, _COMMENT.sub("", text))).split("\n")

    def marked(step: Step, chain: Chain) -> Step:
        if step.settled_by is None or step.formula is None:
            return step
        first, last = chain.steps[0].line, chain.steps[-1].end_line or chain.steps[-1].line
        before, after = "\n".join(words[: first - 1]), _SENTENCE_END.split("\n".join(words[last:]).lstrip(" \n."))[0]
        goes_on = after.lstrip()[:1].islower() or after.lstrip()[:1] in "(,"
        near = [*_sentences(before)[-1:], *words[first - 1 : last], after if goes_on else ""]
        if _LIMITS_ITS_NEIGHBOUR.search(" ".join(near)):
            return replace(step, settled_by=None)
        if _LIMITS_THE_REST.search(before) or (_is_of_a_round(step.formula) and _LIMITS_THE_ROUNDS.search(before)):
            return replace(step, settled_by="identity")
        return step

    return [replace(chain, steps=tuple(marked(step, chain) for step in chain.steps)) for chain in chains]


def _only_words(formula: re.Match[str]) -> str:
    """Line for line, with R for a relation and X for a term. A display ends a sentence."""
    rows = [" ".join(_WORDS_INSIDE.findall(row)) for row in formula[0].split("\n")]
    mark = " R " if re.search(r"[<>=]|\\([lg]eq?|neq?|in)\b", formula[0]) else " X "
    return mark + "\n".join(rows) + (". " if len(rows) > 1 or formula[0].startswith(("$$", r"\[")) else " ")


def _is_of_a_round(formula: Term) -> bool:
    indices = [index for part in subterms(formula) if part.name for index in part.indices]
    return formula.op == "forall" or any(index.free and index.free <= formula.free for index in indices)


def _sentences(words: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(words) if re.search("[a-z]{2}", sentence)]


def shows_a_slip(repair: Repair, needed: Evidence) -> bool:
    relation = repair.formula
    while relation.op in ("forall", "implies"):
        relation = relation.args[-1]
    if relation.op == "=" and repair.kind != "relation":
        return True
    return needed == "near miss" and repair.kind in _TYPING_SLIPS
