"""Is one term at most a constant times another?

Yes is proved, for a constant found by trial. No point can refute every constant, so no means that the ratio, in ball
arithmetic, has grown a millionfold and is still growing where the variables reach 2^(2^256).
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field

from flint import arb

from regretproof.grading.judges.asking import ask
from regretproof.grading.questions import Setting
from regretproof.logic.points import shown
from regretproof.logic.terms import ONE, Term, app, conjunction, num, substitute, subterms
from regretproof.prover.numeric.exact import Exact, NotSureError, UndefinedError, source_of
from regretproof.prover.numeric.reals import ball

MAX_POINTS = 400  # for each tier
MAX_WORK = 20_000  # of one exact evaluation
MAX_CONSTANT = 1e100
OVERALL_GROWTH, LAST_GROWTH = 10**6, 1000  # of an unbounded ratio: from the first tier, and over every earlier one

_MODEST = [(str(k), num(k)) for k in (1, 2, 3, 10, 1000)]
_TIERS = [("1000", num(1000)), ("10^12", num(10**12))] + [(f"2^(2^{k})", num(2) ** 2**k) for k in (10, 64, 256)]


@dataclass(frozen=True)
class Growth:
    status: str  # bounded, unbounded or unknown
    constant: int = 0
    point: dict[str, str] = field(default_factory=dict)
    trend: str = ""  # the ratio at larger and larger points


def growth(setting: Setting, top: Term, bottom: Term) -> Growth:
    peaks: list[tuple[arb, dict[str, str]]] = []
    for tier in range(len(_TIERS)):
        ratios = list(_ratios(setting, top, bottom, tier))
        if ratios:
            peaks.append(max(ratios, key=lambda pair: pair[0].mid()))
    sizes = [ratio for ratio, _ in peaks]
    has_grown = len(sizes) > 2 and sizes[-1] > OVERALL_GROWTH * sizes[0] > 0
    if has_grown and all(sizes[-1] > LAST_GROWTH * size for size in sizes[:-1]):
        trend = [f"{', '.join(f'{k} = {v}' for k, v in at.items())}: {_rough(ratio)}" for ratio, at in peaks]
        return Growth("unbounded", point=peaks[-1][1], trend="\n".join(trend))
    constant = 2 * math.ceil(max([1.0, *(min(float(size), MAX_CONSTANT) for size in sizes)]))
    for trial in (constant, 100 * constant):
        verdict = ask(setting, app("<=", top, num(trial) * bottom), setting.given)
        if verdict.status == "proved":
            return Growth("bounded", trial)
    # Where the top is positive and the bottom is not, no constant will do.
    verdict = ask(setting, app("or", app("<=", top, 0), app(">", bottom, 0)), setting.given)
    return (
        Growth("unbounded", point=shown(verdict.counterexample)) if verdict.status == "refuted" else Growth("unknown")
    )


def _rough(ratio: arb) -> str:
    digits = float(ratio.log() / arb(10).log()) if ratio > 0 else 0
    return f"about {float(ratio):.3g}" if digits < 300 else f"a number of {digits:.3g} digits"


def _ratios(setting: Setting, top: Term, bottom: Term, tier: int) -> Iterator[tuple[arb, dict[str, str]]]:
    """The ratio at points that meet the hypotheses, with some variable at the size of this tier and none beyond."""
    given = conjunction(setting.given)
    names = sorted(top.free | bottom.free | given.free)
    integers = {term.name for term in subterms(top, bottom, given) if term.integer}
    if any(term.op == "at" for term in subterms(top, bottom, given)):
        return
    large = _TIERS[: tier + 1]
    small = [(f"1/{text}", ONE / value) for text, value in [("2", num(2)), *large]]
    ladders = [_MODEST + large[1:] + ([] if name in integers else small) for name in names]
    draw = random.Random(tier)
    points: Iterator[tuple[tuple[str, Term], ...]] = itertools.product(*ladders)
    if math.prod(map(len, ladders)) > MAX_POINTS:
        points = (tuple(map(draw.choice, ladders)) for _ in range(MAX_POINTS))
    for point in points:
        if tier and not any(text.endswith(large[-1][0]) for text, _ in point):
            continue
        values = {name: value for name, (_, value) in zip(names, point, strict=True)}
        exact = Exact(source_of({}), work=MAX_WORK)
        try:
            if exact.truth(substitute(given, values)):
                ratio = ball(exact.value(substitute(top / bottom, values)))
                if ratio.is_finite():
                    yield ratio, {name: text for name, (text, _) in zip(names, point, strict=True)}
        except (NotSureError, UndefinedError):
            continue
