"""Random inputs that only the definition of the prediction reads, such as the noise of a perturbed leader.

They are the learner's own, so the opponent neither picks their law nor draws them.
"""

from __future__ import annotations

from collections.abc import Sequence

from regretproof.games.reading import read_by
from regretproof.language.plain.attackline import AttackLine
from regretproof.logic.terms import Term, subterms
from regretproof.prover.kernel.wide.definitions import wide_head


def private_names(line: AttackLine, claim: Term, hypotheses: Sequence[Term], definitions: Sequence[Term]) -> set[str]:
    """Those inputs, and the names other than the prediction that are defined from them.

    A game leaves out the hypotheses about them. So there are none if that could let the opponent do more.
    """
    prediction = line.prediction.name
    others = [each for each in definitions if wide_head(each).name != prediction]
    defined = {wide_head(each).name for each in definitions}
    inputs = {part.name for part in subterms(*hypotheses) if part.drawn} - defined - {prediction}
    public = read_by([claim, line.legal, *line.arguments, *line.shown, *line.told], others)
    coins = (inputs & read_by([line.prediction], definitions)) - public
    private = coins | {wide_head(each).name for each in others if coins & read_by([each], others)}
    left_out = [each for each in hypotheses if each.free & private]
    beside = read_by(left_out, others) - private - defined
    limited = read_by([each for each in hypotheses if each not in left_out]) | {line.horizon.name}
    is_tied_to_moves = any(part.name in beside and (part.drawn or part.indices) for part in subterms(*left_out))
    return private if beside <= limited and not is_tied_to_moves else set()
