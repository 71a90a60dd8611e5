"""Two vectors side by side, which can only be their inner product."""

from __future__ import annotations

from string import ascii_lowercase

from regretproof.language.latex.grammar import Reader
from regretproof.language.latex.reader import Factor
from regretproof.language.latex.vectors import is_vector
from regretproof.logic.terms import Term, app, subterms, var


class ProblemReader(Reader):
    def multiply(self, factors: list[Factor]) -> Term:
        """Two sequences may only have lost their indices, so there the problem must have that sum."""
        places = [n for n, factor in enumerate(factors) if factor.term.dimension or is_vector(factor.term)]
        if len(places) != 2 or factors[places[1]].sign or factors[places[1]].is_transposed:
            return super().multiply(factors)
        marked = [factor._replace(sign="*") if n == places[1] else factor for n, factor in enumerate(factors)]
        product = super().multiply(marked)
        if factors[places[1]].term.dimension or self._is_summed(product):
            return product
        return super().multiply(factors)

    def _is_summed(self, product: Term) -> bool:
        """Whether the problem has this sum, with any letter for its index."""
        sums = [part for part in subterms(product) if part.op == "sum"]
        indices = [var(letter, integer=True) for letter in ascii_lowercase if self.symbols.is_index(letter)]
        return any(
            self.symbols.mentions(app("sum", index, *each.ends, each.body.replacing(each.index, index)))
            for each in sums
            for index in indices
        )
