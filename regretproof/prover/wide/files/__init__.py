"""The steps of a `.proof` file in the wide language."""
