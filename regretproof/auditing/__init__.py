"""Find a small game that breaks somebody's learner, or say what was tried."""

from regretproof.auditing.entry import audit, audit_class, audit_file, replay, score_game
from regretproof.auditing.results import AuditResult, GameScore

__all__ = ["AuditResult", "GameScore", "audit", "audit_class", "audit_file", "replay", "score_game"]
