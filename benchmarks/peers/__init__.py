"""z3, cvc5 and SymPy, each asked what `regretproof.prove` is asked."""
