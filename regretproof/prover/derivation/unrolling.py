"""A chain with dots between two signs: `W_n \\le W_{n-1}/2 \\le \\dots \\le W_0/2^n`."""

from __future__ import annotations

from dataclasses import replace

from regretproof.language.latex.cursor import outside, texts
from regretproof.language.latex.passages import Passage
from regretproof.language.latex.tidy import GAP, RELATIONS
from regretproof.logic.terms import Term, app, conjunction, implies, subterms


def unrolled(passage: Passage) -> list[Passage]:
    """The links before the dots, which only show the pattern, and then the chain from its first side on."""
    tokens = passage.tokens
    cuts = list(outside(tokens, RELATIONS))
    for before, after in zip(cuts, cuts[1:], strict=False):
        if [text for text in texts(tokens[before + 1 : after]) if text != GAP] == [r"\dots"]:
            skipped = [tokens[cut] for cut in cuts if cut <= after]
            sign = next((sign for sign in reversed(skipped) if sign.text != "="), skipped[-1])
            whole = replace(passage, tokens=[*tokens[: cuts[0]], sign, *tokens[after + 1 :]])
            whole.doubt = whole.doubt or "the dots may be meant only where there are that many terms"
            return [replace(whole, tokens=tokens[:before], is_sample=True), whole] if before > cuts[0] else [whole]
    return [passage]


def where_it_exists(link: Term) -> Term:
    """A link that shows the pattern with W[n-1] is meant for an n that has such a round."""
    indices = [index for part in subterms(link) if part.op == "at" for index in part.args]
    return implies(
        conjunction(app(">=", index, 1) for index in indices if index.free and index.free <= link.free), link
    )
