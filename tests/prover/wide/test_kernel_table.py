"""What the wide kernel makes of given terms, word for word, and what it refuses. The cases are in kernel_table.txt.

No finite model shows why a guard against an infinite space is needed, so those guards are held here.
"""

import re
from functools import cache
from pathlib import Path

from regretproof.errors import InputError
from regretproof.language.plain.parser import declarations_in, parse_claim, parse_term
from regretproof.logic.operators import Sort
from regretproof.logic.statement import Statement
from regretproof.logic.terms import TRUE, SortError, Term, app, conjunction, num, transform, var
from regretproof.prover.kernel import rules as core
from regretproof.prover.kernel.domain import defined, presumed
from regretproof.prover.kernel.rules import RuleError
from regretproof.prover.kernel.wide import growth, rules
from regretproof.prover.kernel.wide.conditioning import conditioned
from regretproof.prover.kernel.wide.decay import falls_faster
from regretproof.prover.kernel.wide.definitions import check_wide_definitions
from regretproof.prover.kernel.wide.laws import LAWS
from regretproof.prover.kernel.wide.lemmas import on_every_space
from regretproof.prover.kernel.wide.lowering import FINITE, OUTCOMES, LoweringError, check_agreement, lowered
from regretproof.prover.kernel.wide.plainness import is_plain
from regretproof.prover.kernel.wide.slopes import continuous, slope
from regretproof.prover.kernel.wide.unknowns import unknown

INTEGERS = ["n", "m", "k", "d", "t", "j", "J", "T", "A"]
DECLARED = declarations_in(
    [
        "random(X, Y, Z, J, T, A, U, G, R, H)",
        "u in reals(d) and v in reals(d) and U in reals(d) and g[t] in reals(d) and G[t] in reals(d)",
        "convex_set(K, d) and convex_set(P[t], d) and subset(S, 1..n) and subset(R, 1..n) and subset(C[t], C[t])",
        "convex(f, K) and convex(q, reals(d)) and smooth(p, 1, reals(d)) and function(h, F, H)",
    ]
)
RESERVED = {"factor": growth.FACTOR, "stage": growth.STAGE, "outcomes": OUTCOMES}
ANY_SORT = Sort.NUMBER | Sort.FORMULA | Sort.VECTOR | Sort.SET | Sort.REGION


def unwritable(term):
    """The formulas that only the kernel writes."""
    if term.op == "=" and term.args[0].op == "Pr" and str(term.args[1]) == "1":
        return app("surely", *term.args[0].args)
    if term.op == "!=" and term.args[0] is term.args[1]:
        return app("exists", term.args[0]) if term.args[0].wide else FINITE
    return term


@cache
def read(text):
    if not (match := re.match(r"([\w-]+)! (.*)", text)):
        parse = parse_claim if re.search(r"\b(O|o|Omega|Theta)\(", text) else lambda *args: parse_term(*args, ANY_SORT)
        return transform(parse(text, INTEGERS, DECLARED), unwritable)
    change, term = match[1], read(match[2])
    if change.isdigit():
        return term.args[int(change)]
    if change == "flip":
        name = term.args[0].name if term.args else term.name
        return transform(term, lambda part: var(name, not part.integer) if part.name == name else part)
    if change in RESERVED:
        return term.replacing(var("z"), RESERVED[change])
    if change == "real":
        return transform(term, lambda part: var("n") if part.name == "n" else part)
    if change == "finite":
        return transform(term, lambda part: read("n") if part.op == "infinity" else part)
    if change == "constant":
        return transform(term, lambda part: Term(part.op, part.args, part.name, part.value, part.integer))
    return Term(change, term.args)


def said(theorem):
    return f"{'; '.join(sorted(map(str, theorem.hypotheses)))} |- {theorem.claim}".strip()


def resting_on(claim, hypothesis):
    """The claim, under the hypothesis and the implication between them."""
    return rules.detach(rules.suppose(app("implies", hypothesis, claim)), rules.suppose(hypothesis))


def conditioning(claim, rounds, names=TRUE, fresh=TRUE, *kept):
    return said(conditioned(rules.suppose(claim), rounds, sorted(names.free), fresh, kept))


def conditioning_a_hypothesis(hypothesis, rounds, names=TRUE):
    theorem = rules.detach(rules.withdraw(hypothesis, core.same(rounds)), rules.suppose(hypothesis))
    return said(conditioned(theorem, rounds, sorted(names.free)))


def lifting(goal, *premises):
    parts = [lowered(formula, FINITE in premises) for formula in (goal, *premises)]
    proof = core.deduce(parts[0].formula, [core.assume(part.formula) for part in parts[1:]])
    return said(rules.lift(goal, proof, *map(rules.suppose, premises)))


def concluding(claim, proved, *hypotheses):
    return said(rules.conclude_wide(Statement(claim, hypotheses), [*map(rules.suppose, (defined(proved), proved))]))


def concluding_from(claim, clause, *proved):
    """What is proved is simply assumed."""
    statement = Statement(claim, proved, () if clause is claim else (clause,))
    return said(rules.conclude_wide(statement, [*map(rules.suppose, (TRUE, *proved))]))


