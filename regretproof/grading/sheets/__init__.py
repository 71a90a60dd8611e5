"""A homework sheet cut into the answers to its questions, by its own headings, lists and labels."""
