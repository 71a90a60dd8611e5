"""The only code that can make a theorem."""
