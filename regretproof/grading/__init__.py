"""Audits, the sandbox, assignments and course-platform formats."""
