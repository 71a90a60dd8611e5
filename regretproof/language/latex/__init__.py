"""Reading and writing LaTeX."""
