"""From text to terms: the plain syntax, `.proof` files and LaTeX."""
