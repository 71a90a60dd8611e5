"""Find a small game that breaks somebody's learner, or say what was tried."""

from regretproof.auditing.entry import audit, audit_class, audit_file, replay, score_game
from regretproof.auditing.results import AuditResult, Fault, GameScore, Witness

__all__ = ["AuditResult", "Fault", "GameScore", "Witness", "audit", "audit_class", "audit_file", "replay", "score_game"]
