"""How large a step of a written proof is, and whether small steps lead to the goal.

The prover has already said that each step is true. Here a step is explained again by the few moves that a reader makes
unaided, and costs what those moves cost. A step that they do not explain is large. The prover's own search takes no
part but for polynomial arithmetic and listed lemmas, so making it stronger changes no mark. Nothing here is a proof.
"""
