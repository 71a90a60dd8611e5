"""Find a small game that breaks somebody's learner, or say what was tried."""

from grading.audit.entry import audit_class, audit_file, replay, score_game
from grading.audit.results import AuditResult, Fault, GameScore, Witness

__all__ = ["AuditResult", "Fault", "GameScore", "Witness", "audit_class", "audit_file", "replay", "score_game"]
