"""A claim's own ranges and conditions, moved among the hypotheses so that its two sides have values."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from regretproof.logic.statement import Statement
from regretproof.logic.terms import Range, Term, conjuncts, substitute, var, within

_MARK = "″"  # after an index whose letter is free elsewhere. No user can write it


@dataclass(frozen=True)
class OpenedClaim:
    statement: Statement
    ranges: tuple[Range, ...] = ()  # of the indices that are now free
    layers: tuple[tuple[Term, Term | None], ...] = ()  # each quantifier or implication, and its index as it is now

    @property
    def renamed(self) -> dict[str, Term]:
        """From each index that had to be renamed, to the writer's letter."""
        return {index.name: layer.index for layer, index in self.layers if index and index is not layer.index}

    def closed(self, relation: Term) -> Term:
        """Another relation in the place of the claim's."""
        for layer, index in reversed(self.layers):
            if index is None or index is layer.index:
                relation = layer.with_body(relation)
            elif layer.index.name in relation.free:
                relation = layer.with_args((index, *layer.ends, relation))
            else:
                relation = layer.with_body(substitute(relation, {index.name: layer.index}))
        return relation

    @staticmethod
    def in_words(text: str) -> str:
        return text.replace(_MARK, "")


def opened(statement: Statement, taken: Iterable[str] = ()) -> OpenedClaim:
    """No index gets a name that is `taken`, or free in the statement."""
    names = set(taken).union(*[each.free for each in statement.formulas])
    claim, added, ranges, layers = statement.claim, list[Term](), list[Range](), list[tuple[Term, Term | None]]()
    while claim.op == "forall" or (claim.op == "implies" and not claim.args[0].random):
        if claim.op == "implies":
            layers.append((claim, None))
            added += conjuncts(claim.args[0])
            claim = claim.args[1]
            continue
        index = claim.index
        while index.name in names:
            index = var(index.name + _MARK, integer=True)
        names.add(index.name)
        layers.append((claim, index))
        ranges.append((index, *claim.ends))
        added += conjuncts(within(*ranges[-1]))
        claim = claim.body.replacing(claim.index, index)
    inner = replace(statement, claim=claim, hypotheses=(*statement.hypotheses, *added))
    return OpenedClaim(inner, tuple(ranges), tuple(layers))
