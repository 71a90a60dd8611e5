"""Terms, parsers, the kernel, proof search and counterexamples. Knows nothing of learning."""
