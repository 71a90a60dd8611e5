"""What a text says of the law of its random terms, and the lines that a concentration inequality draws from it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress

from regretproof.errors import InputError
from regretproof.language.latex import phrases
from regretproof.language.latex.cursor import split, texts
from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.open_symbols import OpenSymbols
from regretproof.language.latex.passages import Passage
from regretproof.logic.terms import INEQUALITIES, SortError, Term, app, ascending, core_of, subterms
from regretproof.prover.proofreading.lines import LineTask

_MARTINGALE = r"martingale[- ]differences?"
_CENTRED = r"(zero|0)[- ]mean|mean[- ](zero|0)|cent(e?red)"
_OPENING = r"\W*(is|are|be)\b"
_KINDS = rf"independent|i\.?i\.?d\.?|random variables|Rademacher|{_MARTINGALE}"
# Any other word may bring in another subject, or deny what follows.
_DESCRIPTION = re.compile(
    rf"(?:[\s,]*(?:{_KINDS}|{_CENTRED}|is|are|be|an?|of|and|with|in|on|each|all|that|mutually|real|sequence|signs|random"
    r"|variables|identically|distributed|taking|having|values|supported|bounded|common|mean|expectation)(?![\w-]))*",
    re.I,
)
_LIES_IN = re.compile(r"\b(variables|values|supported|bounded|independent|i\.?i\.?d\.?) (in|on)$", re.I)
_HAS_THE_MEAN = re.compile(r"\b(with|and|having) (a )?(common )?(mean|expectation)$", re.I)
_BY_INDEPENDENCE = re.compile(
    r"(?<!without )\bindependence\b|\b(are|being) (\w+ly )?(independent|i\.?i\.?d)\b(?! of)", re.I
)
_CITES_A_MARTINGALE_BOUND = re.compile(r"\b(Azuma|Freedman)\b")
_DECLARATIONS = ("independent", "known")


class WordedLaws:
    """Of "let X_1, ..., X_n be i.i.d. in [0, 1] with mean mu", whose three formulas come one at a time."""

    def __init__(self, symbols: OpenSymbols) -> None:
        self._symbols = symbols
        self._family: Term | None = None  # that the sentence so far is about
        self._words_after = ""  # the last formula of that sentence, as far as they describe it

    def said_at(self, mention: Passage, term: Term | None) -> Iterator[Term]:
        """`term` is the mention's, if it is one."""
        words, family = self._words_after, self._family
        description = _DESCRIPTION.match(mention.after)
        self._family, self._words_after = None, description[0] if description else ""
        if term is not None and term.op == "at" and len(term.args) == 1:
            if re.match(rf"{_OPENING}[^,;]*\b({_KINDS})", self._words_after, re.I):
                self._family = term
                self._symbols.drawn.add(term.name)
                yield from _by_adjectives(term, self._words_after)
        elif family is not None and words and mention.before.endswith(f"X {words}"):
            if _LIES_IN.search(words) and (ends := interval_of(mention, self._symbols)):
                self._family = family
                yield from (app("<=", ends[0], family), app("<=", family, ends[1]))
            elif _HAS_THE_MEAN.search(words) and term is not None and not term.args:
                self._family = family
                yield app("=", app("E", family), term)


def introduces_a_family(mention: Passage, term: Term) -> bool:
    """As "let X_1, ..., X_n be independent" does."""
    is_let = re.search(r"\b(let|suppose|assume)( that)?$", phrases.last_sentence(mention.before), re.I)
    return bool(is_let and term.op == "at" and re.match(rf"{_OPENING}[^,;.]*\b({_KINDS})", mention.after, re.I))


def interval_of(mention: Passage, symbols: OpenSymbols) -> list[Term]:
    """The two ends, if it is a closed interval."""
    spelled = texts(mention.tokens)
    pieces = split(mention.tokens[1:-1], (",",))[0]
    if len(pieces) == 2 and all(pieces) and (spelled[0], spelled[-1]) == ("[", "]"):
        with suppress(InputError, SortError):
            return [Reader(symbols, mention.place).read(piece) for piece in pieces]
    return []


