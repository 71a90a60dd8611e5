"""`regretproof review`: a graded class in the browser. docs/review.md describes it."""
