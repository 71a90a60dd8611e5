"""Which minimisers may break a tie in different ways. The same text at the same values may not."""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.logic.terms import Term, subterms
from regretproof.logic.wide_operators import REGION

Skeleton = tuple[object, ...]


def independent_choices(formulas: Sequence[Term]) -> dict[Skeleton, int]:
    """A number for each text. If a bound variable could make one text of another, all choose alike."""
    parts = list(subterms(*formulas))
    bound = {part.index.name for part in parts if hasattr(part, "index")}
    choices = [part for part in parts if part.op in ("minimiser", "maximiser") and part.domain.sort is REGION]
    if any("%" in part.name for part in parts):  # one text has been copied, and simplified, for each outcome
        return {}
    for choice in choices:
        if choice.free & bound or any(hasattr(part, "index") for part in subterms(choice.body)):
            return {}
    return {text: number for number, text in enumerate(dict.fromkeys(map(skeleton, choices)))}


def skeleton(choice: Term) -> Skeleton:
    """Its operators, down to the parts that do not depend on its variable."""

    def of(part: Term) -> Skeleton:
        return (part.op, *map(of, part.args)) if choice.index.name in part.free else ()

    return choice.op, of(choice.body)
