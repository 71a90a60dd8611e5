"""The small change that turns a false claim into the one that was meant.

`edits` lists the slips that people make, `screening` tries them all on one set of samples, and `finding` hands the few
that survive to the prover. A repair is reported only once the kernel has proved it.
"""
