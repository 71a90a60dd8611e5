"""The kernel's rules for the wide language. They make the same theorems as the core's, and all of this is trusted.

A theorem says: on every probability space and for all values of the names, if each hypothesis holds with
probability 1, then so does the claim. As in the core every operator is total, and `conclude` demands a proof that no
undefined case is met. Nothing is known of a value that does not exist.

Arithmetic is not done here. A step is *lowered* to the core, proved there, and lifted back. The *laws* give what
lowering leaves out, such as what convexity or independence means.
"""
