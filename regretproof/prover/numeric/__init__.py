"""Terms evaluated at points: quickly in floating point to search, and exactly to confirm."""
