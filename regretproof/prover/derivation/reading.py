"""A text read into a derivation, with what only the text as a whole can say about its steps."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import permutations

from regretproof.language.latex.cursor import split
from regretproof.language.latex.macros import Include
from regretproof.language.latex.passages import Passage, read_passages
from regretproof.language.latex.phrases import LAST_MOVE
from regretproof.language.latex.symbols import Symbols
from regretproof.language.latex.tidy import RELATIONS, SIGNS
from regretproof.language.latex.tokens import PlacedError, Token
from regretproof.language.latex.worded import BEST
from regretproof.logic.statement import Statement
from regretproof.logic.terms import Lambda, Term, app, subterms, transform, var
from regretproof.prover.derivation.ambiguities import are_rivals
from regretproof.prover.derivation.case_names import (
    with_cases_by_round,
    with_equations_to_solve,
    with_results_applied,
    with_values_listed,
)
from regretproof.prover.derivation.chains import Chains
from regretproof.prover.derivation.glossary import WritersGlossary
from regretproof.prover.derivation.inductions import with_inductions
from regretproof.prover.derivation.steps import Chain, Derivation, Step
from regretproof.prover.derivation.tidying import tidied
from regretproof.prover.derivation.tuning import BEST_VALUE, with_late_values

MAX_STEPS = 200
_SAYS_BASE_TWO = re.compile(
    r"\b(all log(arithm)?s|log(arithm)?s are all)( here| below)?( are| taken| to| in| the)* base[ -]\$?(2|two)\b", re.I
)
_MAX_ENDING = 200  # characters


def read_derivation(
    text: str,
    problem: Statement,
    ints: Collection[str] = (),
    parameters: Collection[str] = (),
    include: Include | None = None,
) -> Derivation:
    """Read LaTeX or Markdown. `parameters` are the names of the problem that the student may choose.

    `include` gives the text of a file that an `\\input` names. Without it such a file is reported as unread.
    """
    symbols = _symbols(problem, ints, parameters)
    glossary = WritersGlossary(symbols)
    try:
        cut = read_passages(text, symbols.arities, include, tidied)
        if len(signs := _signs(cut.passages)) > MAX_STEPS:
            raise signs[MAX_STEPS].error(f"a derivation may have at most {MAX_STEPS} steps")
        reader = Chains(symbols, problem, parameters, cut, glossary)
        chains = reader.read(cut.passages)
        if _has_unknown_notation(chains, symbols) and glossary.learn(symbols, problem, cut.passages):
            symbols = _symbols(problem, ints, parameters)
            cut = read_passages(text, symbols.arities, include, tidied)
            for name, meaning in glossary.meanings.items():
                symbols.define(name, meaning)
            reader = Chains(symbols, problem, parameters, cut, glossary)
            chains = reader.read(cut.passages)
    except PlacedError as error:
        return Derivation(problem, (Chain((Step(error.line, 1, "", None, fault=str(error)),)),))
    names = symbols.arities.keys() - symbols.definitions.keys()
    chains = with_late_values(chains, names)
    for name in sorted(reader.unchosen):
        chosen = _with_late_choice(chains, name, names) or _with_best_value(chains, name, symbols)
        chains = chosen or _without_choice(chains, name, text)
    chains = with_equations_to_solve(_with_goal_announced(chains, problem.claim), parameters, text)
    chains = with_cases_by_round(with_inductions(with_values_listed(chains, problem), problem, text), problem)
    chains = _with_rivals(_with_doubtful_choice(chains))
    if cut.has_unread_words or "\\input" in text:
        chains = [chain.doubted("") for chain in chains]
    remarks = [*reader.remarks, *map(_skipped, cut.programs)]
    chains, remarks = (with_results_applied(some, problem, text) for some in (chains, remarks))
    if _SAYS_BASE_TWO.search(text) and not re.search(r"\bln|natural|log_\{?e", text):
        chains, remarks = _in_base_two(chains), _in_base_two(remarks)
    elif _may_mean_base_two(text, problem):
        chains, remarks = _also_in_base_two(chains), _also_in_base_two(remarks)
    ends_in_words = bool(LAST_MOVE.search(text[-_MAX_ENDING:]))
    return Derivation(problem, tuple(chains), ends_in_words, tuple(remarks), cut.has_unread_words)


def _skipped(program: Token) -> Chain:
    """It claims nothing, so it is only listed."""
    source, fault = r"\text{a block of code, which is not checked}", "it is a program, and is not checked"
    return Chain((Step(program.line, program.column, source, None, "assumption", fault, order=program.order),))


def _has_unknown_notation(chains: list[Chain], symbols: Symbols) -> bool:
    formulas = [step.formula for chain in chains for step in chain.steps]
    bounds_e = any(each and Term("e") in each.args for each in formulas)
    return bounds_e or any(each is None or not each.free <= symbols.arities.keys() for each in formulas)


def _signs(found: list[Passage]) -> list[Token]:
    return [
        sign
        for passage in found
        for sign in _signs(passage.remark) or split(passage.tokens, RELATIONS)[1] or [passage.place]
    ]


def _symbols(problem: Statement, ints: Collection[str], parameters: Collection[str]) -> Symbols:
    """The problem's own symbols, and names for the parts of it that a text refers to in words."""
    terms = [problem.claim, *problem.hypotheses, *problem.definitions]
    symbols = Symbols(terms, ints, parameters)
    parts = dict(zip(("LHS", "RHS"), problem.claim.args, strict=True)) if problem.claim.op in SIGNS else {}
    for op, name in BEST.items():
        extremes = [part for part in subterms(*terms) if part.op == op and part.free <= symbols.arities.keys()]
        if len(extremes) == 1:
            parts[name] = Term(op.replace("big", "arg"), extremes[0].args)
    for name in parts.keys() - symbols.arities.keys():
        symbols.define(name, Lambda((), parts[name]))
    return symbols


