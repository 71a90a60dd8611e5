"""A diagnosis in words."""

from __future__ import annotations

from regretproof.logic.points import shown
from regretproof.logic.statement import Diagnosis, MissingHypothesis, SampleCounts, Subgoal

MAX_QUOTED = 400  # characters of a subgoal in a message
_STOP = ". "  # which no formula has in it
_IF_FALSE = {
    "lemma hypothesis": "the lemma does not apply as it is used",
    "summands": "the sums must be compared as wholes",
    "step": "an induction would need a stronger claim or a later base",
}


def why_unknown(diagnosis: Diagnosis) -> str:
    stuck = diagnosis.stuck_at
    return explained(_stuck(stuck) if stuck else "found neither a proof nor a counterexample", diagnosis)


def explained(opening: str, diagnosis: Diagnosis | None) -> str:
    """The opening words, then a sentence for each finding. As with any message, the last has no full stop."""
    said = [opening]
    if diagnosis and diagnosis.missing:
        said.append(_missing(diagnosis.missing))
    if diagnosis and diagnosis.samples:
        said += _samples(diagnosis.samples)
    if diagnosis and diagnosis.out_of_time:
        said.append("The search went on until the time ran out")
    return _STOP.join(said)


def sentences(message: str) -> list[str]:
    """For a display that gives each finding a line."""
    return message.split(_STOP)


def _stuck(subgoal: Subgoal) -> str:
    formula = str(subgoal.formula)
    if len(formula) > MAX_QUOTED:
        formula = f"{formula[:MAX_QUOTED].rstrip('. ')} (and so on)"
    said = f"could not show {subgoal.place}: {formula}"
    if subgoal.fails_at_a_sample:
        said += f"{_STOP}That fails at a sample point"
        if subgoal.kind in _IF_FALSE:
            said += f", so {_IF_FALSE[subgoal.kind]}"
    return f"{said}{_STOP}The search did show {' and '.join(subgoal.proved)}" if subgoal.proved else said


def _missing(missing: MissingHypothesis) -> str:
    if missing.is_declaration:
        return f"It would be proved if {missing.formula} were declared an integer"
    if missing.holds_at_samples:
        return f"It would be proved from {missing.formula}, which holds at every sample point: try showing that first"
    return f"It would be proved with the further hypothesis {missing.formula}"


def _samples(counts: SampleCounts) -> list[str]:
    if not counts.tried:
        return ["No sample point was found to test the claim at"]
    if not counts.held:
        return [f"None of {counts.tried} sample points could be settled"]
    if counts.held < counts.tried:
        return [f"The claim seems true at {counts.held} of {counts.tried} sample points, and the rest were not settled"]
    said = [f"The claim is true at every sample point ({counts.tried} tried), which does not prove it"]
    if counts.tight:
        where = "all" if counts.tight == counts.tried else counts.tight
        point = ", ".join(f"{name} = {value}" for name, value in shown(counts.tight_at).items())
        said.append(f"It is tight, with equal sides, at {where} of them" + (f", such as {point}" if point else ""))
    return said
