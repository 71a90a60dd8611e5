"""The routine steps of a written proof, proved as a reader checks them: from a few facts, and by the step's shape."""
