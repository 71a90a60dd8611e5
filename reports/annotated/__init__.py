"""A writer's own text, typeset, with each step marked where it stands and a note on it alongside.

`view.annotated` takes the text and a list of `MarkedStep`, and knows nothing of who judged them. `results` makes that
list from what `proofread`, `check` and the grader found. The text reaches the page only as escaped characters.
"""
