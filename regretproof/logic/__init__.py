"""Terms, statements and their printing. Everything else in the prover is built on these."""
