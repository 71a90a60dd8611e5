"""Facts about sums in sight: the laws at each of their terms, and how two sums of one sequence differ."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations

from regretproof.logic.terms import Term, subterms, within
from regretproof.prover.kernel.wide.rules import for_every, put, withdraw
from regretproof.prover.search.standard_facts import about, fact
from regretproof.prover.wide.theories.convexity.norms import as_a_sum, use_lemma
from regretproof.prover.wide.theories.convexity.scene import Law, Scene
from regretproof.prover.wide.theories.convexity.shapes import APPLICATIONS, key

_LAYERS = 2


def _sums(scene: Scene) -> list[Term]:
    return [each for each in scene.terms("sum") if not (each.first.random or each.last.random)]


def at_each_term(scene: Scene, laws: Sequence[Law]) -> None:
    """The facts come with a quantifier, and are added up when they are combined."""
    by_range: dict[tuple[Term, Term], list[Term]] = defaultdict(list)
    for total in _sums(scene):
        if not total.dimension and any(part.op in (*APPLICATIONS, "dot", "norm") for part in subterms(total.body)):
            by_range[key(total.first), key(total.last)].append(total)
    for sums in by_range.values():
        if not scene.is_new("each term", *sums):
            continue
        ends = sums[0].ends
        setting, index = scene.setting.at_any_index(*ends)
        bodies = [total.body.replacing(total.index, index) for total in sums]
        inside = Scene(setting, [*bodies, *scene.terms(*APPLICATIONS)], scene.equations())
        inside.grow(laws, _LAYERS)
        for claim, theorem in inside.facts.items():
            if index.name in claim.free and claim not in within(index, *ends).args and claim.op != "member":
                scene.add(for_every(index, *ends, withdraw(within(index, *ends), theorem)), quietly=True)


def last_terms(scene: Scene) -> None:
    """A sum is the one that is shorter by a term, plus that term. An empty one is 0."""
    for total in _sums(scene):
        if key(total.last + 1) is key(total.first):
            _use(scene, "sum-empty", total)
        if key(total.last) is key(total.first):
            _use(scene, "sum-step", total)
    for longer, shorter in permutations(_sums(scene), 2):
        if (
            longer.sort is shorter.sort
            and key(longer.first) is key(shorter.first)
            and key(longer.last - 1) is key(shorter.last)
        ):
            _use(scene, "sum-step", longer)


def _use(scene: Scene, name: str, total: Term) -> None:
    if total.dimension:
        use_lemma(scene, name, total.dimension, False, **as_a_sum(total))
    elif scene.is_new(name, total):
        scene.add(scene.setting.granted(put(fact(name), about(total))))