def order(claim, *hypotheses):
    return growth.explicit(Statement(claim, hypotheses), growth.GrowthConstants(*map(num, (1, 2, 3))))


def growth_claim(claim):
    return growth.growth_claim(Statement(claim))


def family(claim, name, value, *conditions):
    values = {growth.FACTOR.name if name.name == "factor" else name.name: value.replacing(var("m"), growth.STAGE)}
    return growth.along(growth_claim(claim), [each.replacing(var("m"), growth.STAGE) for each in conditions], values)


def concluding_an_order(claim, *hypotheses):
    """From the explicit form, which must be among the hypotheses."""
    statement = Statement(claim, hypotheses)
    explicit = growth.explicit(statement, growth.GrowthConstants()).claim
    proofs = map(rules.suppose, (defined(explicit), explicit))
    return said(growth.conclude_growth(statement, num(1), num(1), num(1), *proofs))


def concluding_a_family(claim, threshold):
    """That n = m meets n >= 0 from the threshold on."""
    read_claim, conditions, values = growth_claim(claim), [read("n >= 0")], {"n": growth.STAGE}
    condition = growth.beyond(growth.STAGE, threshold, with_factor=True)
    goal = app("implies", condition, growth.along(read_claim, conditions, values))
    proofs = [core.deduce(each, []) for each in (defined(goal), goal)]
    return said(growth.conclude_family(read_claim, conditions, values, threshold, proofs))


OPERATIONS = {
    **LAWS,
    "defined": defined,
    "presumed": presumed,
    "givens": lambda claim, hypothesis, *clauses: rules.wide_givens(Statement(claim, (hypothesis,), clauses)),
    "plain": lambda claim, *given: is_plain(Statement(claim, given[:1], given[1:])),
    "lower": lambda formula: lowered(formula, True).formula,
    "lower on any space": lambda formula: lowered(formula, False).formula,
    "lower membership": lambda point, region: lowered(app("member", point, region), True).formula,
    "lower convex set": lambda region: lowered(app("convex_set", region), True).formula,
    "lower under": lambda index, body: lowered(app("forall", var(index.name, True), 1, 2, body), True).formula,
    "facts": lambda formula: conjunction(lowered(formula, True).facts),
    "needs": lambda formula: conjunction(lowered(formula, False).needs),
    "agree": lambda *formulas: check_agreement(lowered(formula, True) for formula in formulas),
    "pattern": lambda term: unknown(term)[1:],
    "falls": lambda term, x: falls_faster(term, x, 0),
    "slope": lambda term: tuple(slope(term, var("x"))),
    "continuous": lambda term: continuous(term, var("x")),
    "definitions": lambda *clauses: check_wide_definitions(clauses),
    "forget": lambda claim, given, clause: said(rules.forget_wide(resting_on(claim, given), [clause])),
    "forget alone": lambda clause: said(rules.forget_wide(rules.suppose(clause), [clause])),
    "put": lambda claim, name, value: said(rules.put(rules.withdraw(claim, rules.suppose(claim)), {name.name: value})),
    "put under": lambda claim, name, value: said(rules.put(rules.suppose(claim), {name.name: value})),
    "detach": lambda *formulas: said(rules.detach(*map(rules.suppose, formulas))),
    "for every": lambda t, a, b, claim: said(rules.for_every(t, a, b, rules.withdraw(*claim.args[:1], core.same(a)))),
    "for every supposed": lambda index, a, b, claim: said(rules.for_every(index, a, b, rules.suppose(claim))),
    "lift": lifting,
    "congruence as a lemma": lambda *terms: said(on_every_space(rules.law("congruence", *terms))),
    "lift wrongly": lambda goal, proved: said(
        rules.lift(goal, core.assume(proved), rules.suppose(app(">", var("c"), 0)))
    ),
    "conclude": concluding,
    "conclude from": concluding_from,
    "for every proved": lambda index, a, b, claim: said(rules.for_every(index, a, b, core.deduce(claim, []))),
    "condition": conditioning,
    "condition under": conditioning_a_hypothesis,
    "order": lambda *formulas: order(*formulas).claim,
    "constants": lambda claim, *terms: growth.explicit(Statement(claim), growth.GrowthConstants(*terms)).claim,
    "denial": lambda claim, side: growth.denial(growth_claim(claim), side.op == "neg", side.value or side.op == "neg"),
    "family": family,
    "conclude order": concluding_an_order,
    "conclude family": concluding_a_family,
}


def outcome(case):
    name, *texts = case.split(" | ")
    terms = list(map(read, texts))
    try:
        return re.sub(r"(%[\w-]*)_[0-9a-f]+", r"\1", str(OPERATIONS[name](*terms)))  # an unknown's name ends in a hash
    except (RuleError, SortError, LoweringError, InputError):
        return "refused"


def table():
    text = Path(__file__).with_name("kernel_table.txt").read_text("utf-8")
    return re.findall(r"^([^#\s].*)\n +(.*)$", text, re.MULTILINE)


def test_the_kernel_says_what_the_table_does():
    for case, wanted in table():
        assert outcome(case) == wanted, case


def test_each_law_is_in_the_table():
    assert LAWS.keys() <= {case.split(" | ")[0] for case, wanted in table() if wanted != "refused"}
