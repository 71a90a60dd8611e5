"""When a failing step is a slip, although some words of the text are not understood.

Such words may put a condition on the step. But a line of a calculation that is one small change away from an identity,
or that fails at every value, is far more likely mistyped. So the doubt is lifted if the sentences next to it can hold
no condition, and no earlier word is known to set a lasting one. A line about sums, vectors or means asks less of the
words, if it serves the argument as well once it is repaired.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from regretproof.language.latex.sentences import Supposed, parse
from regretproof.language.latex.vocabulary import features, is_english
from regretproof.logic.terms import RELATIONS, Term, subterms
from regretproof.prover.derivation.steps import Chain, NearbyWords, Step

_MATHEMATICS = re.compile(
    r"\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)|\\begin\{((?:align|eq|gather|mult|flalign)\w*\*?)\}.*?\\end\{\1\}",
    re.S,
)
_MARKUP = re.compile(r"\\(begin|end)\{\w+\*?\}|\\[A-Za-z]+")
_LEAST_ENGLISH = 0.6  # of the words of a sentence, that the vocabulary must have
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
# The same for a line that needs no condition once it is repaired. Only words whose business it is to set one count.
_SUPPOSES = re.compile(
    r"\b(assum\w*|suppos\w*|w\.?l\.?o\.?g|generality|symmetr\w*|(now|here) on|henceforth|throughout|contradict\w*"
    r"|contrary|restrict\w*|cases?|may as well|normali[sz]\w*|(re)?scal\w*|pretend|imagine|simplicity|worst|exactly)\b",
    re.I,
)
_PICKS_ROUNDS = re.compile(r"\b(mistakes?|errors?|errs|wrong\w*|correct\w*|right on|rounds? (in|on|at) which)\b", re.I)
_PICKS_OUTCOMES = re.compile(r"\b(events?|probability|conditio\w*|good|clean|nice|typical\w*|lucky)\b", re.I)
_CONDITIONAL = re.compile(
    r"\b(if|when(ever)?|unless|provided|otherwise|else|until|once|such|either|would|might|could|were|must|should"
    r"|want\w*|wish\w*|hope|need\w*|ask\w*|requir\w*|demand\w*|equat(e|ing)|solv\w*|set(?! up)\w*|tempt\w*|naive\w*"
    r"|false|fails?|guess\w*|tr(y|ied)|choos\w*|pick\w*|tun(e|ing)|balanc\w*|optim\w*|tight|equality|equal\w*|same"
    r"|bits?|binary|identical|agree\w*|coincid\w*|parallel|constant|attain\w*|rough\w*|approx\w*|about|around|ignor\w*|neglect\w*"
    r"|example|instance|long as|enough|sufficiently)\b|\?",
    re.I,
)
_A_BOUND = (
    r"(cauchy\W*(schwart?z)?|c\W*s|h.lder|jensen|markov|chebyshev|hoeffding|young|am\W*gm|triangle|union|lipschitz\w*"
    r"|convexity|concavity|boundedness|contraction|non-?expansive\w*)('s)?"
    r"( (inequality|bound|lemma|property|condition|continuity|assumption))?"
)
# A whole clause, such as "by Jensen's inequality" or "the losses being bounded".
_CITATION = re.compile(
    rf"\W*((by|using|from|applying|now|then|we use|we apply|the) +)*{_A_BOUND}"
    r"( (gives|yields|we (get|have|obtain)))?[\WR]*"
    r"|\W*(the +)?\w+ +(being|is|are) +(X\W*)?(lipschitz|bounded|convex)\W*",
    re.I,
)
_UNASSERTED = re.compile(
    r"\b(if|when(ever)?|unless|would|might|could|were|must|should|want\w*|wish\w*|hope|ask\w*|requir\w*|demand\w*"
    r"|suppos\w*|assum\w*|imagine|pretend|equat(e|ing)|solv\w*|tempt\w*|naive\w*|careless\w*|false|wrong\w*|mistak\w*"
    r"|errors?|incorrect\w*|typo\w*|fails?|guess\w*|not|never|rough\w*|approx\w*|ignor\w*|neglect\w*|up to)\b|\?|n't",
    re.I,
)
_CLAUSE_END = re.compile(r"[,;:()]|\b(?:and|as|since|because|so|with|which|but)\b", re.I)
_LEADS_INTO_A_FORMULA = re.compile(r"\b(is|equals|becomes|satisfies|reads)\W*(R\W*)?$")
_OPENS_WITH_A_PLACE = re.compile(
    r"(^|[,:;]|\b(and|so|but|then|now)\b)\W*(on|in|at|for|with(in|out)?|under|along|(in|out)side|after|before|during|given)\b",
    re.I,
)
_READ_CONDITION = re.compile(r"\b(if|when|assume|suppose)( that)? +R +(?=[,.%]|then|so\b|\n)", re.I)
# A phrase that says where or when a formula holds starts with one of these.
_PLACES_IT = re.compile(
    r"\b(on|in|at|for|with(in|out)?|under|along|(in|out)side|after|before|during|among|near|between|except|while|were"
    r"|given|over|beyond|below|above|until|equal|same|identical|bits?|binary|up to)\b",
    re.I,
)
_OPENS_A_STATEMENT = frozenset(
    {"<link>", "<determiner>", "<inference>", "<operation>", "<person>", "X", "F", "by", "as"}
)
_CONNECTIVES = frozenset(
    "so hence thus then therefore whence consequently and that this which it is i e we get have obtain find gives"  # noqa: SIM905
    " yields implies means follows equivalently rearranging simplifying finally".split()
)
_DISPLAY_END = "∎"
_SENTENCE_END = re.compile(r"[.!]\s|(?<= R )\s*\n\s*\n")
_REACH_OF_A_STRAY_SIGN = 20  # lines, over which a relation sign outside any formula may be a supposition


def with_evidence_needed(chains: list[Chain], text: str) -> list[Chain]:
    """Say of each step that only words put in doubt what would show it to be a slip."""
    words = _READ_CONDITION.sub("", _MATHEMATICS.sub(_only_words, _COMMENT.sub("", text))).split("\n")

    def marked(step: Step, chain: Chain) -> Step:
        if step.settled_by is None or (formula := step.formula) is None:
            return step
        first, last = chain.steps[0].line, chain.steps[-1].end_line or chain.steps[-1].line
        before, after = "\n".join(words[: first - 1]), _SENTENCE_END.split("\n".join(words[last:]).lstrip(" \n."))[0]
        goes_on = after.lstrip()[:1].islower() or after.lstrip()[:1] in "(,"
        own = " ".join(words[first - 1 : last])
        near = [*_sentences(before)[-1:], *_sentences(own), after if goes_on else ""]
        earlier = _sentences(before.rpartition(_DISPLAY_END)[2])[-2:-1]
        if step.settled_by == "absurdity":
            is_free = all(map(_names_no_condition, [*near, *earlier]))
            is_general = is_free and not _narrows(f"{before} {own}", formula)
            margin = words[step.line - 1 : step.end_line or step.line] if step.line > first else []
            is_for_this = any(map(_CITATION.fullmatch, _CLAUSE_END.split(_last_words(before, own, near[-1]))))
            cites = (is_for_this and _cites_only_a_bound(near)) or _cites_only_a_bound(margin)
            step = replace(step, nearby=NearbyWords(True, all(map(_asserts, near)), is_free, is_general, cites))
        if not all(map(_holds_no_condition, near)) or any(map(_may_set_a_scene, earlier)):
            return replace(step, settled_by=None)
        if _LIMITS_THE_REST.search(before) or (_is_of_a_round(formula) and _LIMITS_THE_ROUNDS.search(before)):
            return replace(step, settled_by="identity")
        return step

    return [replace(chain, steps=tuple(marked(step, chain) for step in chain.steps)) for chain in chains]


def _last_words(before: str, own: str, after: str) -> str:
    """Those around a formula, back to the one before it, which has reasons of its own."""
    return ";".join([*_sentences(before.rpartition(" R ")[2])[-1:], *_sentences(own), after])


def _cites_only_a_bound(sentences: Sequence[str]) -> bool:
    """An inequality is named, and no clause can give a second reason. The one that leads into a formula gives none."""
    clauses = [clause for sentence in sentences for clause in _CLAUSE_END.split(sentence)]
    citing = [each for each in clauses if _CITATION.fullmatch(each)]
    others = [each for each in clauses if each not in citing and not _LEADS_INTO_A_FORMULA.search(each)]
    return bool(citing) and all(only_connects(re.sub(r"\b[RX]\b", "", each)) for each in others)


def _narrows(words: str, formula: Term) -> bool:
    """Whether they may have put the text in a case, on some of the rounds, or on an event."""
    return bool(
        _SUPPOSES.search(words)
        or (_is_of_a_round(formula) and _PICKS_ROUNDS.search(words))
        or (formula.random and _PICKS_OUTCOMES.search(words))
    )


def _asserts(sentence: str) -> bool:
    return _is_english(sentence) and not _UNASSERTED.search(sentence)


def _names_no_condition(sentence: str) -> bool:
    """It is English, has no word that brings in a condition, and does not open with a place or a time."""
    return _is_english(sentence) and not (_CONDITIONAL.search(sentence) or _OPENS_WITH_A_PLACE.search(sentence))


def _is_english(sentence: str) -> bool:
    words = re.findall(r"\b[a-z]{2,}", _MARKUP.sub(" ", sentence))
    is_latin = "".join(filter(str.isalpha, sentence)).isascii()
    return is_latin and sum(map(is_english, words)) >= _LEAST_ENGLISH * len(words)


def _only_words(formula: re.Match[str]) -> str:
    """Line for line, with R for a relation and X for a term. A display ends a sentence."""
    rows = [" ".join(_WORDS_INSIDE.findall(row)) for row in formula[0].split("\n")]
    mark = " R " if re.search(r"[<>=]|\\([lg]eq?|neq?|in)\b", formula[0]) else " X "
    return (
        mark + "\n".join(rows) + (f"{_DISPLAY_END}. " if len(rows) > 1 or formula[0].startswith(("$$", r"\[")) else " ")
    )


def only_connects(prose: str) -> bool:
    """Whether all that it says is that one formula follows from another."""
    words = _MARKUP.sub(" ", prose).lower()
    return all(word in _CONNECTIVES for word in re.findall(r"[^\W\d_]+", words))


def _holds_no_condition(sentence: str) -> bool:
    """It is plain, or else a statement in known words with no phrase of time or place."""
    spelled = re.findall(r"[A-Za-z]+|[,:;()]", _MARKUP.sub(" ", sentence))
    words = [{"R": "F", "X": "X"}.get(word, word.lower()) for word in spelled]
    parsed = parse(words, Supposed())
    if parsed.stuck_at is None and not parsed.caveats:
        return True
    is_known = all(len(word) == 1 or is_english(word.lower()) or word.istitle() for word in spelled)
    first = next((word for word in words if word.isalpha()), "X")
    is_a_statement = not _OPENS_A_STATEMENT.isdisjoint(features(first))
    return is_known and is_a_statement and not (_PLACES_IT.search(sentence) or _LIMITS_ITS_NEIGHBOUR.search(sentence))


def _may_set_a_scene(sentence: str) -> bool:
    """As "On quiet days nothing moves." does for the sentence after it."""
    first = re.findall(r"[a-z]+", sentence.lower())[0]
    return bool(_PLACES_IT.fullmatch(first) or _LIMITS_ITS_NEIGHBOUR.search(sentence))


def _is_of_a_round(formula: Term) -> bool:
    indices = [index for part in subterms(formula) if part.name for index in part.indices]
    return formula.op == "forall" or any(index.free and index.free <= formula.free for index in indices)


def _sentences(words: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(words) if re.search("[a-z]{2}", sentence)]


def looks_supposed(step: Step, line: int, defined_names: Collection[str]) -> bool:
    """By its words or by its shape, as `eta = 1/G` and `x >= 0` do, and not only for standing among unread words."""
    sides = step.formula.args if step.formula and step.formula.op in RELATIONS else ()
    is_free = bool(sides) and sides[0].op == "var" and not sides[0].drawn and sides[0].name not in defined_names
    sets_a_letter = is_free and step.settled_by is None
    is_in_reach = bool(step.source) or line - step.line <= _REACH_OF_A_STRAY_SIGN
    return (step.is_supposed and is_in_reach) or step.supposed_from == 0 or sets_a_letter
