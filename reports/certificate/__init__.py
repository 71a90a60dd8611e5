"""A certificate as a web page, as text for a terminal, as JSON and as SMT-LIB files."""