def independent_factors(formula: Term, words: str) -> Iterator[Term]:
    """After "by independence", the entries over which a sum or a product runs inside a mean."""
    if not _BY_INDEPENDENCE.search(phrases.last_sentence(words)):
        return
    averages = [part for part in subterms(formula) if part.op in ("E", "Var", "Pr")]
    for total in (part for part in subterms(formula) if part.op in ("sum", "prod", "forall")):
        entries = [part for part in subterms(total.body) if [each.name for each in part.args] == [total.index.name]]
        averaged = [each for each in entries if each in subterms(*averages) and each.name[:1].isupper()]
        if len(averaged) == 1:
            yield app("independent", app("family", averaged[0].args[0], app("span", *total.ends), averaged[0]))


def _by_adjectives(entry: Term, words: str) -> Iterator[Term]:
    is_a_sign = re.search(r"\bRademacher\b", words)
    if is_a_sign:
        yield app("in", entry, -1, 1)
    if is_a_sign or re.search(rf"\b({_CENTRED})\b", words, re.I):
        yield app("=", app("E", entry), 0)
    if re.search(_MARTINGALE, words, re.I):
        yield from (app("known", entry, entry.args[0]), app("=", app("E-given", entry, entry.args[0] - 1), 0))


def adapted(formula: Term, words: str) -> Iterator[Term]:
    """Whoever cites Azuma's inequality means that each term of the sum is settled in its own round."""
    if _CITES_A_MARTINGALE_BOUND.search(phrases.last_sentence(words)):
        for total in (part for chance in subterms(formula) if chance.op == "Pr" for part in subterms(chance)):
            entry = total.body if total.op == "sum" else total
            if entry is not total and entry.op == "at" and [each.name for each in entry.args] == [total.index.name]:
                yield app("forall", *total.range, app("known", entry, entry.args[0]))


def coefficients(formulas: Sequence[Term], drawn: Set[str]) -> set[str]:
    """In E(max of a sum of sigma[t] * a[j, t]), where the text calls only sigma random, a is a table of constants."""
    averages = [part for part in subterms(*formulas) if part.op in ("E", "Pr", "Var", "E-given", "Pr-given")]
    maxima = [each for each in averages if _is_a_mean_maximum(each) and not each.free.isdisjoint(drawn)]
    products = [part for part in subterms(*maxima) if part.op == "*"]
    pairs = [pair for part in products for pair in (part.args, part.args[::-1])]
    factors = {other.name for sign, other in pairs if sign.name in drawn and other.op == "at"}
    return factors.difference(drawn, *[each.free for each in averages if each not in maxima])


def _is_a_mean_maximum(average: Term) -> bool:
    return average.op == "E" and any(part.op == "bigmax" for part in subterms(average))


def calls_for_concentration(task: LineTask) -> bool:
    return is_a_concentration_bound(task.formula) and any(map(is_a_declaration, task.facts))


def is_a_declaration(line: Term) -> bool:
    return core_of(line).op in _DECLARATIONS


def gives_a_mean(line: Term) -> bool:
    """Of one entry, perhaps given the past."""
    relation = core_of(line)
    return relation.op == "=" and relation.args[0].op in ("E", "E-given") and relation.args[0].args[0].op == "at"


def is_a_concentration_bound(claim: Term) -> bool:
    """A chance, or the mean of a maximum, is at most a constant with an exponential or a logarithm in it."""
    if core_of(claim).op not in INEQUALITIES:
        return False
    average, bound = ascending(core_of(claim))
    has_a_rate = any(part.op in ("exp", "log") for part in subterms(average, bound))
    is_explicit = has_a_rate and all(each.op != "Pr" for each in subterms(bound))
    return is_explicit and (average.op == "Pr" or _is_a_mean_maximum(average))
