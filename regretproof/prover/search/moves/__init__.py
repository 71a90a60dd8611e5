"""The moves, and the order in which the search asks for them. No module here imports another."""

from __future__ import annotations

from regretproof.logic.terms import INEQUALITIES
from regretproof.prover.search.algebra import COMPARISONS, SIGNS
from regretproof.prover.search.engine.tactics import Tactic, TacticTable
from regretproof.prover.search.moves import (
    balls,
    bounding,
    cases,
    contact,
    contraposition,
    derivatives,
    extra_facts,
    induction,
    logic,
    means,
    named_inequalities,
    pieces,
    potentials,
    regrouping,
    restating,
    series,
    squares,
    substitutions,
    summands,
    termwise,
)

TACTICS = TacticTable(
    before_tidying=[
        Tactic(restating.logarithms_of_high_powers, tuple(INEQUALITIES), least_budget=0, shallow=True),
    ],
    on_tidy_form=[
        Tactic(cases.case_splits, ("=",)),
        Tactic(logic.to_inequalities, ("=", "not", "or"), least_budget=0, shallow=True),
        Tactic(balls.on_a_box, least_budget=0, shallow=True),
        Tactic(restating.factors, least_budget=0, shallow=True),
        Tactic(balls.on_a_wide_box, (*SIGNS, "or"), least_budget=1),
        Tactic(substitutions.by_values),
        Tactic(potentials.final_weights),
        Tactic(potentials.round_by_round),
        Tactic(termwise.under_one_sum),
        Tactic(series.growing_series),
        Tactic(cases.by_branches),
        Tactic(cases.case_splits, (*SIGNS, "not", "or")),
        Tactic(means.at_the_mean),
        Tactic(bounding.by_direct_bounds),
        Tactic(regrouping.regrouped, COMPARISONS),
        Tactic(squares.sum_of_squares),
        Tactic(derivatives.from_anchors),
        Tactic(restating.exponentials),
        Tactic(restating.logarithms),
        Tactic(restating.squares),
        Tactic(restating.without_floor),
        Tactic(bounding.by_inner_bounds),
        Tactic(substitutions.by_equations),
        Tactic(contact.from_points_of_contact, least_budget=0),
        Tactic(substitutions.changes_of_variable),
        Tactic(pieces.between_turning_points),
        Tactic(extra_facts.at_first_indices),
        Tactic(extra_facts.integrality),
        Tactic(extra_facts.exponentiated),
        Tactic(extra_facts.numeric_bounds, (*SIGNS, "or"), least_budget=2),
        Tactic(contraposition.against_a_fact),
        Tactic(induction.on_a_length, COMPARISONS),
    ],
    after_tidy_form_fails=[
        Tactic(named_inequalities.by_name, tuple(INEQUALITIES)),
        Tactic(derivatives.of_quotients, tuple(INEQUALITIES), least_budget=2),
        Tactic(summands.separately, ("<=", ">="), shallow=True),
    ],
)
