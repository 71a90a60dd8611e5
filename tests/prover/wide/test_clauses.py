"""Known facts are cut into clauses, and each clause leads back to a theorem."""

import pytest

from regretproof import clock
from regretproof.language.plain.parser import parse_statement
from regretproof.logic.terms import num
from regretproof.prover.kernel.wide.rules import suppose
from regretproof.prover.search.engine.session import OutOfTimeError, Session
from regretproof.prover.wide.clauses import simple_clauses, whole_clause
from regretproof.prover.wide.goals import prove
from regretproof.prover.wide.knowledge import Knowledge, WideSearch

FACT = "(t >= 2 implies (X[t] >= 0 and E(X[t]) <= 1)) for t in 1..5"


def formula(text):
    return parse_statement(text, ["random(X)"], []).claim


@pytest.fixture
def knowledge():
    return Knowledge(WideSearch(Session(clock.now() + 60), prove), (suppose(formula(FACT)),))


def test_a_clause_keeps_its_ranges_and_guards(knowledge):
    clauses = simple_clauses(knowledge.theorems[0])
    assert [str(each.body) for each in clauses] == ["X[t] >= 0", "E(X[t]) <= 1"]
    assert [str(each) for each in clauses[1].conditions({"t": num(3)})] == ["1 <= 3 <= 5", "3 >= 2"]


@pytest.mark.parametrize(("index", "holds"), [(3, True), (1, False), (6, False)])
def test_a_clause_has_an_instance_only_where_its_conditions_hold(knowledge, index, holds):
    clause = simple_clauses(knowledge.theorems[0])[1]
    found = clause.at(knowledge, {"t": num(index)}, lambda rule: knowledge.using(rule, 0))
    assert (found and found.claim) is (formula(f"E(X[{index}]) <= 1") if holds else None)


def test_cutting_stops_where_it_is_told_to(knowledge):
    clauses = whole_clause(knowledge.theorems[0]).cut(lambda clause: clause.body.op != "implies")
    assert [each.body.op for each in clauses] == ["implies"]


def test_a_question_that_was_cut_short_is_asked_again(knowledge):
    def interrupted():
        raise OutOfTimeError

    with pytest.raises(OutOfTimeError):
        knowledge.search.remembered(("question",), interrupted)
    assert knowledge.search.remembered(("question",), lambda: knowledge.theorems[0]) is knowledge.theorems[0]
