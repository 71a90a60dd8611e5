"""Reading and writing statements and proof files."""
