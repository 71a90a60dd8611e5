"""z3 and cvc5. Each yields True for a proof, or candidates for a counterexample."""

from __future__ import annotations

import time
from collections.abc import Iterator
from fractions import Fraction

from peers.smtlib import Query
from regretproof.logic.statement import Point
from regretproof.logic.terms import Term, app


def _queries(facts: list[Term], goal: Term, seconds: float, native: bool) -> Iterator[tuple[Query, int]]:
    """The lean encoding for half the time, then the richer one for the rest, each with its milliseconds."""
    end = time.monotonic() + seconds
    lean, rich = [Query([*facts, app("not", goal)], native=native, laws=laws) for laws in (False, True)]
    queries = [lean] if str(lean) == str(rich) else [lean, rich]
    for done, query in enumerate(queries):
        yield query, max(1, int(1000 * (end - time.monotonic()) / (len(queries) - done)))


def ask_z3(facts: list[Term], goal: Term, seconds: float) -> Iterator[Point | bool]:
    import z3

    for query, milliseconds in _queries(facts, goal, seconds, native=False):
        solver = z3.Solver()
        solver.set(timeout=milliseconds)
        solver.from_string(str(query))
        answer = solver.check()
        if answer == z3.unsat:
            yield True
        elif answer == z3.sat:
            model = solver.model()
            values = {symbol.name(): model[symbol] for symbol in model.decls()}
            point: Point = {}
            for name, symbol in query.variables.items():
                value = values.get(symbol, z3.IntVal(0))
                point[name] = Fraction((value.approx(30) if z3.is_algebraic_value(value) else value).as_string())
            yield point


def ask_cvc5(facts: list[Term], goal: Term, seconds: float) -> Iterator[Point | bool]:
    import cvc5

    for query, milliseconds in _queries(facts, goal, seconds, native=True):
        solver = cvc5.Solver(cvc5.TermManager())
        options = {"tlimit-per": str(milliseconds), "produce-models": "true", "nl-ext-tplanes": "true"}
        for option, setting in options.items():
            solver.setOption(option, setting)
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic ALL)\n{query}", "query")
        symbols = parser.getSymbolManager()
        while not (command := parser.nextCommand()).isNull():
            if "error" in (reply := command.invoke(solver, symbols)):
                raise RuntimeError(reply)
        if solver.checkSat().isUnsat():
            yield True
            continue
        # After `unknown` it still offers its last candidate, which is often real.
        declared = {str(term): term for term in symbols.getDeclaredTerms()}
        values = {name: solver.getValue(declared[symbol]) for name, symbol in query.variables.items()}
        if all(value.isRealValue() for value in values.values()):
            yield {name: Fraction(value.getRealValue()) for name, value in values.items()}
