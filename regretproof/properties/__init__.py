"""A theorem as an executable property: the search for inputs or games that break its text."""

from regretproof.properties.searching import search

__all__ = ["search"]
