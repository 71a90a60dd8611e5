"""The search's cut-offs. Raising one may find more proofs and take longer; none bears on soundness."""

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
    few_names: int = 2  # with more defined names, the likeliest view goes before the full ones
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
    as_written_effort: int = 30_000  # for a step from the facts that it names, before any is simplified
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

    # Changes of variable
    solved_equations: int = 3  # for one goal
    changes_of_variable: int = 2  # for one goal
    changed_names: int = 3  # the most that a goal may have
    same_ratio: float = 1e-6  # relative spread, below which a ratio counts as constant over the samples

    # Contact of high order
    contact_order: int = 20
    contact_points: int = 4
    # The round's budget from which the move is free. Before it, tangents and lemmas have their turn, and read better.
    contact_free_from_budget: int = 2
    derivative_monomials: int = 150
    tail_derivatives: int = 60
    contact_halvings: int = 10  # of a stretch beside a point, or doublings on the way to infinity
    near_pieces: int = 8  # for the sign of a derivative beside a point

    # Wide boxes
    wide_dimensions: int = 10
    wide_points: int = 4_000  # at which a wide box is sampled first
    # The pieces times the term's size times the dimensions. No deadline can stop the kernel meanwhile.
    wide_work: int = 600_000
    wide_first_work: int = 80_000  # in many dimensions, before the other moves have had their turn
    wide_effort: int = 2  # the most by which the effort multiplies that

    # Inverting hypotheses, and tangents at a mean
    denied_facts: int = 2  # for one goal
    exponentiated_facts: int = 6
    # Times the order of a name's samples.
    round_numbers: tuple[int, ...] = (-5, -2, -1, 0, 1, 2, 5, 10, 20, 50, 100, 1000)
    tangent_budget: int = 2  # for showing that a power lies on one side of its tangent at 1
    compared_monomials: int = 6
    farthest_end: int = 10**100  # a bound past this is left out, since intervals are first sampled in floating point

    # Closed and concrete sums
    written_numbers: int = 2_100  # terms of a concrete sum or product of numbers
    written_unknowns: int = 120  # the same, where each term is a new unknown
    summed_at_once: int = 16  # a longer sum is halved first, which keeps the partial sums short
    # How many first terms are kept as they are, before the rest is compared.
    kept_heads: tuple[int, ...] = (0, 1, 2, 4, 8, 12)
    closed_sums: int = 3  # of one goal
    # SymPy has no time limit, so it is given only small terms, with short shifts between their factors.
    summand_size: int = 40
    summand_degree: int = 10
    summand_number: int = 30

    # Regrouping a sum
    regrouped_sums: int = 4  # of one goal
    orders_of_summation: int = 23  # of one sum of sums
    shifted_ranges: int = 2  # to which a named lemma is moved, for each of its lengths

    # Named inequalities
    named_moves: int = 4  # for one range of one goal
    totals_in_sight: int = 7  # over one range
    dealt_factors: int = 4  # in the term of a sum
    declared_matches: int = 60  # of one trigger
    declared_instances: int = 2  # of one lemma, for one goal
    # More than the goal has, for what the fact rests on: the samples have borne that out already.
    reason_budget: int = 2
    late_cost: int = 3
    convex_readings: int = 2  # of one sum as a mean of a function's values
    convex_function_size: int = 80  # nodes in the term of such a sum
    signed_bases: int = 4  # whose signs are gone through, in comparing the terms
    holder_power: int = 6  # the highest to which the inequality is raised to be rid of its roots

    # Sums of squares
    # What to add to the degree in the atoms that have a sign, and in the others.
    square_extra_degrees: tuple[tuple[int, int], ...] = (
        (0, 0),
        (1, 0),
        (2, 0),
        (0, 2),
        (3, 0),
        (1, 2),
        (4, 0),
        (2, 2),
        (0, 4),
    )
    # The work that a goal may take in one round. A long goal gets more, since every other move is slow on it too.
    square_least_work: int = 250
    square_work_per_monomial: int = 10
    square_work_per_budget: int = 3  # a factor, for each unit of the budget left
    square_most_work: int = 20_000
    square_atoms: int = 40
    square_facts: int = 30
    square_degree: int = 16
    square_monomials: int = 600  # of the goal
    square_plain_monomials: int = 6  # of what is left of the goal when an atom is 0
    square_name_sets: int = 4
    square_pairs: int = 3  # of vectors, for each of which Cauchy-Schwarz is a fact
    square_coefficient: int = 10**18
    square_vectors: int = 8  # over one range, with one weight
    square_candidates: int = 1_500  # monomials that might be squared
    square_products: int = 300  # of inequalities; those of the fewest factors are kept
    square_grades: int = 10  # at one degree; those of the shortest multipliers are kept
    square_terms: int = 400_000  # in the identity before pruning, each entry of each Gram matrix counted apart
    square_solutions: int = 7  # for one template
    square_iterations: int = 60
    square_bits: int = 5_000  # of a number in a certificate
    walk_steps: int = 40
    walkers: int = 128


LIMITS = SearchLimits()
