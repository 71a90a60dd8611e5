"""Orders of growth: finding a constant, or a family of points that breaks every constant."""
