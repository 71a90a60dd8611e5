"""Comparisons of norms and inner products, proved as combinations of known bounds and squares."""
