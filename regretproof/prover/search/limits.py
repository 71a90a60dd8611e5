"""The search's shared cut-offs. Raising one may find more proofs and take longer; none bears on soundness."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SearchLimits:
    # The driver
    first_turn: int = 600  # of a view, in units of work, each about a tenth of a millisecond
    building_work: int = 5_000  # beyond its turn, for setting up a view
    recent_results: int = 16  # a step is tried first with this many of the latest results, or up to twice as many
    contradiction_rounds: int = 4  # spent on denying one hypothesis from the others
    contradiction_effort: int = 2
    refuting_seconds: float = 8  # at a time, between rounds of the search
    example_seconds: float = 0.3  # for a point that meets the hypotheses, before a contradiction is looked for

    # Views
    abstracted_facts: int = 12  # that are weighed for one goal, besides the plain ones
    few_facts: int = 3  # with no more than so many and no definition, nothing is abstracted
    likeliest_share: int = 10  # of a first turn
    named_share: int = 3  # the same, for the view that a step names
    neighbour_share: int = 2
    widest_ratio: int = 2  # between the turns of two views, once every stage has had its own
    second_share: int = 4  # the second turn of a view that has all the facts
    sampling_work: int = 50  # what one test of an abstraction counts for
    plain_size: int = 3  # nodes in the bound of a plain fact
    plain_fact_work: int = 600  # on one proposal
    plain_fact_budget: int = 2
    whole_rounds: int = 5  # a search with fewer rounds leaves the idle givens aside

    # Contexts
    few_samples: int = 25  # a context left with fewer draws its own
    aligned_terms: int = 3  # that a sum gives up to match a shorter one
    instances: int = 12  # of one quantified fact, for one goal
    latest_facts: int = 4  # that may be what makes a case impossible

    # The simplifier
    factored_monomials: int = 200
    factored_exp_degree: int = 12  # exp(12*x) is still a power of exp(x)
    root_degree: int = 6  # x^(1/6) is still a root, and x^(1/7) is an exponential
    exp_log_power: int = 24  # exp(k*log(x)) becomes x^k
    exp_log_power_of_sum: int = 4  # the same where x is a sum, which would be multiplied out
    unrolled_terms: int = 12  # of a sum, product or power
    unrolled_recurrence: int = 8  # steps
    telescoped_sums: int = 12
    interpolation_growth: int = 4  # how many times larger a term may grow to be rid of a `max`

    # Arithmetic. An effort is a limit on z3's own count of steps.
    side_condition_nesting: int = 3
    gathered_facts: int = 70
    fact_distance: int = 2  # shared atoms between the goal and the farthest fact gathered
    solver_degree: int = 9  # past this, z3 is apt to overrun its limits
    hopeless_degree: int = 18  # past this, a goal in several unknowns gets linear arithmetic alone
    factoring_degree: int = 5  # from this on, a side condition is factored first
    complete_size: int = 6  # the unknowns, and the degree, that the complete procedure is given at no effort
    complete_size_per_effort: int = 2
    quick_effort: int = 8_000
    derived_fact_effort: int = 20_000
    chain_effort: int = 100_000
    enclosure_digits: int = 6  # to which a constant such as log(2) is bounded
    compared_arguments: int = 7  # of exp, and of log
    compared_sums: int = 14
    compared_entries: int = 21
    products: int = 40  # of two facts

    # Bounds
    eliminations: int = 10  # moves that a tactic keeps for one goal
    neighbours: int = 8
    tangent_exponentials: int = 5
    tangent_products: int = 2
    tangent_monomials: int = 3
    monotone_arguments: int = 6
    bounded_maxima: int = 2
    bounded_sums: int = 4

    # Matching a lemma
    trigger_atoms: int = 4
    paired_logarithms: int = 5
    trigger_denominators: int = 2
    trigger_factors: int = 5  # in the body of a sum
    trigger_matches: int = 24
    extreme_depth: int = 3  # bounds chained to find the a and b of `a <= z[j] <= b`
    extreme_width: int = 4

    # Functions of one variable
    function_forms: int = 5
    functions: int = 6
    cheap_functions: int = 4  # a later one costs more
    split_functions: int = 2  # that may split the goal at an anchor
    anchor_limits: int = 2  # on each side
    anchor_names: int = 3
    undefined_anchor_share: float = 0.2  # of the samples
    undefined_slope_share: float = 0.3
    tight: float = 1e-9  # a sampled value below this is taken for zero

    # Boxes and pieces
    box_dimensions: int = 3
    box_pieces: int = 400  # times the square of the effort
    line_grid: int = 65  # points at which a box of one dimension is sampled first
    box_grid: int = 9  # along each side of a larger one
    box_margin: float = 1e-15  # the least value at which balls are worth trying
    cut_functions: int = 3
    turning_points: int = 4
    cut_bits: int = 60  # in the denominator of a cut
    flat_slope: float = 1e-11  # too slight to have a sign
    zero_slope: float = 1e-12  # at an exact minimum
    guessed_denominator: int = 12  # of an exact minimum
    guessed_inner_denominator: int = 4  # of the fraction under its exp, log or root
    guessed_exp: float = 1e30  # the largest minimum that may be an exp or a root
    guessed_log: float = 5

    # Cases
    case_splits: int = 4
    free_case_depth: int = 6  # deeper than this, a split on an `if` has a cost
    free_discrete_atoms: int = 3

    # Sums and inductions
    weights: int = 3  # positive sums in proportion to which a term is shared out
    own_weights: int = 2
    leading_sums: int = 3
    inductions: int = 2
    strengthenings: int = 2
    peeled_terms: int = 6  # of a series, before it must grow
    tail_degree: int = 3  # the d in t^d * r^t

    # Restating a goal
    logarithm_groups: int = 4
    multiplied_power: int = 8  # a higher power in a tidy goal calls for logarithms
    written_power: int = 4  # as does a higher power of a compound term, as written
    exponentiated_ratio: int = 4
    squared_roots: int = 3
    grouped_terms: int = 8


LIMITS = SearchLimits()