def _with_late_choice(chains: list[Chain], name: str, names: Collection[str]) -> list[Chain]:
    """`eta = c/sqrt(n)` is a choice once the text has said what c is."""
    for place, chain in enumerate(chains):
        step, *others = chain.steps
        if step.formula and step.formula.op == "=" and step.formula.args[0].name == name and not others:
            free = step.formula.args[1].free
            if step.kind == "claim" and not step.assumptions and name not in free and free <= set(names):
                return [*chains[:place], Chain((replace(step, kind="choice"),)), *chains[place + 1 :]]
    return []


def _with_best_value(chains: list[Chain], name: str, symbols: Symbols) -> list[Chain]:
    """If nothing else chooses `eta`, the definition of `eta^*` does."""
    for place, chain in enumerate(chains):
        first = chain.steps[0]
        if first.equation and not first.has_own_letter:
            head, value = first.equation.args
            if re.fullmatch(re.escape(name) + BEST_VALUE, head.name) and name not in value.free:
                choice = app("=", var(name, name in symbols.ints), value)
                steps = (replace(first, formula=choice, kind="choice", equation=None), *chain.steps[1:])
                return [*chains[:place], replace(chain, steps=steps, conclusion=None), *chains[place + 1 :]]
    return []


def _without_choice(chains: list[Chain], name: str, text: str) -> list[Chain]:
    if not re.search(rf"{re.escape(name)}\s*:?=|choos|choice|optim|tun(e|ing)", text, re.I):
        return chains
    return [chain.doubted(f"it may rest on a choice of {name} that was not read") for chain in chains]


def _with_doubtful_choice(chains: list[Chain]) -> list[Chain]:
    """Every step is judged under the choices, so none is surely false unless they are surely the text's."""
    steps = [step for chain in chains for step in chain.steps]
    for step in steps:
        if step.kind == "choice" and step.doubt:
            doubt = f"the choice on line {step.line} may not be the one that it rests on"
            return [chain.doubted(doubt, is_of_words=step.hedges is not None) for chain in chains]
    return chains


def _with_goal_announced(chains: list[Chain], goal: Term) -> list[Chain]:
    """A text that opens with the goal and comes to it again later has only announced it."""
    stating = [chain for chain in chains if chain.conclusion is goal and not chain.announced]
    if len(stating) < 2 or stating[0] is not chains[0] or len(chains[0].steps) > 1:
        return chains
    return [replace(chains[0], announced=True), *chains[1:]]


def _with_rivals(chains: list[Chain]) -> list[Chain]:
    """Two lone formulas that exclude each other may each name a case, whatever the words say."""
    lone = [chain.steps[0] for chain in chains if len(chain.steps) == 1 and chain.steps[0].kind == "claim"]
    starts: dict[Step, int] = {}
    for one, other in permutations(lone, 2):
        if one.formula and other.formula and one.supposed_from is None and are_rivals(one.formula, other.formula):
            starts[one] = min(one.order, other.order, starts.get(one, one.order))
    return [
        replace(chain, steps=(replace(step, supposed_from=starts[step]),))
        if (step := chain.steps[0]) in starts
        else chain
        for chain in chains
    ]


def _may_mean_base_two(text: str, problem: Statement) -> bool:
    """Whether the text says so, or writes only a bare \\log where the problem has only log2."""
    logs = {part.op for part in subterms(problem.claim, *problem.hypotheses)} & {"log", "log2"}
    says_so = re.search(r"\b(are|is|all)\b[^.$]*\bbase[ -]\$?(2|two)", text, re.I)
    return bool(says_so or (logs == {"log2"} and not re.search(r"\bln|log[_2₂]", text)))


def _base_two(term: Term) -> Term:
    return transform(term, lambda part: app("log2", *part.args) if part.op == "log" else part)


def _in_base_two(chains: list[Chain]) -> list[Chain]:
    """As natural logarithms the steps stay possible readings."""

    def changed(step: Step) -> Step:
        if step.formula is None or _base_two(step.formula) is step.formula:
            return step
        fallbacks = (step.formula, *map(_base_two, step.fallbacks))
        assumptions, equation = tuple(map(_base_two, step.assumptions)), step.equation and _base_two(step.equation)
        formula = _base_two(step.formula)
        return replace(
            step, formula=formula, fallbacks=fallbacks, narrowings=(), assumptions=assumptions, equation=equation
        )

    return [
        replace(
            chain, steps=tuple(map(changed, chain.steps)), conclusion=chain.conclusion and _base_two(chain.conclusion)
        )
        for chain in chains
    ]


def _also_in_base_two(chains: list[Chain]) -> list[Chain]:
    def with_fallback(step: Step) -> Step:
        if step.formula is None:
            return step
        other = _base_two(step.formula)
        return step if other is step.formula else replace(step, fallbacks=(other, *step.fallbacks))

    return [replace(chain, steps=tuple(map(with_fallback, chain.steps))) for chain in chains]
