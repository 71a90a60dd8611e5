"""The standard facts about norms, at the vectors in sight."""

from __future__ import annotations

from itertools import combinations, product

from regretproof.logic.terms import ONE, Lambda, Term, app
from regretproof.prover.wide.theories.convexity.scene import Scene
from regretproof.prover.wide.theories.convexity.shapes import NORMS, key, linear_parts
from regretproof.prover.wide.theories.vectors.lemmas import lemma

_MOST_VECTORS = 6  # for each norm
_ORDERED = (("norm-inf", "norm"), ("norm", "norm-1"), ("norm-inf", "norm-1"))


def use_lemma(scene: Scene, name: str, size: Term | None, quietly: bool = True, **values: Term | Lambda) -> None:
    if size is not None and scene.is_new(name, *values.values()):
        rule = lemma(scene.setting.knowledge, name, d=size, **values)
        found = rule and scene.setting.granted(rule)
        scene.add(scene.setting.granted(found) if found and found.claim.op == "implies" else found, quietly)


def as_a_sum(total: Term) -> dict[str, Term | Lambda]:
    return {"g": Lambda((total.index,), total.body), "m": total.first, "n": total.last}


def _measured(scene: Scene, norm: str) -> list[Term]:
    return [term.args[0] for term in scene.terms(norm)][:_MOST_VECTORS]


def _are_alike(a: Term, b: Term) -> bool:
    return a.dimension is b.dimension and key(a) in (key(b), key(-b))


def sums_of_vectors(scene: Scene) -> None:
    for term in scene.terms("dot", "norm"):
        for vector, other in [(term.args[0], term.args[-1]), (term.args[-1], term.args[0])]:
            for _, total in linear_parts(scene.value(vector), lambda part: bool(part.dimension)):
                if total.op != "sum":
                    continue
                if term.op == "dot":
                    use_lemma(scene, "inner sum", total.dimension, False, b=other, **as_a_sum(total))
                else:
                    use_lemma(scene, "long triangle", total.dimension, False, **as_a_sum(total))


def dual_norms(scene: Scene) -> None:
    """Hölder's inequality. A vector in the simplex counts as one whose 1-norm is written."""
    short, flat = _measured(scene, "norm-1"), _measured(scene, "norm-inf")
    for vector in (*short, *flat):
        use_lemma(scene, "signs", vector.dimension, a=vector)
    for claim in list(scene.facts) if short or flat else ():
        if claim.op == "member" and claim.args[1].op == "simplex":
            use_lemma(scene, "simplex", claim.args[0].dimension, a=claim.args[0])
            short.append(claim.args[0])
    for a, b in product(short, flat):
        if a.dimension is b.dimension:
            use_lemma(scene, "Hölder", a.dimension, a=a, b=b)


def comparisons_of_norms(scene: Scene) -> None:
    for smaller, larger in _ORDERED:
        for a, b in product(_measured(scene, smaller), _measured(scene, larger)):
            if _are_alike(a, b):
                use_lemma(scene, f"{smaller}, {larger}", a.dimension, a=a)


def distinct_vectors(scene: Scene) -> None:
    for claim in [each for each in scene.facts if each.op == "!=" and each.args[0].dimension]:
        use_lemma(scene, "distinct", claim.args[0].dimension, a=claim.args[0], b=claim.args[1])


def triangles(scene: Scene) -> None:
    """The square of the Euclidean norm is simply multiplied out."""
    for norm in NORMS:
        vectors = _measured(scene, norm) if norm != "norm" else list(scene.unsquared.values())[:_MOST_VECTORS]
        for a, b in combinations(vectors, 2):
            for other in (b, -b) if a.dimension is b.dimension else ():
                if any(_are_alike(a + other, c) for c in vectors):
                    use_lemma(scene, f"triangle {norm}", a.dimension, a=a, b=other)
        for vector in vectors:
            _by_its_parts(scene, norm, scene.value(vector), vector)


def _by_its_parts(scene: Scene, norm: str, value: Term, vector: Term) -> None:
    """The triangle inequality and homogeneity, where the parts of a vector are measured too."""
    parts = list(linear_parts(value, lambda part: bool(part.dimension)))
    measured = [
        (c, a) for c, a in parts if any(_are_alike(a, each) for each in _measured(scene, norm) if each is not vector)
    ]
    for c, a in measured:
        if key(c) not in (ONE, key(-ONE)):
            use_lemma(scene, f"multiple {norm}", a.dimension, c=c, a=a)
    if len(parts) == len(measured) == 2:
        a, b = [app("*", c, a) for c, a in parts]
        use_lemma(scene, f"triangle {norm}", a.dimension, a=a, b=b)
