"""When a failing step is a slip, although some words of the text are not understood.

Such words may put a condition on the step. But a line of a calculation that is one small change away from a proved one,
or that fails at every value, is far more likely mistyped, so long as no word near it speaks of a condition.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from regretproof.prover.derivation.steps import Chain, Evidence, Step

if TYPE_CHECKING:
    from regretproof.prover.repairs.finding import Repair

_MATHEMATICS = re.compile(
    r"\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)|\\begin\{((?:align|eq|gather|mult|flalign)\w*\*?)\}.*?\\end\{\1\}",
    re.S,
)
_WORDS_INSIDE = re.compile(r"\\(?:text\w*|mbox|intertext|tag)\{([^{}]*)")
_LASTING = (
    r"assum\w*|suppos\w*|w\.?l\.?o\.?g|generality|symmetr\w*|(now|here) on|henceforth|throughout|contradict\w*|contrary"
    r"|restrict\w*|cases?|event|only|may as well|enough|sufficiently|normali[sz]\w*|(re)?scal\w*|pretend|imagine"
    r"|(non.?)?(positive|negative|zero)|large|small|mistakes?|errors?|errs|wrong|condition\w*"
)
_PASSING = (
    r"if|when\w*|unless|provided|otherwise|else|until|once|such|some|either|or|not|never|no|but|would|might|could|must"
    r"|should|want\w*|wish\w*|hope|need\w*|ask\w*|requir\w*|demand\w*|equat(e|ing)|solv\w*|set\w*|tempt\w*|naive\w*|false"
    r"|fails?|guess\w*|tr(y|ied)|choos\w*|pick\w*|tun(e|ing)|best|worst|optim\w*|m(in|ax)imi\w*|\w+est|tight|equality"
    r"|probability|rough\w*|approx\w*|about|around|ignor\w*|neglect\w*|example|instance|where|long as"
)
# Words that may limit all that follows them, and words that may limit only the formula beside them.
_LIMITS_THE_REST = re.compile(rf"\b({_LASTING})\b", re.I)
_LIMITS_ITS_NEIGHBOUR = re.compile(rf"\b({_LASTING}|{_PASSING})\b|\?|n't", re.I)
_SENTENCE_END = re.compile(r"[.!]\s|\n\s*\n")
_SENTENCES_BEFORE = 2
_TYPING_SLIPS = ("relation", "sign", "index", "square", "bracket")  # another constant or factor may be another case


def with_evidence_needed(chains: list[Chain], text: str) -> list[Chain]:
    """Say of each step that only words put in doubt what would show it to be a slip."""
    words = _MATHEMATICS.sub(_only_words, text).split("\n")

    def marked(step: Step, chain: Chain) -> Step:
        if step.settled_by is None:
            return step
        first, last = chain.steps[0].line, chain.steps[-1].end_line or chain.steps[-1].line
        before, after = "\n".join(words[: first - 1]), "\n".join(words[last:])
        near = [*_sentences(before)[-_SENTENCES_BEFORE:], *words[first - 1 : last], *_sentences(after)[:1]]
        if _LIMITS_ITS_NEIGHBOUR.search(" ".join(near)):
            return replace(step, settled_by=None)
        return replace(step, settled_by="identity") if _LIMITS_THE_REST.search(before) else step

    return [replace(chain, steps=tuple(marked(step, chain) for step in chain.steps)) for chain in chains]


def _only_words(formula: re.Match[str]) -> str:
    """Line for line. A display ends a sentence."""
    rows = [" ".join(_WORDS_INSIDE.findall(row)) for row in formula[0].split("\n")]
    return " X " + "\n".join(rows) + (". " if len(rows) > 1 or formula[0].startswith(("$$", r"\[")) else " ")


def _sentences(words: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(words) if re.search("[a-z]{2}", sentence)]


def shows_a_slip(repair: Repair, needed: Evidence) -> bool:
    relation = repair.formula
    while relation.op in ("forall", "implies"):
        relation = relation.args[-1]
    if relation.op == "=" and repair.kind != "relation":
        return True
    return needed == "near miss" and repair.kind in _TYPING_SLIPS
